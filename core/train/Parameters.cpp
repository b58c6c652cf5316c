#include "core/train/Parameters.h"

#include "core/backward/Plan.h"
#include "core/graph/Edits.h"
#include "core/graph/Hoisting.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace tensorscope {
namespace {

bool isStatistic(const Layer& layer, std::size_t slot)
{
    return std::ranges::count(traitsOf(layer).statistics, slot) > 0;
}

/// Whether an operand, or its use in a subgraph if the layer captures it, passes a test.
bool anyUse(const Graph& graph, const Layer& layer, std::size_t slot,
    const std::function<bool(const Layer&, std::size_t)>& test)
{
    if (test(layer, slot))
        return true;
    for (const auto& name : slot < layer.inputs.size() ? std::vector<std::string>() : layer.bodyNames()) {
        const auto& body = *layer.body(name);
        const auto id = body.findValue(graph.value(layer.operands()[slot]).name);
        for (const auto consumer : id == noValue ? std::vector<LayerId>() : body.value(id).consumers) {
            const auto operands = body.layer(consumer).operands();
            if (anyUse(body, body.layer(consumer), std::ranges::find(operands, id) - operands.begin(), test))
                return true;
        }
    }
    return false;
}

bool isMarkedFrozen(const Layer& layer, std::size_t /*slot*/)
{
    return attributeIn<std::int64_t>(layer.attributes, "trainable") == 0;
}

/// A frozen graph has its anchors and grids beside its weights, with nothing but their use to tell them apart.
bool isTensorFlowLiteral(const Value& value, const Layer& layer)
{
    const auto traits = traitsOf(layer);
    const bool isScaleOrShift = (traits.arithmetic == BinaryOp::Add || traits.arithmetic == BinaryOp::Multiply)
        && value.constant->shape.size() == 1;
    return layer.vocabulary == "tensorflow" && !isScaleOrShift && layer.bodyNames().empty() && !traits.takesWeights;
}

/// Whether an operand says how the layer works, as a bound or an exponent does.
bool isSetting(const Layer& layer, std::size_t slot)
{
    const auto traits = traitsOf(layer);
    return std::ranges::count(traits.hostInputs, slot) > 0 || (slot > 0 && traits.takesSettings);
}

/// Whether it looks like a bias or a scale that has never been trained.
bool isFresh(const Value& value)
{
    if (!isFloatingArray(value) || value.producer != noLayer || value.constant->shape.size() != 1
        || value.constant->shape[0] < 2)
        return false;
    const auto numbers = value.constant->load().toDoubles();
    return (numbers[0] == 0 || numbers[0] == 1) && std::ranges::count(numbers, numbers[0]) == std::ssize(numbers);
}

/// Its scope, without the numbers that tell the calls of one module apart: "norm" for "norm_1".
std::vector<std::string> moduleOf(const Layer& layer)
{
    auto scope = layer.scope;
    for (auto& part : scope) {
        if (const auto end = part.find_last_not_of("0123456789"); end != std::string::npos && part[end] == '_')
            part.resize(end);
    }
    return scope;
}

std::optional<std::set<std::string>> namesUnder(const Model& model, const char* key)
{
    const auto found = model.metadata.find(key);
    if (found == model.metadata.end())
        return {};
    std::set<std::string> names;
    std::istringstream lines(found->second);
    for (std::string name; std::getline(lines, name);)
        names.insert(name);
    return names;
}

/// The kind that torch.export gave each stored tensor, such as "PARAMETER" or "BUFFER", where its exporter noted them.
std::map<std::string, std::string> exportedKinds(const Model& model)
{
    const auto found = model.metadata.find("pkg.torch.export.ExportedProgram.graph_signature");
    std::istringstream lines(found == model.metadata.end() ? "" : found->second);
    std::map<std::string, std::string> kinds;
    for (std::string line; std::getline(lines, line);) {
        // p_fc_bias: PARAMETER target='fc.bias'
        constexpr std::string_view mark = " target='";
        const auto colon = line.find(": ");
        if (const auto end = line.find(mark); end != std::string::npos && colon < end) {
            const auto name = line.substr(end + mark.size());
            kinds[name.substr(0, name.find('\''))] = line.substr(colon + 2, end - colon - 2);
        }
    }
    return kinds;
}

bool takesWeights(const Layer& layer, std::size_t /*slot*/)
{
    return traitsOf(layer).takesWeights;
}

/// Whether an operand is a buffer that an exporter stores like a weight: the mean or the deviation that the model's
/// input is normalised by, or an attention mask.
bool looksLikeBuffer(const Graph& graph, const Layer& layer, std::size_t slot)
{
    constexpr double greatestMaskingValue = -1e4;
    if (layer.vocabulary != "onnx" || layer.inputs.size() != 2 || slot > 1 || layer.inputs[0] == noValue)
        return false;
    if (const auto& stored = *graph.value(layer.inputs[slot]).constant;
        traitsOf(layer).arithmetic == BinaryOp::Add && stored.shape.size() > 1)
        return std::ranges::any_of(
            stored.load().toDoubles(), [](double value) { return value <= greatestMaskingValue; });
    const auto normalises = [](const Layer& each) {
        const auto op = traitsOf(each).arithmetic;
        return op == BinaryOp::Subtract || op == BinaryOp::Divide;
    };
    auto data = layer.inputs[0];
    while (data != noValue && graph.value(data).producer != noLayer
        && normalises(graph.layer(graph.value(data).producer))
        && !graph.layer(graph.value(data).producer).inputs.empty())
        data = graph.layer(graph.value(data).producer).inputs[0];
    return slot == 1 && normalises(layer) && std::ranges::count(graph.inputs, data) > 0;
}

} // namespace

