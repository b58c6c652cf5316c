#pragma once

#include "core/plan/Trace.h"

namespace tensorscope::plan {

/// Joins elementwise kernels and copies into chains, and a chain to the kernel before it, wherever nothing else reads
/// what lies between them. Timed kernels join only those of their own interval.
void fuse(Trace& trace);

} // namespace tensorscope::plan
