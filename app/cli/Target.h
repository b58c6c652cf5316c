#pragma once

#include "app/cli/Options.h"
#include "core/backward/Objective.h"

namespace tensorscope::cli {

/// What --of, --label, --target or --seed ask to differentiate; without them, the usual. The run must have finished.
Objective objectiveOf(const Options& options, Run& run);

} // namespace tensorscope::cli
