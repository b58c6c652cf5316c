#include "core/backward/Plan.h"

#include "core/operators/Meanings.h"

#include <algorithm>

namespace tensorscope {

BackwardPlan::BackwardPlan(const Run& run, const std::vector<ValueId>& sources, const std::vector<ValueId>& ends)
{
    const auto& graph = run.program().graph();
    const auto& record = run.recordSoFar();
    stepOf.assign(graph.layers.size(), -1);
    varies.resize(graph.values.size());
    uses.resize(graph.values.size());
    cutAt.assign(graph.values.size(), noLayer);
    const auto isMadeHere = [&](ValueId id) { return id != noValue && !run.isFed(id); };

    for (const auto id : sources)
        varies[id] = true;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        if (record.layers[id].state != LayerState::Done || traitsOf(layer).kind == OpKind::ShapeQuery)
            continue;
        auto cut = noLayer;
        bool moved = false;
        for (const auto input : layer.reads()) {
            moved = moved || varies[input];
            cut = std::max(cut, cutAt[input]);
        }
        for (const auto output : layer.outputs) {
            if (!isMadeHere(output))
                continue;
            varies[output] = varies[output] || (moved && isFloating(record.values[output].type->dtype));
            cutAt[output] = varies[output] ? noLayer : moved ? id : cut;
        }
    }

    for (const auto id : ends)
        ++uses[id];
    for (auto id = static_cast<LayerId>(graph.layers.size()); id-- > 0;) {
        const auto& layer = graph.layer(id);
        const auto isUsed = [&](ValueId output) { return isMadeHere(output) && uses[output] > 0; };
        const auto isOfInterest = [&](ValueId input) { return varies[input] || cutAt[input] != noLayer; };
        if (record.layers[id].state != LayerState::Done || std::ranges::none_of(layer.outputs, isUsed)
            || std::ranges::none_of(layer.reads(), isOfInterest))
            continue;
        stepOf[id] = static_cast<int>(layers.size());
        layers.push_back(id);
        for (const auto input : layer.reads()) {
            for (auto name = input; name != noValue && varies[name]; name = aliasedConstant(graph, name))
                ++uses[name];
        }
    }
}

ValueId aliasedConstant(const Graph& graph, ValueId value)
{
    const auto producer = graph.value(value).producer;
    if (producer == noLayer || !graph.layer(producer).isConstant || graph.layer(producer).inputs.empty())
        return noValue;
    return graph.layer(producer).inputs.front();
}

std::vector<ValueId> inputsAndWeights(const Run& run, bool withScalars)
{
    const auto& graph = run.program().graph();
    // Whether each constant is a stored weight under some name, rather than a literal.
    std::vector<bool> isStored(graph.values.size());
    for (ValueId id = 0; id < std::ssize(graph.values); ++id)
        isStored[id] = graph.value(id).producer == noLayer;
    for (const auto& layer : graph.layers) {
        for (const auto id : layer.writes()) {
            if (const auto original = aliasedConstant(graph, id); original != noValue)
                isStored[id] = isStored[original];
        }
    }
    // Quantised weights have no gradients, so the pass ends at the rows that are looked up in them.
    std::vector<bool> isLookedUp(graph.values.size());
    for (const auto& layer : graph.layers) {
        const auto& table =
            layer.inputs.empty() || layer.inputs[0] == noValue ? std::nullopt : graph.value(layer.inputs[0]).constant;
        if (table && table->isQuantised() && lookupOf(layer) && run.recordSoFar().values[layer.outputs[0]].type)
            isLookedUp[layer.outputs[0]] = true;
    }
    std::vector<ValueId> sources;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& constant = graph.value(id).constant;
        const bool scalarCounts = withScalars && isStored[id];
        if (run.isFed(id) || isLookedUp[id] ? isFloating(run.recordSoFar().values[id].type->dtype)
                                            : constant && isFloating(constant->dtype) && !constant->isQuantised()
                    && (!constant->shape.empty() || scalarCounts))
            sources.push_back(id);
    }
    return sources;
}

} // namespace tensorscope
