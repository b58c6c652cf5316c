#include "core/text/Tokenizer.h"

#include "core/text/Unicode.h"
#include "core/text/jinja/Template.h"
#include "core/text/steps/AddedTokens.h"

#include <fmt/ranges.h>

namespace tensorscope {

struct Tokenizer::Parts {
    explicit Parts(const nlohmann::json& description)
        : normalise(tokenizing::normaliserOf(memberOf(description, "normalizer"))),
          split(tokenizing::splitterOf(memberOf(description, "pre_tokenizer"))),
          encodeWord(tokenizing::wordEncoderOf(description.at("model"), vocabulary)),
          join(tokenizing::detokeniserOf(memberOf(description, "decoder"))),
          chatTemplate(memberOr(description, "chat_template", "")),
          special(memberOr(description, "special_tokens", decltype(special)()))
    {
        for (const auto& entry : memberOf(description, "added_tokens")) {
            const auto text = entry.at("content").get<std::string>();
            added.add(text, valueOf<TokenId>(entry.at("id")));
            if (memberOr(entry, "normalized", false))
                afterNormalising.add(normalise(text), entry);
            else
                beforeNormalising.add(text, entry);
        }
        readFrame(memberOf(description, "post_processor"));
    }

    void readFrame(const nlohmann::json& step)
    {
        const auto type = memberOr(step, "type", "");
        TokenIds opening;
        if (type == "Sequence") {
            for (const auto& each : step.at("processors"))
                readFrame(each);
        } else if (type == "BertProcessing" || type == "RobertaProcessing") {
            opening.push_back(valueOf<TokenId>(step.at("cls").at(1)));
            after.push_back(valueOf<TokenId>(step.at("sep").at(1)));
        } else if (type == "TemplateProcessing") {
            for (auto* side = &opening; const auto& item : step.at("single")) {
                if (item.contains("Sequence"))
                    side = &after;
                else
                    std::ranges::copy(valueOf<TokenIds>(step.at("special_tokens")
                                              .at(item.at("SpecialToken").at("id").get<std::string>())
                                              .at("ids")),
                        std::back_inserter(*side));
            }
        } else if (!step.is_null() && type != "ByteLevel") {
            tokenizing::refuseStep("post-processor", step);
        }
        before.insert(before.begin(), opening.begin(), opening.end());
    }

    /// Empty for an id that it does not have.
    std::string tokenAt(TokenId id) const
    {
        for (const auto* tokens : {&added.tokens, &vocabulary.tokens}) {
            if (id >= 0 && id < std::ssize(*tokens) && !(*tokens)[id].empty())
                return (*tokens)[id];
        }
        return {};
    }

    std::string joined(std::vector<std::string> tokens) const
    {
        join(tokens);
        return fmt::to_string(fmt::join(tokens, ""));
    }

