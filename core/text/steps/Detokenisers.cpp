#include "core/text/Unicode.h"
#include "core/text/steps/Steps.h"

#include <fmt/ranges.h>

namespace tensorscope::tokenizing {
namespace {

using Tokens = std::vector<std::string>;

std::size_t bytesOfTokens(const Tokens& tokens)
{
    std::size_t bytes = 0;
    for (const auto& token : tokens)
        bytes += token.size();
    return bytes;
}

/// `change` gets a token, whether it is the first, and whether it is the last.
template <typename Change>
Detokeniser onEach(Change change)
{
    return [change = std::move(change)](Tokens& tokens) {
        for (auto& token : tokens)
            token = change(token, &token == &tokens.front(), &token == &tokens.back());
    };
}

/// A run of bytes that is not all UTF-8 gives U+FFFD for each.
void joinByteTokens(Tokens& tokens)
{
    std::string bytes;
    const auto flush = [&] {
        if (asValidUtf8(bytes) != bytes)
            tokens.insert(tokens.end(), bytes.size(), "\uFFFD");
        else if (!bytes.empty())
            tokens.push_back(bytes);
        bytes.clear();
    };
    for (const auto& token : std::exchange(tokens, {})) {
        if (const auto byte = byteOfToken(token); byte >= 0) {
            bytes += static_cast<char>(byte);
            continue;
        }
        flush();
        tokens.push_back(token);
    }
    flush();
}

Detokeniser joiningWordPieces(const Json& step)
{
    return onEach([prefix = memberOr(step, "prefix", "##"), tidies = memberOr(step, "cleanup", true)](
                      const std::string& token, bool isFirst, bool) {
        auto text = isFirst ? token : token.starts_with(prefix) ? token.substr(prefix.size()) : ' ' + token;
        for (const std::string_view ending : {" .", " ?", " !", " ,", " n't", " 'm", " 's", " 've", " 're"})
            text = tidies ? replaced(text, ending, ending.substr(1)) : text;
        return text;
    });
}

Detokeniser stripping(const Json& step)
{
    return onEach([content = memberOr(step, "content", " "), start = memberOr(step, "start", 0),
                      stop = memberOr(step, "stop", 0)](std::string_view token, bool, bool) {
        for (int i = 0; i < start && !content.empty() && token.starts_with(content); ++i)
            token.remove_prefix(content.size());
        for (int i = 0; i < stop && !content.empty() && token.ends_with(content); ++i)
            token.remove_suffix(content.size());
        return std::string(token);
    });
}

} // namespace

Detokeniser detokeniserOf(const Json& step)
{
    const auto type = memberOr(step, "type", "");
    if (step.is_null())
        return onEach([](const std::string& token, bool isFirst, bool) { return isFirst ? token : ' ' + token; });
    if (type == "Sequence") {
        std::vector<Detokeniser> steps;
        for (const auto& each : memberOf(step, "decoders"))
            steps.push_back(detokeniserOf(each));
        return [steps = std::move(steps)](Tokens& tokens) {
            for (const auto before = bytesOfTokens(tokens); const auto& each : steps) {
                each(tokens);
                expectModestLengthening(before, bytesOfTokens(tokens));
            }
        };
    }
    if (type == "ByteLevel")
        return onEach([](const std::string& token, bool, bool) { return lettersAsBytes(token); });
    if (type == "ByteFallback")
        return joinByteTokens;
    if (type == "Fuse")
        return [](Tokens& tokens) { tokens = {fmt::to_string(fmt::join(tokens, ""))}; };
    if (type == "WordPiece")
        return joiningWordPieces(step);
    if (type == "Strip")
        return stripping(step);
    if (type == "Replace") {
        return onEach(
            [pattern = patternOf(step), content = step.at("content").get<std::string>()](
                const std::string& token, bool, bool) { return pattern.replacedIn(asValidUtf8(token), content); });
    }
    if (type == "Metaspace") {
        const bool prepends =
            memberOr(step, "add_prefix_space", true) && memberOr(step, "prepend_scheme", "") != "never";
        return onEach([prepends, mark = memberOr(step, "replacement", "▁")](const std::string& token, bool isFirst,
                          bool) { return replaced(token, mark, isFirst && prepends ? "" : " "); });
    }
    if (type == "BPEDecoder") {
        return onEach([suffix = memberOr(step, "suffix", "</w>")](const std::string& token, bool, bool isLast) {
            return replaced(token, suffix, isLast ? "" : " ");
        });
    }
    refuseStep("decoder", step);
}

} // namespace tensorscope::tokenizing
