#pragma once

#include "core/graph/Spelling.h"
#include "core/text/Unicode.h"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// UTF-8 without a byte order mark, from UTF-8, from UTF-16 with a mark, or else from Windows-1252.
std::string decodeText(std::span<const std::byte> bytes);

/// UTF-8 in a form in which texts that differ only in case are equal. Bytes that are no UTF-8 become U+FFFD.
std::string caseFolded(std::string_view text);
/// The same without spaces and punctuation.
std::string lettersIn(std::string_view text);
/// "a, b and 3 more".
std::string firstFew(std::span<const std::string> names, std::size_t most = 3);

/// Without white space, or other characters, at either end.
std::string_view trimmed(std::string_view text, std::string_view margin = " \t\r\n");

/// Splits at separators that are outside quotes, unquotes and trims the fields, and drops empty ones at the end.
std::vector<std::string> fieldsOf(std::string_view line, std::string_view separators);

} // namespace tensorscope
