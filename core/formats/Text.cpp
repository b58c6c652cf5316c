#include "core/formats/Text.h"

#include "core/formats/Files.h"
#include "core/tensor/Error.h"

#include <iconv.h>

#include <algorithm>
#include <bit>

namespace tensorscope {
namespace {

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

/// What the encoding lacks becomes U+FFFD. `unit` is the size of its smallest letter.
std::string toUtf8(std::string_view bytes, const char* encoding, std::size_t unit)
{
    auto* converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        fail("this system cannot read {}; save the file as UTF-8", encoding);
    constexpr std::string_view replacement = "\xEF\xBF\xBD";
    std::string text(bytes.size() * replacement.size(), '\0');
    auto* from = const_cast<char*>(bytes.data());
    auto* to = text.data();
    auto left = bytes.size();
    for (auto room = text.size(); iconv(converter, &from, &left, &to, &room) == SIZE_MAX && left >= unit;) {
        to = std::ranges::copy(replacement, to).out;
        room -= replacement.size();
        from += unit;
        left -= unit;
    }
    iconv_close(converter);
    text.resize(to - text.data());
    return text;
}

} // namespace

std::string decodeText(std::span<const std::byte> bytes)
{
    auto raw = asText(bytes);
    if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF"))
        return toUtf8(raw, "UTF-16", 2);
    if (raw.starts_with("\xEF\xBB\xBF"))
        raw.remove_prefix(3);
    return isUtf8(raw) ? std::string(raw) : toUtf8(raw, "WINDOWS-1252", 1);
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
