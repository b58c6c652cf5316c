#include "core/text/Regex.h"

#include "core/tensor/Error.h"
#include "core/text/Lengthening.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace tensorscope {
namespace {

std::string wordsOfPcre(int code)
{
    std::array<PCRE2_UCHAR, 256> words{};
    pcre2_get_error_message(code, words.data(), words.size());
    return reinterpret_cast<const char*>(words.data());
}

PCRE2_SPTR unitsOf(std::string_view text)
{
    return reinterpret_cast<PCRE2_SPTR>(text.data());
}

/// The steps that all of a text's matches have taken. PCRE2's own limit starts afresh at each place in the text.
struct Effort {
    static int count(pcre2_callout_block* step, void* self)
    {
        constexpr std::size_t stepsForAByte = 1000;
        // Published patterns such as \s+$ are quadratic in a run of spaces.
        constexpr std::size_t longestRun = 7000;
        auto& [steps, last, furthest] = *static_cast<Effort*>(self);
        const auto at = step->current_position;
        steps += 1 + std::max(at, last) - std::min(at, last);
        last = at;
        furthest = std::max(furthest, at);
        const auto run = std::min(furthest, longestRun);
        return steps > stepsForAByte * (furthest + 100) + 4 * run * run ? PCRE2_ERROR_CALLOUT : 0;
    }

    std::size_t steps = 0;
    std::size_t last = 0;
    std::size_t furthest = 0;
};

} // namespace

Regex::Regex(const std::string& pattern)
{
    int problem = 0;
    PCRE2_SIZE place = 0;
    // With \C, a match could end inside a character.
    constexpr auto options = PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT;
    auto* code = pcre2_compile(unitsOf(pattern), pattern.size(), options, &problem, &place, nullptr);
    if (code == nullptr)
        fail("the pattern {:.80} cannot be read: {}", pattern, wordsOfPcre(problem));
    m_code = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
}

Regex Regex::literal(std::string_view text)
{
    std::string pattern;
    for (const unsigned char c : text)
        pattern += c < 0x80 ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
    return Regex(pattern);
}

std::vector<Regex::Span> Regex::matchesIn(std::string_view text) const
{
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context(
        pcre2_match_context_create(nullptr), pcre2_match_context_free);
    Effort effort;
    pcre2_set_callout(context.get(), Effort::count, &effort);
    pcre2_set_match_limit(context.get(), UINT32_MAX);
    std::vector<Span> spans;
    for (std::size_t start = 0; start < text.size(); start = spans.back().end) {
        const auto found = pcre2_match(static_cast<const pcre2_code*>(m_code.get()), unitsOf(text), text.size(), start,
            PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), context.get());
        if (found == PCRE2_ERROR_NOMATCH)
            break;
        if (found == PCRE2_ERROR_CALLOUT)
            fail("the tokenizer's pattern backtracks too far in this text, so that it would not come to an end");
        if (found < 0)
            fail("the tokenizer's pattern cannot be matched: {}", wordsOfPcre(found));
        const auto* ends = pcre2_get_ovector_pointer(match.get());
        spans.push_back({ends[0], ends[1]});
    }
    return spans;
}

std::string Regex::replacedIn(std::string_view text, std::string_view replacement) const
{
    std::string result;
    std::size_t done = 0;
    for (const auto [begin, end] : matchesIn(text)) {
        result.append(text.substr(done, begin - done)).append(replacement);
        expectModestLengthening(text.size(), result.size());
        done = end;
    }
    return result.append(text.substr(done));
}

} // namespace tensorscope
