#include "app/cli/Target.h"

#include "app/desktop/Strings.h"
#include "core/formats/Labels.h"
#include "core/inputs/InputChoices.h"
#include "core/inspect/Prediction.h"

namespace tensorscope::cli {
namespace {

/// Understands [NAME=]FILE.
std::pair<ValueId, Data> namedArray(const Graph& graph, const std::string& argument)
{
    const auto [named, file] = splitName(graph, argument, "`tensorscope-cli info` lists its outputs");
    if (named == noValue && graph.outputs.size() != 1)
        fail("{}: the model has {} outputs, so say which it is for with NAME=FILE", argument, graph.outputs.size());
    return {named == noValue ? graph.outputs.front() : named, readArray(fromPath(file))};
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
