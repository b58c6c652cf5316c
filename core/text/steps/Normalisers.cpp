#include "core/text/Unicode.h"
#include "core/text/steps/Steps.h"

#include <cstring>

namespace tensorscope::tokenizing {
namespace {

/// SentencePiece's table of replacements: the size of a double-array trie, the trie, and texts that end in zeros.
class CharacterMap {
public:
    explicit CharacterMap(const std::string& bytes)
    {
        std::uint32_t size = 0;
        std::memcpy(&size, bytes.data(), std::min(sizeof size, bytes.size()));
        if (size < sizeof size || bytes.size() < std::size_t{size} + sizeof size)
            fail("its precompiled_charsmap is damaged");
        m_units.resize(size / sizeof size);
        std::memcpy(m_units.data(), bytes.data() + sizeof size, m_units.size() * sizeof size);
        m_texts = bytes.substr(sizeof size + size);
    }

    /// As the tokenizers library does it: a short cluster is replaced whole, and any other by its characters.
    std::string operator()(const std::string& text) const
    {
        constexpr std::size_t longestCluster = 5;
        std::string result;
        const auto append = [&](std::string_view part) {
            expectModestLengthening(text.size(), result.append(part).size());
        };
        for (const auto [begin, end] : m_clusters.matchesIn(text)) {
            const auto cluster = std::string_view(text).substr(begin, end - begin);
            if (const auto whole = cluster.size() <= longestCluster ? replacementOf(cluster) : std::nullopt) {
                append(*whole);
                continue;
            }
            for (const auto character : charactersOf(cluster))
                append(replacementOf(character).value_or(character));
        }
        return asValidUtf8(result);
    }

private:
    std::uint32_t unitAt(std::uint32_t position) const { return position < m_units.size() ? m_units[position] : 0; }
    static std::uint32_t offsetIn(std::uint32_t unit) { return unit >> 10U << ((unit & 0x200U) >> 6U); }

    /// That of the shortest start of the text that has one.
    std::optional<std::string_view> replacementOf(std::string_view text) const
    {
        auto position = offsetIn(unitAt(0));
        for (const unsigned char byte : text) {
            const auto unit = unitAt(position ^= byte);
            if (byte == 0 || (unit & 0x800000FFU) != byte)
                return {};
            position ^= offsetIn(unit);
            if ((unit & 0x100U) != 0)
                return m_texts.c_str() + std::min<std::size_t>(unitAt(position) & 0x7FFFFFFFU, m_texts.size());
        }
        return {};
    }

    std::vector<std::uint32_t> m_units;
    std::string m_texts;
    Regex m_clusters{R"(\X)"};
};

Normaliser replacing(const Regex& pattern, const std::string& replacement)
{
    return [=](const std::string& text) { return pattern.replacedIn(text, replacement); };
}

Normaliser inTurn(std::vector<Normaliser> steps)
{
    return [steps = std::move(steps)](std::string text) {
        for (const auto before = text.size(); const auto& step : steps) {
            text = step(std::move(text));
            expectModestLengthening(before, text.size());
        }
        return text;
    };
}

std::string withIdeographsApart(const std::string& text)
{
    static const Regex ideograph(R"([\x{4E00}-\x{9FFF}\x{3400}-\x{4DBF}\x{20000}-\x{2A6DF}\x{2A700}-\x{2B81F})"
                                 R"(\x{2B920}-\x{2CEAF}\x{F900}-\x{FAFF}\x{2F800}-\x{2FA1F}])");
    std::string result;
    std::size_t done = 0;
    for (const auto [begin, end] : ideograph.matchesIn(text)) {
        result += text.substr(done, begin - done) + ' ' + text.substr(begin, end - begin) + ' ';
        done = end;
    }
    return result + text.substr(done);
}

Normaliser bertNormaliser(const Json& step)
{
    std::vector<Normaliser> steps;
    if (memberOr(step, "clean_text", true))
        steps = {replacing(Regex(R"((?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\x{FFFD}])"), ""), replacing(Regex(R"(\s)"), " ")};
    if (memberOr(step, "handle_chinese_chars", true))
        steps.emplace_back(withIdeographsApart);
    const auto lowers = memberOr(step, "lowercase", true);
    if (memberOr(step, "strip_accents", lowers))
        steps.insert(steps.end(), {normaliserOf({{"type", "NFD"}}), replacing(Regex(R"(\p{Mn})"), "")});
    if (lowers)
        steps.emplace_back(inLowerCase);
    return inTurn(steps);
}

} // namespace

Normaliser normaliserOf(const Json& step)
{
    const auto type = memberOr(step, "type", "");
    if (step.is_null() || type == "Sequence") {
        std::vector<Normaliser> steps;
        for (const auto& each : memberOf(step, "normalizers"))
            steps.push_back(normaliserOf(each));
        return inTurn(steps);
    }
    if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD")
        return [type](const std::string& text) { return inNormalForm(text, type); };
    if (type == "Lowercase")
        return inLowerCase;
    if (type == "Strip") {
        return [left = memberOr(step, "strip_left", true), right = memberOr(step, "strip_right", true)](
                   const std::string& text) { return std::string(withoutSpace(text, left, right)); };
    }
    if (type == "StripAccents")
        return replacing(Regex(R"(\p{M})"), "");
    if (type == "Replace")
        return replacing(patternOf(step), step.at("content"));
    if (type == "Prepend") {
        return [prefix = step.at("prepend").get<std::string>()](
                   const std::string& text) { return text.empty() ? text : prefix + text; };
    }
    if (type == "BertNormalizer")
        return bertNormaliser(step);
    if (type == "ByteLevel")
        return bytesAsLetters;
    if (type == "Nmt") {
        return inTurn({replacing(Regex(R"([\x01-\x08\x0B\x0E-\x1F\x7F\x{8F}\x{9F}])"), ""),
            replacing(Regex(R"([\t\n\f\r\x{1680}\x{200B}-\x{200F}\x{2028}\x{2029}\x{2581}\x{FEFF}\x{FFFD}])"), " ")});
    }
    if (type == "Precompiled") {
        const auto table = decodeBase64(memberOr(step, "precompiled_charsmap", ""));
        return table.empty() ? inTurn({}) : CharacterMap(table);
    }
    refuseStep("normalizer", step);
}

} // namespace tensorscope::tokenizing
