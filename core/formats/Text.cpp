#include "core/formats/Text.h"

#include "core/formats/Files.h"

#include <algorithm>
#include <bit>

namespace tensorscope {
namespace {

void appendUtf8(std::string& text, char32_t code)
{
    const unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    const unsigned lead = following == 0 ? 0 : 0xFF80U >> following;
    text += static_cast<char>(lead | code >> 6 * following);
    for (auto left = following; left-- > 0;)
        text += static_cast<char>(0x80U | (code >> 6 * left & 0x3FU));
}

bool isUtf8(std::string_view text)
{
    int expected = 0;
    for (const char c : text) {
        const int ones = std::countl_one(static_cast<unsigned char>(c));
        if ((ones == 1) != (expected > 0) || ones > 4)
            return false;
        expected = ones == 1 ? expected - 1 : std::max(ones - 1, 0);
    }
    return expected == 0;
}

std::string fromUtf16(std::string_view bytes, bool bigEndian)
{
    const auto unit = [&](std::size_t at) {
        return static_cast<char32_t>(static_cast<unsigned char>(bytes[at + (bigEndian ? 0 : 1)]) * 256U
            + static_cast<unsigned char>(bytes[at + (bigEndian ? 1 : 0)]));
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        auto code = unit(at);
        if (code >= 0xD800 && code < 0xDC00 && at + 3 < bytes.size()) {
            at += 2;
            code = 0x10000 + (code - 0xD800) * 0x400 + (unit(at) & 0x3FFU);
        }
        appendUtf8(text, code);
    }
    return text;
}

} // namespace

std::string decodeText(std::span<const std::byte> bytes)
{
    auto raw = asText(bytes);
    if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF"))
        return fromUtf16(raw.substr(2), raw[0] == '\xFE');
    if (raw.starts_with("\xEF\xBB\xBF"))
        raw.remove_prefix(3);
    if (isUtf8(raw))
        return std::string(raw);
    std::string text;
    for (const char c : raw)
        appendUtf8(text, static_cast<unsigned char>(c));
    return text;
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view space = " \t\r\n";
    const auto first = text.find_first_not_of(space);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(space) - first + 1);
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
