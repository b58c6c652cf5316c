#pragma once

#include "core/autodiff/Formula.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// A layer's rule as a textbook has it. For an operator without one, the chain rule in general.
Formula formulaOf(const Layer& layer);

} // namespace tensorscope
