#pragma once

#include "core/plan/Trace.h"

namespace tensorscope::plan {

/// Drops the steps whose results only folded ones read.
void prune(Trace& trace);

/// Says after which step each buffer can go, and gives the most bytes that results then take at once.
///
/// With `inLevels`, steps that do not depend on each other are first brought together, and none takes the memory of
/// another in its level. A device then needs one barrier for them all.
std::size_t schedule(Trace& trace, bool inLevels);

} // namespace tensorscope::plan
