#pragma once

#include "core/plan/Trace.h"

/// An elementwise kernel walks views of one shape in step. Any order of their axes will do, and any way to join or
/// split them, as long as it is the same for all. That lets two kernels share a walk across a reshape or a transpose.
namespace tensorscope::plan {

using Walk = std::vector<Operand>;

/// The walk with the fewest axes that visits one view's elements in the order of memory. Nothing if that view has gaps
/// or repeats, or runs backwards.
std::optional<Walk> inMemoryOrderOf(const Walk& walk, std::size_t leader);

/// One walk of all the views of two, whose elements go together in row-major order. Nothing if no shape suits both.
std::optional<Walk> inStep(const Walk& first, const Walk& second);

} // namespace tensorscope::plan
