#include "core/text/steps/Steps.h"

namespace tensorscope::tokenizing {
namespace {

/// What becomes of a match: a tokenizer.json's `behavior`.
enum class Delimiter : std::uint8_t { Removed, Isolated, MergedWithPrevious, MergedWithNext, Contiguous };

Delimiter delimiterOf(const Json& step)
{
    constexpr std::array names{"Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"};
    const auto name = memberOr(step, "behavior", "Isolated");
    const auto* found = std::ranges::find(names, name);
    if (found == names.end())
        throw Unsupported(fmt::format("its pre-tokenizer's behavior {} is not supported", name));
    return static_cast<Delimiter>(found - names.begin());
}

Splitter splitting(const Regex& pattern, Delimiter rule, bool isInverted = false)
{
    return [=](const Piece& piece, std::vector<Piece>& pieces) {
        using enum Delimiter;
        std::vector<std::pair<Regex::Span, bool>> stretches;
        std::size_t done = 0;
        for (const auto span : pattern.matchesIn(piece.text)) {
            if (span.begin > done)
                stretches.push_back({{done, span.begin}, isInverted});
            stretches.emplace_back(span, !isInverted);
            done = span.end;
        }
        if (done < piece.text.size())
            stretches.push_back({{done, piece.text.size()}, isInverted});
        for (bool followsMatch = false; const auto& [span, isMatch] : stretches) {
            const auto text = piece.text.substr(span.begin, span.end - span.begin);
            const bool joins = rule == MergedWithPrevious ? isMatch && !followsMatch
                : rule == MergedWithNext                  ? !isMatch && followsMatch
                                                          : rule == Contiguous && isMatch == followsMatch;
            if (joins && span.begin > 0)
                pieces.back().text += text;
            else if (rule != Removed || !isMatch)
                pieces.push_back({text, piece.isFirst && span.begin == 0});
            followsMatch = isMatch;
        }
    };
}

Splitter oneAfterAnother(std::vector<Splitter> steps)
{
    return [steps = std::move(steps)](const Piece& whole, std::vector<Piece>& pieces) {
        std::vector parts{whole};
        for (const auto& step : steps) {
            std::size_t bytes = 0;
            for (const auto& part : std::exchange(parts, {})) {
                const auto known = parts.size();
                step(part, parts);
                for (const auto& made : std::span(parts).subspan(known))
                    bytes += made.text.size();
                expectModestLengthening(whole.text.size(), bytes);
            }
        }
        std::ranges::move(parts, std::back_inserter(pieces));
    };
}

Splitter byteLevel(const Json& step)
{
    std::vector<Splitter> steps;
    if (memberOr(step, "add_prefix_space", true)) {
        steps.emplace_back([](const Piece& piece, std::vector<Piece>& pieces) {
            pieces.push_back({(piece.text.starts_with(' ') ? "" : " ") + piece.text, piece.isFirst});
        });
    }
    if (memberOr(step, "use_regex", true)) {
        steps.push_back(
            splitting(Regex(R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)"),
                Delimiter::Isolated));
    }
    steps.emplace_back([](const Piece& piece, std::vector<Piece>& pieces) {
        pieces.push_back({bytesAsLetters(piece.text), piece.isFirst});
    });
    return oneAfterAnother(steps);
}

Splitter metaspace(const Json& step)
{
    const auto mark = memberOr(step, "replacement", "▁");
    const auto scheme = memberOr(step, "add_prefix_space", true) ? memberOr(step, "prepend_scheme", "always") : "never";
    std::vector<Splitter> steps{[=, space = Regex(" ")](const Piece& piece, std::vector<Piece>& pieces) {
        const auto text = space.replacedIn(piece.text, mark);
        const bool prepends = (scheme == "always" || (scheme == "first" && piece.isFirst)) && !text.starts_with(mark);
        pieces.push_back({prepends ? mark + text : text, piece.isFirst});
    }};
    if (memberOr(step, "split", true))
        steps.push_back(splitting(Regex::literal(mark), Delimiter::MergedWithNext));
    return oneAfterAnother(steps);
}

} // namespace

Splitter splitterOf(const Json& step)
{
    using enum Delimiter;
    constexpr auto punctuation = R"([\p{P}!-/:-@\[-`{-~])";
    const auto type = memberOr(step, "type", "");
    if (step.is_null() || type == "Sequence") {
        std::vector<Splitter> steps;
        for (const auto& each : memberOf(step, "pretokenizers"))
            steps.push_back(splitterOf(each));
        return oneAfterAnother(steps);
    }
    if (type == "ByteLevel")
        return byteLevel(step);
    if (type == "Metaspace")
        return metaspace(step);
    if (type == "Split")
        return splitting(patternOf(step), delimiterOf(step), memberOr(step, "invert", false));
    if (type == "Whitespace") {
        constexpr auto word = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control})";
        return splitting(Regex(fmt::format(R"([{0}]+|[^{0}\s]+)", word)), Removed, true);
    }
    if (type == "WhitespaceSplit")
        return splitting(Regex(R"(\s)"), Removed);
    if (type == "BertPreTokenizer")
        return oneAfterAnother({splitting(Regex(R"(\s)"), Removed), splitting(Regex(punctuation), Isolated)});
    if (type == "Punctuation")
        return splitting(Regex(punctuation), delimiterOf(step));
    if (type == "Digits")
        return splitting(Regex(R"(\p{N})"), memberOr(step, "individual_digits", false) ? Isolated : Contiguous);
    if (type == "CharDelimiterSplit")
        return splitting(Regex::literal(step.at("delimiter").get<std::string>()), Removed);
    refuseStep("pre-tokenizer", step);
}

} // namespace tensorscope::tokenizing
