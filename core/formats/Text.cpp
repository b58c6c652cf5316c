#include "core/formats/Text.h"

#include "core/formats/Files.h"
#include "core/graph/Spelling.h"

#include <fmt/ranges.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <algorithm>

namespace tensorscope {
namespace {

icu::StringPiece pieceOf(std::string_view text)
{
    if (text.size() > INT32_MAX / 3)
        fail("a text can have at most {} MiB", INT32_MAX / 3 >> 20);
    return text;
}

std::string utf8Of(const icu::UnicodeString& text)
{
    std::string bytes;
    return text.toUTF8String(bytes);
}

icu::UnicodeString folded(std::string_view text)
{
    auto status = U_ZERO_ERROR;
    const auto* composer = icu::Normalizer2::getNFCInstance(status);
    return composer->normalize(icu::UnicodeString::fromUTF8(pieceOf(text)).foldCase(), status);
}

} // namespace

std::string decodeText(std::span<const std::byte> bytes)
{
    const auto raw = pieceOf(asText(bytes));
    const auto length = raw.length();
    auto status = U_ZERO_ERROR;
    std::int32_t mark = 0;
    const auto* marked = ucnv_detectUnicodeSignature(raw.data(), length, &mark, &status);
    // Detectors that go by frequencies misread short UTF-8, such as a list with one "naïve".
    u_strFromUTF8(nullptr, 0, nullptr, raw.data(), length, &status);
    const auto* unmarked = status == U_INVALID_CHAR_FOUND ? "windows-1252" : "UTF-8";
    return utf8Of({raw.data() + mark, length - mark, marked != nullptr ? marked : unmarked});
}

std::string caseFolded(std::string_view text)
{
    const bool isAscii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
    return isAscii ? lowerCased(std::string(text)) : utf8Of(folded(text));
}

std::string lettersIn(std::string_view text)
{
    const auto all = folded(text);
    icu::UnicodeString letters;
    for (std::int32_t at = 0; at < all.length(); at = all.moveIndex32(at, 1)) {
        if (const auto letter = all.char32At(at); u_ispunct(letter) == 0 && u_isUWhiteSpace(letter) == 0)
            letters.append(letter);
    }
    return utf8Of(letters);
}

std::string firstFew(std::span<const std::string> names, std::size_t most)
{
    auto first = fmt::format("{}", fmt::join(names.first(std::min(names.size(), most)), ", "));
    return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

std::string_view trimmed(std::string_view text, std::string_view margin)
{
    text.remove_prefix(std::min(text.find_first_not_of(margin), text.size()));
    return text.substr(0, text.find_last_not_of(margin) + 1);
}

std::vector<std::string> fieldsOf(std::string_view line, std::string_view separators)
{
    std::vector<std::string> fields(1);
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        const bool escapes = quote != 0 && i + 1 < line.size() && line[i + 1] == quote && (c == quote || c == '\\');
        if (escapes)
            fields.back() += line[++i];
        else if (quote != 0 && c == quote)
            quote = 0;
        else if (quote == 0 && (c == '"' || c == '\'') && trimmed(fields.back()).empty()
            && line.find(c, i + 1) != std::string_view::npos)
            quote = c;
        else if (quote == 0 && separators.find(c) != std::string_view::npos)
            fields.emplace_back();
        else
            fields.back() += c;
    }
    for (auto& field : fields)
        field = std::string(trimmed(field));
    while (!fields.empty() && fields.back().empty())
        fields.pop_back();
    return fields;
}

} // namespace tensorscope
