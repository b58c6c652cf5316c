#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// With the letters of ASCII in lower case, whatever the locale.
inline std::string lowerCased(std::string text)
{
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return text;
}

/// The number that a text is, from its first character to its last.
template <typename Number>
std::optional<Number> spelledNumber(std::string_view text)
{
    Number number{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    return problem == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Whether a name holds any of these lower-case words, in either case.
inline bool mentions(const std::string& name, std::initializer_list<std::string_view> words)
{
    const auto text = lowerCased(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

} // namespace tensorscope
