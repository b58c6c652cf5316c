#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tensorscope {

/// With the letters of ASCII in lower case, whatever the locale.
inline std::string lowerCased(std::string text)
{
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return text;
}

/// Whether a name holds any of these lower-case words, in either case.
inline bool mentions(const std::string& name, std::initializer_list<std::string_view> words)
{
    const auto text = lowerCased(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

} // namespace tensorscope
