#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace tensorscope {

/// UTF-8 without a byte order mark, from UTF-8, from UTF-16 with a mark, or failing those from Latin-1.
std::string decodeText(std::span<const std::byte> bytes);

/// Without white space at either end.
std::string_view trimmed(std::string_view text);

} // namespace tensorscope
