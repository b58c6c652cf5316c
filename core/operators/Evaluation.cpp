#include "core/operators/Evaluation.h"

#include "core/operators/Registry.h"

#include <algorithm>

namespace tensorscope {
namespace {

std::vector<const Layer*> layersBehindOutputs(const Graph& graph)
{
    std::vector<bool> isNeeded(graph.values.size());
    for (const auto id : graph.outputs)
        isNeeded[id] = true;
    std::vector<const Layer*> layers;
    for (const auto& layer : graph.layers | std::views::reverse) {
        if (layer.isConstant || std::ranges::none_of(layer.writes(), [&](ValueId id) { return bool(isNeeded[id]); }))
            continue;
        layers.push_back(&layer);
        for (const auto id : layer.reads())
            isNeeded[id] = true;
    }
    std::ranges::reverse(layers);
    return layers;
}

} // namespace

std::vector<Tensor> Evaluation::outputsOf(
    const Graph& graph, std::span<const Tensor> inputs, const std::map<std::string, Tensor>& captured)
{
    if (inputs.size() != graph.inputs.size())
        fail("its subgraph takes {} inputs, but there are {}", graph.inputs.size(), inputs.size());
    std::vector<Tensor> tensors(graph.values.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
        tensors[graph.inputs[i]] = inputs[i];
    const auto tensorsOf = [&](const std::vector<ValueId>& ids) {
        std::vector<Tensor> found;
        for (const auto id : ids) {
            if (id != noValue && !tensors[id]) {
                const auto& value = graph.value(id);
                if (!value.constant && !captured.contains(value.name))
                    fail("nothing gives the tensor {}", value.name);
                tensors[id] = value.constant ? load(value) : captured.at(value.name);
            }
            found.push_back(id == noValue ? Tensor() : tensors[id]);
        }
        return found;
    };
    for (const auto* layer : layersBehindOutputs(graph)) {
        try {
            const auto results = compute(graph, *layer, tensorsOf(layer->operands()));
            for (std::size_t i = 0; i < std::min(results.size(), layer->outputs.size()); ++i) {
                if (layer->outputs[i] != noValue)
                    tensors[layer->outputs[i]] = results[i];
            }
        } catch (const OutOfMemory&) {
            throw;
        } catch (const Error& error) {
            fail("{} ({}): {}", layer->name, layer->op, error.what());
        }
    }
    return tensorsOf(graph.outputs);
}

std::vector<Tensor> Evaluation::compute(const Graph& graph, const Layer& layer, std::vector<Tensor> inputs)
{
    const auto* entry = standardOperators()->find(layer);
    if (entry == nullptr)
        throw Unsupported("the operator is not supported");
    for (const auto slot : entry->hostInputs) {
        if (slot < layer.inputs.size() && inputs[slot])
            inputs[slot] = inputs[slot].to(m_backend.host());
    }
    std::map<std::string, Tensor> captured;
    for (std::size_t i = 0; i < layer.captures.size(); ++i)
        captured[graph.value(layer.captures[i]).name] = inputs[layer.inputs.size() + i];
    const auto bodies = [&](std::string_view name, std::span<const Tensor> given) {
        const auto body = layer.body(name);
        if (!body)
            fail("the subgraph {} is missing", name);
        return outputsOf(*body, given, captured);
    };
    return entry->compute(Call(layer, std::span(inputs).first(layer.inputs.size()), m_backend, bodies));
}

} // namespace tensorscope
