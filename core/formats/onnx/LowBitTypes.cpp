#include "core/formats/onnx/LowBitTypes.h"

#include "core/graph/LowBits.h"
#include "core/graph/OnnxTypes.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

/// By name, those of the graphs around one.
using OuterTypes = std::map<std::string, const LowBitType*>;

/// The input whose type a layer goes by.
constexpr std::pair<std::string_view, std::size_t> typedByInput[]{
    {"BitCast", 0}, {"CastLike", 1}, {"GatherBlockQuantized", 0}, {"QuantizeLinear", 2}};
/// Their results have the type of their first input.
constexpr std::string_view keepingTypes[]{"Concat", "Expand", "Flatten", "Gather", "GatherElements", "GatherND",
    "Identity", "Pad", "Reshape", "Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"};

const LowBitType* typeOfInput(const Graph& graph, const Layer& layer, std::size_t slot)
{
    return slot < layer.inputs.size() && layer.inputs[slot] != noValue ? lowBitTypeOf(graph.value(layer.inputs[slot]))
                                                                       : nullptr;
}

const LowBitType* typeOfResult(const Graph& graph, const Layer& layer, std::size_t slot)
{
    if (layer.vocabulary != "onnx" || layer.op == "BitCast")
        return nullptr;
    if (std::ranges::count(keepingTypes, layer.op) > 0)
        return typeOfInput(graph, layer, 0);
    if (const auto branch = layer.body("then_branch"); branch && slot < branch->outputs.size())
        return branch->outputs[slot] == noValue ? nullptr : lowBitTypeOf(branch->value(branch->outputs[slot]));
    const auto number = attributeIn<std::int64_t>(layer.attributes, layer.op == "Cast" ? "to" : "output_dtype");
    const auto* stated = lowBitTypeNamed(elementTypeName(number.value_or(0)));
    return stated != nullptr ? stated : lowBitTypeOf(layer);
}

void giveType(Value& value, const LowBitType* type)
{
    if (type != nullptr) {
        value.dtype = type->holder;
        value.foreignType = type->name;
    }
}

void carryTypes(Graph& graph, const OuterTypes& outer)
{
    for (auto& value : graph.values) {
        if (const auto found = outer.find(value.name); found != outer.end())
            giveType(value, found->second);
    }
    for (auto& layer : graph.layers) {
        OuterTypes captured;
        for (const auto id : layer.captures)
            captured[graph.value(id).name] = lowBitTypeOf(graph.value(id));
        for (const auto& name : layer.bodyNames()) {
            auto body = *layer.body(name);
            carryTypes(body, captured);
            layer.attributes[name] = std::make_shared<const Graph>(std::move(body));
        }
        for (const auto& [op, slot] : typedByInput) {
            if (const auto* type = op == layer.op ? typeOfInput(graph, layer, slot) : nullptr)
                layer.attributes[lowBitAttribute] = std::string(type->name);
        }
        for (std::size_t slot = 0; slot < layer.outputs.size(); ++slot) {
            if (layer.outputs[slot] != noValue)
                giveType(graph.values[layer.outputs[slot]], typeOfResult(graph, layer, slot));
        }
    }
}

} // namespace

void carryLowBitTypes(Graph& graph)
{
    carryTypes(graph, {});
}

} // namespace tensorscope::onnx
