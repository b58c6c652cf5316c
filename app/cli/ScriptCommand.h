#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/script/Lesson.h"

namespace tensorscope::cli {

/// Runs a file's code, and prints its console, or with --json gives its lines. Fails with the file and the line named.
Json runCode(const Options& options, const QString& file, const Lesson& program, Script& script);

} // namespace tensorscope::cli
