#include "core/formats/Weights.h"

#include "core/formats/Format.h"
#include "core/formats/Text.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/graph/Edits.h"
#include "core/graph/GraphBuilder.h"
#include "core/graph/Hoisting.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace tensorscope {
namespace {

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

/// A name without the modules that PyTorch and its trainers wrap others in.
std::string withoutWrappers(std::string_view name)
{
    constexpr std::string_view wrappers[]{"module.", "_module.", "_orig_mod.", "_original_module.", "_forward_module.",
        "_fsdp_wrapped_module.", "_checkpoint_wrapped_module."};
    std::string plain;
    while (!name.empty()) {
        const auto part = name.substr(0, std::min(name.find('.'), name.size() - 1) + 1);
        plain += std::ranges::count(wrappers, part) > 0 ? "" : part;
        name.remove_prefix(part.size());
    }
    return plain;
}

/// By the model's value, the set's of the same name, when each side's names are read without its prefix. Wrappers are
/// overlooked where that leaves no doubt.
std::map<ValueId, ValueId> pairByName(
    const ValuesByName& mine, const std::string& myPrefix, const ValuesByName& theirs, const std::string& theirPrefix)
{
    std::map<ValueId, ValueId> pairs;
    std::unordered_map<std::string, std::array<std::vector<ValueId>, 2>> leftOver;
    for (const auto& [name, id] : theirs) {
        if (!name.starts_with(theirPrefix))
            continue;
        const auto rest = name.substr(theirPrefix.size());
        if (const auto found = mine.find(myPrefix + std::string(rest)); found != mine.end())
            pairs[found->second] = id;
        else
            leftOver[withoutWrappers(rest)][1].push_back(id);
    }
    for (const auto& [name, id] : mine) {
        if (name.starts_with(myPrefix) && !pairs.contains(id))
            leftOver[withoutWrappers(name.substr(myPrefix.size()))][0].push_back(id);
    }
    for (const auto& [name, sides] : leftOver) {
        if (sides[0].size() == 1 && sides[1].size() == 1)
            pairs[sides[0][0]] = sides[1][0];
    }
    return pairs;
}

/// Such a pair is most likely one weight under two names, and the model would run on half of its new weights.
void expectNoneLeftAlike(
    const Model& model, const std::vector<ValueId>& missing, const Model& set, const std::vector<ValueId>& unused)
{
    std::map<Shape, const Value*> spare;
    for (const auto id : unused) {
        const auto& value = set.graph.value(id);
        if (isFloating(value.constant->dtype) && !mentions(value.name, {"optimizer", "exp_avg", "momentum_buffer"}))
            spare.try_emplace(value.constant->shape, &value);
    }
    for (const auto id : missing) {
        const auto& value = model.graph.value(id);
        const auto& shape = value.constant->shape;
        auto found = spare.find(shape);
        // Exporters store a linear layer's weight transposed, under a name of their own.
        if (found == spare.end() && shape.size() == 2)
            found = spare.find({shape[1], shape[0]});
        if (found != spare.end()) {
            fail("{}: it lacks the model's {} ({}), but has {} ({}) to spare; nothing was loaded, as they may be one "
                 "weight under two names; rename it, or leave it out of the file",
                set.name, value.name, shapeText(shape), found->second->name, shapeText(found->first));
        }
    }
}

} // namespace

std::vector<Value> asValues(std::span<const NamedArray> arrays)
{
    std::vector<Value> values;
    for (const auto& [name, data] : arrays)
        onnx::setConstant(values.emplace_back(Value{.name = name}), constantOf(data));
    return values;
}

Model modelOfWeights(std::vector<Value> weights, std::string name, const Format& format)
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
    return {.name = std::move(name), .format = &format, .graph = std::move(builder).finish()};
}

bool holdsOnlyWeights(const Model& model)
{
    return model.format != nullptr && model.format->holds == Format::Holds::Weights;
}

std::vector<NamedArray> weightsOf(const Model& model)
{
    const auto whole = withHoistedWeights(model);
    std::vector<NamedArray> arrays;
    for (const auto id : storedWeights(whole))
        arrays.push_back({whole.graph.value(id).name, whole.graph.value(id).constant->load()});
    return arrays;
}

std::vector<NamedArray> changedWeights(const Model& originalModel, const Model& editedModel)
{
    const auto original = withHoistedWeights(originalModel);
    const auto edited = withHoistedWeights(editedModel);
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
    return fmt::format("{} {} loaded{}{}", loaded.size(), loaded.size() == 1 ? "weight was" : "weights were",
        missing.empty() ? "" : "; the file lacks " + firstFew(missing),
        unused.empty() ? "" : "; the model has no " + firstFew(unused));
}

LoadedWeights loadWeights(const Model& givenModel, const Model& givenSet)
{
    const auto model = withHoistedWeights(givenModel);
    const auto set = withHoistedWeights(givenSet);
    const auto mine = constantsByName(model.graph);
    const auto theirs = constantsByName(set.graph);
    const auto myWeights = storedWeights(model);
    const auto theirWeights = storedWeights(set);
    if (myWeights.empty() || theirWeights.empty())
        fail("{}: it has no weights", myWeights.empty() ? model.name : set.name);
    const auto& myFirst = model.graph.value(myWeights.front()).name;
    const auto& theirFirst = set.graph.value(theirWeights.front()).name;

    auto pairs = pairByName(mine, "", theirs, "");
    // Only where no name fits as it is: the prefix of an average or a teacher has as many that fit.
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
    auto missing = myWeights;
    std::erase_if(
        missing, [&](ValueId id) { return pairs.contains(id) || model.graph.value(id).constant->shape.empty(); });
    auto unused = theirWeights;
    // PyTorch's count of batches is in no graph.
    std::erase_if(
        unused, [&](ValueId id) { return used[id] || set.graph.value(id).name.ends_with("num_batches_tracked"); });
    expectNoneLeftAlike(model, missing, set, unused);
    for (const auto id : missing)
        result.missing.push_back(model.graph.value(id).name);
    for (const auto id : unused)
        result.unused.push_back(set.graph.value(id).name);
    return result;
}

} // namespace tensorscope
