#pragma once

#include "core/plan/Trace.h"

namespace tensorscope::plan {

/// Drops the small elementwise kernels and reductions that repeat an earlier one, as each block of a transformer does
/// with its mask. Timed kernels stay.
void dropRepeats(Trace& trace);

} // namespace tensorscope::plan
