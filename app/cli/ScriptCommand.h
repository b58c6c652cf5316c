#pragma once

#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/script/Lesson.h"

namespace tensorscope::cli {

/// A script or formulas, as a lesson that has only code.
Lesson scriptOf(const QString& file);
Request requestOf(const Options& options, const QString& file, const Lesson& program);
/// Runs it, and fails with the file and the line named.
Outcome outcomeOf(const Request& request, const QString& file, const Lesson& program, Script& script);
/// All of that for a file's code. It prints its console, or with --json gives its lines.
Json runCode(const Options& options, const QString& file, const Lesson& program, Script& script);

} // namespace tensorscope::cli
