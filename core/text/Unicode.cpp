#include "core/text/Unicode.h"

#include "core/tensor/Error.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/utf8.h>

#include <utility>

namespace tensorscope {
namespace {

icu::UnicodeString wideOf(std::string_view text)
{
    return icu::UnicodeString::fromUTF8(text);
}

std::string narrowOf(const icu::UnicodeString& text)
{
    std::string bytes;
    return text.toUTF8String(bytes);
}

/// The first code point, and how many bytes it has.
std::pair<UChar32, std::size_t> firstIn(std::string_view text)
{
    UChar32 point = 0;
    std::int32_t length = 0;
    const auto size = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
    U8_NEXT(text, length, size, point);
    return {point, point < 0 ? 1 : length};
}

} // namespace

std::string asValidUtf8(std::string_view bytes)
{
    return narrowOf(wideOf(bytes));
}

std::vector<std::string_view> charactersOf(std::string_view text)
{
    std::vector<std::string_view> characters;
    for (; !text.empty(); text.remove_prefix(characters.back().size()))
        characters.push_back(text.substr(0, firstIn(text).second));
    return characters;
}

int codePointOf(std::string_view character)
{
    return firstIn(character).first;
}

std::string characterOf(int codePoint)
{
    return narrowOf(icu::UnicodeString(codePoint));
}

std::string inNormalForm(std::string_view text, std::string_view form)
{
    auto status = U_ZERO_ERROR;
    const auto* normaliser = icu::Normalizer2::getInstance(nullptr, form.starts_with("NFK") ? "nfkc" : "nfc",
        form.ends_with('C') ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, status);
    if (normaliser == nullptr)
        fail("ICU lacks the tables for {}", form);
    return narrowOf(normaliser->normalize(wideOf(text), status));
}

std::string inLowerCase(std::string_view text)
{
    std::string lower;
    for (const auto character : charactersOf(text))
        wideOf(character).toLower(icu::Locale::getRoot()).toUTF8String(lower);
    return lower;
}

std::string_view withoutSpace(std::string_view text, bool atStart, bool atEnd)
{
    auto status = U_ZERO_ERROR;
    const auto& spaces = *icu::UnicodeSet::fromUSet(u_getBinaryPropertySet(UCHAR_WHITE_SPACE, &status));
    if (atStart)
        text.remove_prefix(spaces.spanUTF8(text.data(), static_cast<std::int32_t>(text.size()), USET_SPAN_CONTAINED));
    return atEnd
        ? text.substr(0, spaces.spanBackUTF8(text.data(), static_cast<std::int32_t>(text.size()), USET_SPAN_CONTAINED))
        : text;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to)
{
    std::string result;
    for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string withPlainLineEnds(std::string_view text)
{
    std::string lines;
    for (char before = 0; const char letter : text) {
        if (std::exchange(before, letter) != '\r' || letter != '\n')
            lines += letter == '\r' ? '\n' : letter;
    }
    return lines;
}

std::string decodeBase64(std::string_view text)
{
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string bytes;
    unsigned pending = 0;
    int bits = 0;
    for (const auto letter : text) {
        const auto digit = digits.find(letter == '-' ? '+' : letter == '_' ? '/' : letter);
        if (digit == std::string_view::npos)
            continue;
        pending = pending << 6U | static_cast<unsigned>(digit);
        if (bits += 6; bits >= 8) {
            bits -= 8;
            bytes += static_cast<char>(pending >> bits);
        }
    }
    return bytes;
}

} // namespace tensorscope
