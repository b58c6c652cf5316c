#pragma once

#include "core/diagnose/Comparison.h"

namespace tensorscope {

/// A comparison's outcome in a sentence or two.
std::string verdictOf(const Comparison& comparison, const Graph& graph);

} // namespace tensorscope
