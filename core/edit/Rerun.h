#pragma once

#include "core/debug/Run.h"
#include "core/edit/Change.h"

namespace tensorscope {

/// Lets a run that has not started take over each layer of an earlier run that the changes between their models leave
/// as it was, so that only what is downstream of them is computed. Both
/// runs have one base model, one backend and the same inputs.
///
/// Gives, for each value of the new run, the earlier value that it is the same as, or noValue.
std::vector<ValueId> takeOverUnchanged(
    Run& run, const EditedModel& edits, const Run& earlier, const EditedModel& earlierEdits);

} // namespace tensorscope
