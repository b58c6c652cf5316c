#include "core/session/Target.h"

#include "core/inputs/InputChoices.h"
#include "core/inspect/Prediction.h"
#include "core/language/Logits.h"

namespace tensorscope {

namespace {

/// Understands [NAME=]FILE.
std::pair<ValueId, Data> arrayForTensor(const std::string& argument, ValueId meant, Run& run)
{
    const auto& graph = run.program().graph();
    const auto [named, file] = splitName(graph, argument, "`tensorscope-cli info` lists its outputs");
    const auto data = readArray(file);
    const auto fits = [&](ValueId id) {
        const auto& type = run.recordSoFar().values[id].type;
        return type && elementCount(type->shape) == data.size();
    };
    if (named != noValue || (meant != noValue && fits(meant)))
        return {named != noValue ? named : meant, data};
    auto outputs = graph.outputs;
    if (outputs.size() > 1)
        std::erase_if(outputs, std::not_fn(fits));
    if (outputs.size() != 1) {
        fail("{}: it holds {}, which fits {} of the model's {} outputs; select its tensor, or name it with NAME=FILE",
            file, shapeText(data.shape()), outputs.empty() ? "none" : "several", graph.outputs.size());
    }
    return {outputs.front(), data};
}

Objective objectiveOfClass(const Target& target, Run& run)
{
    const auto& graph = run.program().graph();
    const auto labels = target.labels ? *target.labels : labelsOf(run.program().model());
    const auto scores =
        target.cells.empty() ? classifierOutput(graph, run.record(), labels.size()) : tensorNamed(graph, target.cells);
    if (scores == noValue)
        fail("no output looks like class scores; name the one for --label with --of");
    return target.label.empty() ? classScore(run, scores, *target.ofClass)
                                : crossEntropy(graph, scores, classNamed(labels, target.label));
}

} // namespace

TokenTarget tokenTargetOf(const Target& target, const Model& model)
{
    const auto idOf = [&](const std::string& text, TokenId usual) {
        return text.empty() ? usual : tokenizerOf(model).onlyTokenOf(text);
    };
    return {idOf(target.token, target.ids.token), idOf(target.minus, target.ids.minus)};
}

Objective objectiveOf(const Target& target, Run& run, ValueId loss, const PreparedInputs& inputs)
{
    const auto& graph = run.program().graph();
    if (target.objective)
        return *target.objective;
    if (!target.seeds.empty()) {
        std::map<ValueId, Data> seeds;
        for (const auto& argument : target.seeds) {
            if (const auto [place, fresh] = seeds.insert(arrayForTensor(argument, target.tensor, run)); !fresh)
                fail("{} is given two seeds", graph.value(place->first).name);
        }
        return seeded(graph, seeds);
    }
    if (!target.expected.empty()) {
        const auto [value, expected] = arrayForTensor(target.expected, target.tensor, run);
        return meanSquaredError(graph, value, expected);
    }
    if (!target.label.empty() || target.ofClass)
        return objectiveOfClass(target, run);
    if (target.tensor != noValue)
        return objectiveOfCells(graph, target.tensor, target.cells);
    if (!target.cells.empty())
        return objectiveOfCells(graph, target.cells);
    const auto& model = run.program().model();
    const auto tokens = inputs.find(tokenInputOf(graph));
    const bool speaks = loss == noValue && (model.decoder || (tokens != inputs.end() && tokens->second.choice.text));
    if (const auto logits = logitsOf(graph, run.record()); logits != noValue && (speaks || target.namesToken())) {
        auto ids = tokenTargetOf(target, model);
        ids.position = answerPlaceIn(model, inputs, run.tensor(logits)).position;
        return objectiveOfToken(model, logits, settled(ids, run.tensor(logits)));
    }
    if (target.namesToken() && run.record().failures.empty())
        fail("{}: none of its outputs has a score for every token; choose a class with --label", model.name);
    return loss != noValue ? sumOf(graph, loss, run.tensor(loss).rank() == 0) : usualObjective(run);
}

} // namespace tensorscope
