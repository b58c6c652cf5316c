#pragma once

#include "core/plan/Trace.h"

namespace tensorscope::plan {

/// Joins elementwise kernels into chains, wherever nothing else reads what lies between them. Timed kernels join only
/// those of their own interval.
void fuse(Trace& trace);

} // namespace tensorscope::plan
