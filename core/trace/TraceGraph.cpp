#include "core/trace/TraceGraph.h"

#include "core/formats/Format.h"
#include "core/formats/onnx/Lowering.h"
#include "core/tensor/Error.h"
#include "core/trace/Opsets.h"
#include "core/trace/TraceWriter.h"
#include "core/trace/Tracer.h"

#include <algorithm>

namespace tensorscope {

namespace {

/// A result whose trace was dropped would be stored as a weight, though it may be made of an input.
void expectWholeTrace(std::span<const TraceSource> results, const std::map<std::string, Traced>& inputs)
{
    std::vector<TraceSource> stops;
    auto earliest = INT64_MAX;
    for (const auto& [name, input] : inputs) {
        stops.push_back(input.source);
        earliest = std::min(earliest, input.source.origin->born);
    }
    if (std::ranges::any_of(
            ancestryOf(results, stops, true), [&](const Origin* each) { return each->cutAt > earliest; }))
        fail("an output rests on more than the last {} operations, which is all that a trace keeps; to store an old "
             "result as a weight, make it anew with tensor(x.toArray())",
            longestTrace);
}

} // namespace

TraceGraph graphOfTrace(std::span<const TraceSource> results)
{
    TraceWriter writer(TraceWriter::Purpose::Show);
    writer.write(results);
    TraceGraph graph{.model = {.name = "trace"}, .inputs = writer.variables()};
    for (const auto& result : results)
        graph.results.push_back(writer.valueOf(result));
    graph.lines = writer.lines();
    graph.model.graph = std::move(writer).finish();
    graph.lines.resize(graph.model.graph.values.size());
    for (const auto& layer : graph.model.graph.layers)
        graph.model.vocabularies[layer.vocabulary] = layer.version;
    return graph;
}

Model onnxOfTrace(
    const std::map<std::string, Traced>& outputs, const std::optional<std::map<std::string, Traced>>& inputs)
{
    TraceWriter writer(inputs ? TraceWriter::Purpose::Store : TraceWriter::Purpose::Export);
    for (const auto& [name, input] : inputs.value_or(std::map<std::string, Traced>()))
        writer.addInput(input.source, name, input.tensor.type());
    std::vector<TraceSource> results;
    for (const auto& [name, output] : outputs) {
        if (inputs && inputs->contains(name))
            fail("{} names both an input and an output", name);
        writer.reserve(name);
        results.push_back(output.source);
    }
    if (inputs)
        expectWholeTrace(results, *inputs);
    writer.write(results);
    for (const auto& [name, output] : outputs)
        writer.addOutput(output.source, name, output.tensor.type());

    Model model{
        .name = "trace", .format = &onnxFormat(), .producer = "Tensorscope", .graph = std::move(writer).finish()};
    for (const auto id : model.graph.inputs) {
        if (const auto& input = model.graph.value(id); input.consumers.empty())
            fail("no output depends on the input {}", input.name);
    }
    if (std::ranges::count(model.graph.layers, "aten", &Layer::vocabulary) > 0)
        return inOnnxLayers(std::move(model));
    bringToOneOpset(model);
    return model;
}

bool haveSameStructure(const Graph& a, const Graph& b)
{
    const auto ofLayer = [](const Layer& layer) {
        return std::tie(
            layer.name, layer.op, layer.inputs, layer.outputs, layer.captures, layer.scope, layer.isConstant);
    };
    return a.inputs == b.inputs && a.outputs == b.outputs
        && std::ranges::equal(a.values, b.values, {}, &Value::name, &Value::name)
        && std::ranges::equal(a.layers, b.layers, {}, ofLayer, ofLayer);
}

} // namespace tensorscope
