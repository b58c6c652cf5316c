#include "app/script/TraceAnalysis.h"

namespace tensorscope {

Analyser analyserOf(ScriptHost& host)
{
    return {host.registry(), host.backend("cpu").shared_from_this()};
}

std::shared_ptr<const Analysis> analyseTrace(Outcome& outcome, const QString& name, ScriptHost& host)
{
    if (!outcome.graph || outcome.graph->model.graph.values.empty())
        return nullptr;
    auto& trace = *outcome.graph;
    trace.model.name = name.toStdString();
    InputShapes shapes;
    for (const auto& [id, data] : trace.inputs)
        shapes[id] = data.shape();
    auto analysis = analyserOf(host)(std::make_shared<const Model>(std::move(trace.model)), shapes);
    analysis.presentation = Presentation::forTeaching();
    analysis.loss = outcome.loss;
    for (auto result = trace.results.rbegin(); result != trace.results.rend() && analysis.loss == noValue; ++result) {
        const auto& type = analysis.inferred.record.values[*result].type;
        analysis.loss = type && isFloating(type->dtype) ? *result : noValue;
    }
    return std::make_shared<const Analysis>(std::move(analysis));
}

InputChoices inputsOf(const TraceGraph& trace)
{
    InputChoices choices;
    for (const auto& [id, data] : trace.inputs)
        choices[id].given = {data};
    return choices;
}

} // namespace tensorscope
