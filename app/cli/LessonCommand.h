#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/script/ScriptHost.h"

namespace tensorscope::cli {

/// Runs the lesson or the course that the options name, and checks its stated answers. With --json, prints `result`
/// with what it finds.
void checkLessons(const Options& options, ScriptHost& host, Json result);

} // namespace tensorscope::cli
