#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// The lines of a model's source file, by number. They are those that the model holds, unless it holds only the lines
/// that made layers and the file on this computer still has every one of them in its place.
std::map<int, std::string> linesOf(const SourceFile& file);

} // namespace tensorscope
