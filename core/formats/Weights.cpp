#include "core/formats/Weights.h"

#include "core/formats/onnx/TensorReader.h"
#include "core/graph/Edits.h"
#include "core/graph/GraphBuilder.h"
#include "core/tensor/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

namespace tensorscope {
namespace {

constexpr auto onlyWeightsKey = "tensorscope.only_weights";

using ValuesByName = std::unordered_map<std::string_view, ValueId>;

ValuesByName constantsByName(const Graph& graph)
{
    ValuesByName ids;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (graph.value(id).constant)
            ids[graph.value(id).name] = id;
    }
    return ids;
}

/// The floating constants, but for the literals in Constant layers of a model that stores its weights apart.
std::vector<ValueId> storedWeights(const Model& model)
{
    const auto& graph = model.graph;
    std::vector<ValueId> apart;
    std::vector<ValueId> literals;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& value = graph.value(id);
        if (!value.constant || (!isFloating(value.constant->dtype) && !holdsOnlyWeights(model)))
            continue;
        const auto* layer = value.producer == noLayer ? nullptr : &graph.layer(value.producer);
        if (layer == nullptr || (layer->vocabulary == "onnx" && !layer->reads().empty()))
            apart.push_back(id);
        else if (layer->reads().empty() && !value.constant->shape.empty())
            literals.push_back(id);
    }
    return apart.empty() ? literals : apart;
}

/// The dotted prefixes of a name, from the empty one on.
std::vector<std::string> prefixesOf(const std::string& name)
{
    std::vector<std::string> prefixes{""};
    for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1))
        prefixes.push_back(name.substr(0, dot + 1));
    return prefixes;
}

/// By the model's value, the set's of the same name, when each side's names are read without its prefix.
std::map<ValueId, ValueId> pairByName(
    const ValuesByName& mine, const std::string& myPrefix, const ValuesByName& theirs, const std::string& theirPrefix)
{
    std::map<ValueId, ValueId> pairs;
    for (const auto& [name, id] : theirs) {
        if (!name.starts_with(theirPrefix))
            continue;
        if (const auto found = mine.find(myPrefix + std::string(name.substr(theirPrefix.size()))); found != mine.end())
            pairs[found->second] = id;
    }
    return pairs;
}

} // namespace

std::vector<Value> asValues(std::span<const NamedArray> arrays)
{
    std::vector<Value> values;
    for (const auto& [name, data] : arrays)
        onnx::setConstant(values.emplace_back(Value{.name = name}), constantOf(data));
    return values;
}

Model modelOfWeights(std::vector<Value> weights, std::string name, std::string format)
{
    if (weights.empty())
        fail("{}: it holds no tensors", name);
    GraphBuilder builder;
    for (auto& weight : weights) {
        if (weight.name.empty())
            weight.name = "tensor";
        Layer layer{.name = weight.name, .vocabulary = "onnx", .op = "Identity", .version = 1};
        std::ranges::replace(layer.name, '.', '/');
        for (std::size_t start = 0, end = 0; (end = layer.name.find('/', start)) != std::string::npos;
            start = end + 1) {
            if (end > start)
                layer.scope.push_back(layer.name.substr(start, end - start));
        }
        layer.inputs = {builder.valueNamed(weight.name)};
        layer.outputs = {builder.valueNamed(weight.name + " (values)")};
        builder.value(layer.inputs[0]) = std::move(weight);
        builder.addLayer(std::move(layer));
    }
    return {.name = std::move(name),
        .format = std::move(format),
        .metadata = {{onlyWeightsKey, "1"}},
        .graph = std::move(builder).finish()};
}

bool holdsOnlyWeights(const Model& model)
{
    return model.metadata.contains(onlyWeightsKey);
}

std::vector<NamedArray> weightsOf(const Model& model)
{
    std::vector<NamedArray> arrays;
    for (const auto id : storedWeights(model))
        arrays.push_back({model.graph.value(id).name, model.graph.value(id).constant->load()});
    return arrays;
}

std::vector<NamedArray> changedWeights(const Model& original, const Model& edited)
{
    const auto before = constantsByName(original.graph);
    std::vector<NamedArray> changed;
    for (const auto& value : edited.graph.values) {
        if (!value.constant || (value.producer != noLayer && !edited.graph.layer(value.producer).reads().empty()))
            continue;
        auto data = value.constant->load();
        const auto found = before.find(value.name);
        if (found == before.end() || original.graph.value(found->second).constant->load() != data)
            changed.push_back({value.name, std::move(data)});
    }
    return changed;
}

std::string LoadedWeights::summary() const
{
    const auto some = [](const std::vector<std::string>& names) {
        constexpr std::size_t mostNamed = 3;
        const auto first = std::span(names).first(std::min(names.size(), mostNamed));
        return fmt::format("{}{}", fmt::join(first, ", "),
            first.size() < names.size() ? fmt::format(" and {} more", names.size() - first.size()) : "");
    };
    return fmt::format("{} {} loaded{}{}", loaded.size(), loaded.size() == 1 ? "weight was" : "weights were",
        missing.empty() ? "" : "; the file lacks " + some(missing),
        unused.empty() ? "" : "; the model has no " + some(unused));
}

LoadedWeights loadWeights(const Model& model, const Model& set)
{
    const auto mine = constantsByName(model.graph);
    const auto theirs = constantsByName(set.graph);
    const auto myWeights = storedWeights(model);
    const auto theirWeights = storedWeights(set);
    if (myWeights.empty() || theirWeights.empty())
        fail("{}: it has no weights", myWeights.empty() ? model.name : set.name);
    const auto& myFirst = model.graph.value(myWeights.front()).name;
    const auto& theirFirst = set.graph.value(theirWeights.front()).name;

    auto pairs = pairByName(mine, "", theirs, "");
    const auto consider = [&, exact = !pairs.empty()](const std::string& myPrefix, const std::string& theirPrefix) {
        if (auto other = pairByName(mine, myPrefix, theirs, theirPrefix); !exact && other.size() > pairs.size())
            pairs = std::move(other);
    };
    for (const auto& prefix : prefixesOf(theirFirst))
        consider("", prefix);
    for (const auto& prefix : prefixesOf(myFirst))
        consider(prefix, "");
    if (pairs.empty()) {
        fail("{}: none of its names is in {}; it has names such as {}, and the model such as {}", set.name, model.name,
            theirFirst, myFirst);
    }

    LoadedWeights result{.model = model};
    std::map<ValueId, Constant> constants;
    std::vector<bool> used(set.graph.values.size());
    for (const auto& [to, from] : pairs) {
        const auto& old = *model.graph.value(to).constant;
        const auto& given = *set.graph.value(from).constant;
        if (given.shape != old.shape) {
            fail("{}: its {} is {}, but the model's is {}", set.name, set.graph.value(from).name,
                shapeText(given.shape), shapeText(old.shape));
        }
        constants[to] = constantOf(given.load().converted(old.dtype));
        result.loaded.push_back(model.graph.value(to).name);
        used[from] = true;
    }
    replaceConstants(result.model.graph, constants);
    for (const auto id : myWeights) {
        if (!pairs.contains(id) && !model.graph.value(id).constant->shape.empty())
            result.missing.push_back(model.graph.value(id).name);
    }
    for (const auto id : theirWeights) {
        // PyTorch's count of batches is in no graph.
        if (const auto& name = set.graph.value(id).name; !used[id] && !name.ends_with("num_batches_tracked"))
            result.unused.push_back(name);
    }
    return result;
}

} // namespace tensorscope
