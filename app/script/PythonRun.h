#pragma once

#include "app/script/Context.h"
#include "app/script/Script.h"

namespace tensorscope::script {

/// Runs the context's text in the user's Python. What it prints goes into the context's report, and its trace into the
/// context's `latestOnLine` and `loss`. The outcome has only the error and the lines' types.
Outcome runPython(Context& context);

/// Evaluates Python among the variables of the run that has this number with the host's interpreter.
Answer askPython(Context& context, int run, const QString& expression, const std::function<bool()>& isCancelled);

} // namespace tensorscope::script
