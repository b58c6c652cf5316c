#include "app/cli/Target.h"

#include "app/session/InputChoices.h"
#include "core/debug/Prediction.h"
#include "core/formats/Labels.h"

#include <QFile>

namespace tensorscope::cli {
namespace {

/// Understands [NAME=]FILE, where either may itself hold a "=".
std::pair<ValueId, Data> namedArray(const Graph& graph, const std::string& argument)
{
    for (auto at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1)) {
        if (const auto value = graph.findValue(argument.substr(0, at)); value != noValue)
            return {value, readArray(QFile::decodeName(argument.substr(at + 1).c_str()))};
    }
    if (const auto at = argument.find('=');
        at != std::string::npos && !QFile::exists(QFile::decodeName(argument.c_str())))
        fail("the model has no tensor called {}", argument.substr(0, at));
    if (graph.outputs.size() != 1)
        fail("{}: the model has {} outputs, so say which it is for with NAME=FILE", argument, graph.outputs.size());
    return {graph.outputs.front(), readArray(QFile::decodeName(argument.c_str()))};
}

Objective lossForLabel(const Options& options, Run& run)
{
    const auto& graph = run.program().graph();
    const auto labels = options.labels.empty() ? labelsOf(run.program().model()) : readLabels(options.labels);
    const auto scores =
        options.of.empty() ? classifierOutput(graph, run.record(), labels.size()) : tensorNamed(graph, options.of);
    if (scores == noValue)
        fail("no output looks like class scores; name the one for --label with --of");
    return crossEntropy(graph, scores, classNamed(labels, options.label));
}

} // namespace

Objective objectiveOf(const Options& options, Run& run)
{
    const auto& graph = run.program().graph();
    if (!options.seeds.empty()) {
        std::map<ValueId, Data> seeds;
        for (const auto& argument : options.seeds) {
            if (const auto [place, fresh] = seeds.insert(namedArray(graph, argument)); !fresh)
                fail("{} is given two seeds", graph.value(place->first).name);
        }
        return seeded(graph, seeds);
    }
    if (!options.target.empty()) {
        const auto [value, target] = namedArray(graph, options.target);
        return meanSquaredError(graph, value, target);
    }
    if (!options.label.empty())
        return lossForLabel(options, run);
    return options.of.empty() ? usualObjective(run) : objectiveOfCells(graph, options.of);
}

} // namespace tensorscope::cli
