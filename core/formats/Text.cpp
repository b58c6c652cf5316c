#include "core/formats/Text.h"

#include "core/formats/Files.h"
#include "core/graph/Spelling.h"

#include <fmt/ranges.h>
#include <unicase.h>
#include <uniconv.h>
#include <unictype.h>
#include <unistr.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace tensorscope {
namespace {

/// Takes over what libunistring has allocated.
std::string ownedText(std::uint8_t* start, const std::size_t& size)
{
    const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(start, std::free);
    if (start == nullptr && size > 0)
        throw std::bad_alloc();
    return {start, start + size};
}

} // namespace

std::string decodeText(std::span<const std::byte> bytes)
{
    auto raw = asText(bytes);
    const auto takes = [&](std::string_view mark) {
        return raw.starts_with(mark) && (raw.remove_prefix(mark.size()), true);
    };
    takes("\xEF\xBB\xBF");
    // Libraries that guess from the letters' frequencies take short UTF-8, such as a list with one "naïve", for others.
    const auto* encoding = takes("\xFF\xFE")                                                 ? "UTF-16LE"
        : takes("\xFE\xFF")                                                                  ? "UTF-16BE"
        : u8_check(reinterpret_cast<const std::uint8_t*>(raw.data()), raw.size()) == nullptr ? "UTF-8"
                                                                                             : "WINDOWS-1252";
    auto size = raw.size();
    return ownedText(
        u8_conv_from_encoding(encoding, iconveh_question_mark, raw.data(), raw.size(), nullptr, nullptr, &size), size);
}

std::string caseFolded(std::string_view text)
{
    if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }))
        return lowerCased(std::string(text));
    auto size = text.size();
    return ownedText(
        u8_casefold(reinterpret_cast<const std::uint8_t*>(text.data()), size, nullptr, UNINORM_NFC, nullptr, &size),
        size);
}

std::string lettersIn(std::string_view text)
{
    const auto folded = caseFolded(text);
    std::string letters;
    for (std::size_t at = 0, length = 0; at < folded.size(); at += length) {
        ucs4_t letter = 0;
        length = u8_mbtouc(&letter, reinterpret_cast<const std::uint8_t*>(&folded[at]), folded.size() - at);
        if (!uc_is_general_category_withtable(letter, UC_CATEGORY_MASK_P | UC_CATEGORY_MASK_Z | UC_CATEGORY_MASK_Cc))
            letters.append(folded, at, length);
    }
    return letters;
}

std::string firstFew(std::span<const std::string> names, std::size_t most)
{
    auto first = fmt::format("{}", fmt::join(names.first(std::min(names.size(), most)), ", "));
    return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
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
