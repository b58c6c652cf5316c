#pragma once

#include "app/cli/Options.h"
#include "core/formats/Overwriting.h"

namespace tensorscope::cli {

/// Where a command writes a file. Without --overwrite, it is guarded against replacing what the options name for
/// reading, and other models.
Destination outputAt(const std::string& file, const Options& options, const IsEarlierSave& isEarlierSave = {});

/// Fails, before any work is done, unless all the files that the options name for writing can be written.
void checkOutputs(const Options& options);

} // namespace tensorscope::cli
