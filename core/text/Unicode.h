#pragma once

#include <string>
#include <vector>

/// Texts are UTF-8.
namespace tensorscope {

/// With U+FFFD for bytes that are no UTF-8.
std::string asValidUtf8(std::string_view bytes);
/// Each character of a text, and each byte that is part of none.
std::vector<std::string_view> charactersOf(std::string_view text);
/// Negative for a byte that is no character.
int codePointOf(std::string_view character);
std::string characterOf(int codePoint);

/// In the form "NFC", "NFD", "NFKC" or "NFKD".
std::string inNormalForm(std::string_view text, std::string_view form);
/// Character by character, so a sigma is the same at the end of a word.
std::string inLowerCase(std::string_view text);
/// Without Unicode's white space at the start, the end or both.
std::string_view withoutSpace(std::string_view text, bool atStart = true, bool atEnd = true);
/// With `to` for each `from`, unless that is empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// With "\n" for "\r\n" and for "\r", as Python reads a text.
std::string withPlainLineEnds(std::string_view text);

/// Takes the alphabet for URLs too, and skips whatever is in neither.
std::string decodeBase64(std::string_view text);

} // namespace tensorscope
