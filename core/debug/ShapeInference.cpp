#include "core/debug/ShapeInference.h"

#include "core/debug/FrugalHost.h"
#include "core/debug/Stopwatch.h"
#include "core/graph/Edits.h"
#include "core/tensor/MetaBackend.h"

#include <set>

namespace tensorscope {
namespace {

/// Dozens of times what 50,000 layers take.
constexpr double longestInferenceMilliseconds = 20'000;

/// The weights in a layer's subgraphs. It also notes the operators in them that Tensorscope lacks.
std::int64_t parametersInBodies(const Layer& layer, const Registry& registry, std::set<std::string>& unsupported)
{
    std::int64_t parameters = 0;
    for (const auto& name : layer.bodyNames()) {
        const auto& body = *layer.body(name);
        for (ValueId id = 0; id < std::ssize(body.values); ++id)
            parameters += isParameter(body, id) ? elementCount(body.value(id).constant->shape) : 0;
        for (const auto& inner : body.layers) {
            if (!inner.isConstant && registry.find(inner) == nullptr)
                unsupported.insert(operatorName(inner));
            parameters += parametersInBodies(inner, registry, unsupported);
        }
    }
    return parameters;
}

} // namespace

bool isParameter(const Graph& graph, ValueId value)
{
    const auto& constant = graph.value(value).constant;
    // One-byte integers are quantised weights.
    return constant && !constant->shape.empty() && !belongsToEdit(graph.value(value))
        && (isFloating(constant->dtype) || constant->dtype == DType::Int8 || constant->dtype == DType::UInt8);
}

ShapeInference inferShapes(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes)
{
    const auto& graph = model->graph;
    const auto program = std::make_shared<Program>(model, registry, makeMetaBackend(makeFrugalHost(host)));
    Feeds feeds;
    for (const auto& [id, shape] : shapes)
        feeds[id] = placeholder({graph.value(id).dtype.value_or(DType::Float32), shape}, program->backend());
    Run run(program, feeds);
    const Stopwatch stopwatch;
    const auto isLate = [&] { return stopwatch.milliseconds() > longestInferenceMilliseconds; };
    run.cancelWhen(isLate);
    run.advance([&](LayerId /*next*/) { return isLate(); });

    ShapeInference result{.record = run.record()};
    std::erase_if(
        result.record.failures, [](const Failure& failure) { return failure.kind == Failure::Kind::NeedsValues; });
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& value = graph.value(id);
        if (value.constant && !result.record.values[id].type)
            result.record.values.edit(id).type = {value.constant->dtype, value.constant->shape};
        const bool isAlias = value.producer != noLayer && !graph.layer(value.producer).reads().empty();
        if (isParameter(graph, id) && !isAlias)
            result.parameters += elementCount(value.constant->shape);
    }
    std::set<std::string> unsupported;
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        auto& parameters = result.layerParameters.emplace_back();
        result.lacksOperator.push_back(!layer.isConstant && program->operatorOf(id) == nullptr);
        if (layer.isConstant)
            continue;
        parameters = parametersInBodies(layer, *registry, unsupported);
        result.parameters += parameters;
        for (const auto input : layer.reads())
            parameters += isParameter(graph, input) ? elementCount(graph.value(input).constant->shape) : 0;
        result.flops += result.record.layers[id].flops;
        if (result.lacksOperator.back())
            unsupported.insert(operatorName(layer));
    }
    result.unsupported.assign(unsupported.begin(), unsupported.end());
    return result;
}

} // namespace tensorscope
