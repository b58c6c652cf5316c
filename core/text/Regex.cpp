#include "core/text/Regex.h"

#include "core/tensor/Error.h"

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

} // namespace

Regex::Regex(const std::string& pattern)
{
    int problem = 0;
    PCRE2_SIZE place = 0;
    // With \C, a match could end inside a character.
    constexpr auto options = PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C;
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
    std::vector<Span> spans;
    for (std::size_t start = 0; start < text.size(); start = spans.back().end) {
        const auto found = pcre2_match(static_cast<const pcre2_code*>(m_code.get()), unitsOf(text), text.size(), start,
            PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), nullptr);
        if (found == PCRE2_ERROR_NOMATCH)
            break;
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
        done = end;
    }
    return result.append(text.substr(done));
}

} // namespace tensorscope
