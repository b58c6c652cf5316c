#pragma once

#include "core/formats/Labels.h"

namespace tensorscope {

/// One more than the largest index that a class may have.
constexpr std::size_t mostClasses = 1'000'000;

/// "3", or "3.0" as a spreadsheet may write it.
std::optional<std::size_t> classIndexIn(std::string_view text);

/// The names in a text that has a line for each class: a plain list, a numbered one, or a table.
Labels labelsInLines(std::string_view text);

} // namespace tensorscope