    tokenizing::Vocabulary vocabulary;
    tokenizing::Vocabulary added;
    tokenizing::AddedTokens beforeNormalising;
    tokenizing::AddedTokens afterNormalising;
    tokenizing::Normaliser normalise;
    tokenizing::Splitter split;
    tokenizing::WordEncoder encodeWord;
    tokenizing::Detokeniser join;
    TokenIds before;
    TokenIds after;
    std::string chatTemplate;
    std::map<std::string, std::string> special;
};

Tokenizer::Tokenizer(const nlohmann::json& description)
    : m_parts(readingJson([&] { return std::make_shared<const Parts>(description); }))
{
}

TokenIds Tokenizer::encode(std::string_view text, bool addsSpecial) const
{
    if (text.size() > longestText)
        fail("a text can have at most {} MiB", longestText >> 20U);
    if (asValidUtf8(text) != text)
        fail("the text is not UTF-8");
    const auto& parts = *m_parts;
    auto ids = addsSpecial ? parts.before : TokenIds();
    std::size_t bytes = 0;
    const auto append = [&](TokenId id) { ids.push_back(id); };
    parts.beforeNormalising.split({std::string(text), true}, append, [&](const auto& raw) {
        parts.afterNormalising.split({parts.normalise(raw.text), raw.isFirst}, append, [&](const auto& piece) {
            std::vector<tokenizing::Piece> words;
            parts.split(piece, words);
            for (const auto& word : words) {
                expectModestLengthening(text.size(), bytes += word.text.size());
                parts.encodeWord(word.text, ids);
            }
        });
    });
    if (addsSpecial)
        ids.insert(ids.end(), parts.after.begin(), parts.after.end());
    return ids;
}

bool Tokenizer::hasChatTemplate() const
{
    return !m_parts->chatTemplate.empty();
}

TokenIds Tokenizer::encodeChat(std::string_view text) const
{
    if (!hasChatTemplate())
        fail("its tokenizer has no chat template, so give the text as it is");
    jinja::Value variables(m_parts->special);
    variables["messages"] = jinja::Value::array({{{"role", "user"}, {"content", text}}});
    variables["add_generation_prompt"] = true;
    variables["tools"] = variables["documents"] = nullptr;
    std::string turn;
    try {
        turn = jinja::render(m_parts->chatTemplate, variables);
    } catch (const Error& error) {
        fail("its chat template cannot be followed: {}", error.what());
    }
    return encode(turn, false);
}

TokenId Tokenizer::onlyTokenOf(std::string_view text) const
{
    const auto ids = encode(text, false);
    if (ids.size() == 1)
        return ids.front();
    std::vector<std::string> texts;
    for (const auto id : ids | std::views::take(8))
        texts.push_back("“" + textOf(id) + "”");
    fail("“{}” is {} tokens, not one{}{}", text, ids.size(), ids.empty() ? "" : ": ", fmt::join(texts, ", "));
}

std::string Tokenizer::decode(std::span<const TokenId> ids) const
{
    std::vector<std::string> tokens;
    for (const auto id : ids)
        tokens.push_back(m_parts->tokenAt(id));
    std::erase(tokens, "");
    return asValidUtf8(m_parts->joined(tokens));
}

std::string Tokenizer::textOf(TokenId id) const
{
    constexpr int firstBeyondAscii = 0x80;
    auto token = m_parts->tokenAt(id);
    if (token.empty() || tokenizing::byteOfToken(token) >= firstBeyondAscii)
        return token.empty() ? fmt::format("<{}>", id) : token;
    // The first token of a text loses its space, so it comes after another.
    const auto both = m_parts->joined({"a", token});
    std::string text;
    for (const auto character : charactersOf(std::string_view(both).substr(both.empty() ? 0 : 1)))
        text += codePointOf(character) < 0 ? tokenizing::byteToken(character.front()) : std::string(character);
    return text;
}

std::int64_t Tokenizer::size() const
{
    return std::max(std::ssize(m_parts->vocabulary.tokens), std::ssize(m_parts->added.tokens));
}

TokenId Tokenizer::specialToken(const std::string& role) const
{
    const auto found = m_parts->special.find(role);
    if (found == m_parts->special.end())
        return -1;
    const auto id = m_parts->added.find(found->second);
    return id >= 0 ? id : m_parts->vocabulary.find(found->second);
}

const Tokenizer* TokenizerSource::ifReadable() const
{
    const std::scoped_lock lock(m_mutex);
    try {
        if (!m_tokenizer && m_failure.empty())
            m_tokenizer = std::make_unique<const Tokenizer>(readingJson(m_describe));
    } catch (const Error& error) {
        m_failure = error.what();
    }
    return m_tokenizer.get();
}

const Tokenizer& TokenizerSource::get() const
{
    const auto* tokenizer = ifReadable();
    if (tokenizer == nullptr)
        fail("{}: {}", m_name, m_failure);
    return *tokenizer;
}

std::string TokenizerSource::json() const
{
    get();
    return m_describe().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string tokenLabel(std::string_view text)
{
    if (text.starts_with(' ') && !withoutSpace(text).empty())
        text.remove_prefix(1);
    std::string label;
    for (const auto character : charactersOf(text)) {
        const auto point = codePointOf(character);
        constexpr int picturesOfControls = 0x2400;
        label += point == '\n'          ? "↵"
            : point == '\t'             ? "⇥"
            : point == ' '              ? "␣"
            : point >= 0 && point < ' ' ? characterOf(picturesOfControls + point)
                                        : std::string(character);
    }
    return label;
}

} // namespace tensorscope
