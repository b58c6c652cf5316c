#pragma once

#include "app/script/Request.h"
#include "app/script/ScriptHost.h"
#include "core/inputs/InputChoices.h"
#include "core/session/Analysis.h"

namespace tensorscope {

Analyser analyserOf(ScriptHost& host);

/// Takes the model out of a run's trace, to be shown for teaching. Its loss is the script's, or else its last floating
/// result. Null if the run made no graph.
std::shared_ptr<const Analysis> analyseTrace(Outcome& outcome, const QString& name, ScriptHost& host);
/// The values that its variables had, as the inputs of that model.
InputChoices inputsOf(const TraceGraph& trace);

} // namespace tensorscope