void untangleWeights(Model& model)
{
    auto& graph = model.graph;
    hoistWeights(graph);
    separateAliases(graph);
    std::map<ValueId, std::pair<const Layer*, std::size_t>> firstUses;
    for (auto& layer : graph.layers) {
        for (std::size_t slot = 0; !layer.isConstant && slot < layer.inputs.size(); ++slot) {
            auto& id = layer.inputs[slot];
            if (id == noValue || !isFloatingArray(graph.value(id)))
                continue;
            while (aliasedConstant(graph, id) != noValue)
                id = aliasedConstant(graph, id);
            const auto [first, firstSlot] = firstUses.try_emplace(id, &layer, slot).first->second;
            if (layer.vocabulary != "onnx" || model.metadata.contains(parametersKey))
                continue;
            const bool isElsewhere = first == &layer ? firstSlot != slot : moduleOf(*first) != moduleOf(layer);
            if (isStatistic(*first, firstSlot) != isStatistic(layer, slot) || (isElsewhere && isFresh(graph.value(id))))
                id = addValue(graph, fmt::format("{}/input_{}", layer.name, slot), graph.value(id).constant);
        }
    }
    relink(graph);
}

std::vector<Parameter> parametersOf(const Model& model)
{
    const auto& graph = model.graph;
    const auto stated = namesUnder(model, parametersKey);
    const auto frozen = namesUnder(model, frozenKey).value_or(std::set<std::string>());
    // Most exporters store weights apart and literals in Constant layers, but some have only the latter.
    const bool storesWeightsApart = std::ranges::any_of(
        graph.values, [](const Value& value) { return isFloatingArray(value) && value.producer == noLayer; });
    const auto kinds = exportedKinds(model);
    const auto isLearnt = [&](const Value& value, const Layer& layer, std::size_t slot) {
        if (stated)
            return stated->contains(value.name);
        if (isTensorFlowLiteral(value, layer) || belongsToEdit(value))
            return false;
        if (const auto kind = kinds.find(value.name); kind != kinds.end())
            return kind->second == "PARAMETER";
        // That exporter stores all that it could work out beforehand: transposed weights, but masks and scales too.
        if (!kinds.empty() && !anyUse(graph, layer, slot, takesWeights)
            && !value.name.starts_with(layer.name + "/input_"))
            return false;
        return isFloatingArray(value) && (value.producer == noLayer || !storesWeightsApart);
    };
    std::vector<Parameter> parameters;
    std::vector<bool> listed(graph.values.size());
    for (const auto& layer : graph.layers) {
        const auto operands = layer.operands();
        for (std::size_t slot = 0; !layer.isConstant && slot < operands.size(); ++slot) {
            const auto id = operands[slot];
            if (id == noValue || listed[id])
                continue;
            const auto& value = graph.value(id);
            const bool runs = value.constant && anyUse(graph, layer, slot, isStatistic);
            if (!value.constant || !isFloating(value.constant->dtype)
                || (!runs && (!isLearnt(value, layer, slot) || (!stated && anyUse(graph, layer, slot, isSetting)))))
                continue;
            listed[id] = true;
            parameters.push_back({id, value.name, fmt::format("{}", fmt::join(layer.scope, ".")), value.constant->shape,
                runs ? Parameter::Role::Statistic : Parameter::Role::Weight});
            const bool isGuessed = !stated && !kinds.contains(value.name);
            parameters.back().frozen = parameters.back().frozenByModel = !runs
                && (frozen.contains(value.name) || anyUse(graph, layer, slot, isMarkedFrozen)
                    || (isGuessed && looksLikeBuffer(graph, layer, slot)));
        }
    }
    return parameters;
}

} // namespace tensorscope
