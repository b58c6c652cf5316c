#pragma once

#include "core/graph/Spelling.h"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// UTF-8 without a byte order mark, from UTF-8, from UTF-16 with a mark, or failing those from Latin-1.
std::string decodeText(std::span<const std::byte> bytes);

/// Without white space at either end.
std::string_view trimmed(std::string_view text);

/// Splits at separators that are outside quotes, unquotes and trims the fields, and drops empty ones at the end.
std::vector<std::string> fieldsOf(std::string_view line, std::string_view separators);

} // namespace tensorscope
