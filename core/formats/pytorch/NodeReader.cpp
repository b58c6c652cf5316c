#include "core/formats/pytorch/NodeReader.h"

#include "core/formats/pytorch/NodeArguments.h"
#include "core/graph/Edits.h"
#include "core/tensor/Error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope::pytorch {
namespace {

constexpr int deepestSubgraph = 64;

const Json& metaOf(const NodeReader::Frame& frame, const std::string& name)
{
    return memberOf(memberOf(frame.graph, "tensor_values"), name);
}

/// The first argument, if it is a tensor.
const std::string* selfOf(const Json& node)
{
    const auto& inputs = node.at("inputs");
    return inputs.empty() || !inputs[0].at("arg").contains("as_tensor") ? nullptr : nameIn(inputs[0].at("arg"));
}

/// How a layer's results are related to `self`, if they share its memory in PyTorch.
std::optional<Aliases::Relation> sharingOf(const Layer& layer, const Json& self, const Json& result)
{
    using enum Aliases::Relation;
    const auto& op = layer.op;
    const auto word = [&](const char* name) { return attributeIn<std::string>(layer.attributes, name); };
    if (op == "alias" || op == "detach" || op == "lift_fresh")
        return Same;
    if (op == "view" || op == "view_as" || op == "squeeze" || op == "unsqueeze" || op == "unflatten")
        return Reshape;
    if (alwaysViews(op))
        return Other;
    if (viewsIfPossible(op))
        return canBeViewedAs(self, result) ? std::optional(Reshape) : std::nullopt;
    const bool isIdle = op.ends_with("dropout") && op != "native_dropout"
        && (word("train") == "False" || attributeIn<double>(layer.attributes, "p") == 0);
    const bool staysAsItIs = (op == "contiguous" || op == "to" || op == "type_as") && word("copy") != "True"
        && areLaidOutAlike(self, result);
    return isIdle || staysAsItIs ? std::optional(Same) : std::nullopt;
}

/// Inside autocast a graph has no casts, but it has the types of the results.
void applyAutocast(Layer& layer, GraphBuilder& builder)
{
    const auto wanted = layer.outputs.empty() ? std::nullopt : builder.value(layer.outputs.front()).dtype;
    const auto differs = [&](ValueId id) {
        const auto& value = builder.value(id);
        return value.dtype && isFloating(*value.dtype) && value.dtype != wanted && value.shape && !value.shape->empty();
    };
    // A normalisation takes weights in float32 beside an input that is not.
    if (layer.op != "broadcast_tensors" && wanted && isFloating(*wanted) && std::ranges::any_of(layer.reads(), differs)
        && layer.bodyNames().empty() && (wanted == DType::Float32 || !layer.op.ends_with("_norm")))
        layer.attributes["autocast"] = std::string(nameOf(*wanted));
}

/// Whether a layer only counts or measures, so that it is nothing to look at once nothing reads it.
bool isBookkeeping(const Layer& layer, GraphBuilder& builder)
{
    return !layer.op.starts_with("_assert") && std::ranges::all_of(layer.writes(), [&](ValueId id) {
        const auto& value = builder.value(id);
        return layer.op == "overwrite"
            || (value.dtype && !isFloating(*value.dtype) && value.shape && value.shape->empty());
    });
}

/// PyTorch asserts things of where a tensor lies in its memory, which say nothing of ours.
void dropAssertionsOnMemory(std::vector<Layer>& layers)
{
    std::set<ValueId> ofMemory;
    std::erase_if(layers, [&](const Layer& layer) {
        const bool follows = layer.op == "sym_storage_offset" || layer.op == "sym_stride"
            || std::ranges::any_of(layer.reads(), [&](ValueId id) { return ofMemory.contains(id); });
        if (follows)
            std::ranges::copy(layer.writes(), std::inserter(ofMemory, ofMemory.end()));
        return follows && layer.op.starts_with("_assert");
    });
}

} // namespace

NodeReader::NodeReader(Origins& origins, int version)
    : m_origins(origins), m_version(version), m_aliases([this](Layer layer, std::size_t output, ValueId like) {
          const auto pattern = m_builder.value(like);
          std::ranges::fill(layer.outputs, noValue);
          const auto id = layer.outputs[output] = newValue(pattern.name);
          std::tie(m_builder.value(id).dtype, m_builder.value(id).shape) = std::tie(pattern.dtype, pattern.shape);
          addLayer(layer);
          return id;
      })
{
}

ValueId NodeReader::newValue(const std::string& name)
{
    auto unique = name.empty() ? "tensor" : name;
    while (!m_valueNames.insert(unique).second)
        unique = fmt::format("{}#{}", name, ++m_uses['#' + name] + 1);
    return m_builder.valueNamed(unique);
}

Aliases::Id NodeReader::addValue(Value value, bool isLiteral)
{
    const auto id = newValue(value.name);
    value.name = m_builder.value(id).name;
    if (isLiteral && value.constant)
        m_layers.push_back({value.name, "onnx", "Constant", 1, {}, {id}, {}, {}, {}, true});
    m_builder.value(id) = std::move(value);
    m_sources.insert(id);
    return m_aliases.addOwner(id);
}

ValueId NodeReader::declared(const Frame& frame, const Json& argument)
{
    const auto id = newValue(*nameIn(argument));
    declareAs(m_builder.value(id), argument, metaOf(frame, *nameIn(argument)));
    return id;
}

ValueId NodeReader::addInput(Frame& frame, const Json& argument)
{
    if (nameIn(argument) == nullptr)
        throw Unsupported("one of its graphs takes something that is neither a tensor nor a size");
    const auto id = declared(frame, argument);
    frame.tensors[*nameIn(argument)] = m_aliases.addOwner(id);
    m_builder.addInput(id);
    m_sources.insert(id);
    return id;
}

Aliases::Id NodeReader::tensorNamed(Frame& frame, const std::string& name)
{
    if (const auto found = frame.tensors.find(name); found != frame.tensors.end())
        return found->second;
    // A run reports a tensor that nothing gives, so that the graph can still be drawn.
    return frame.tensors[name] = frame.waiting.contains(name) ? frame.waiting.at(name)() : addValue({.name = name});
}

void NodeReader::addLayer(Layer& layer)
{
    if (layer.scope.size() > maximumScopeDepth)
        layer.scope.resize(maximumScopeDepth);
    layer.name = fmt::format("/{}{}{}", fmt::join(layer.scope, "/"), layer.scope.empty() ? "" : "/", layer.op);
    if (const auto earlier = m_uses[layer.name]++; earlier > 0)
        layer.name += fmt::format("_{}", earlier);
    m_layers.push_back(layer);
}

void NodeReader::readNodes(Frame& frame)
{
    if (frame.depth > deepestSubgraph)
        fail("its subgraphs lie more than {} deep in each other, which is the limit", deepestSubgraph);
    for (const auto& node : frame.graph.at("nodes"))
        readNode(frame, node);
}

void NodeReader::readNode(Frame& frame, const Json& node)
{
    const auto target = Target::named(node.at("target").get_ref<const std::string&>());
    if (target.op == "wrap_with_set_grad_enabled" || target.op == "wrap_with_autocast")
        return readRegion(frame, node, target.op != "wrap_with_autocast");
    if (target.op == "_assert_tensor_metadata" || target.op.starts_with("sym_constrain_range"))
        return;
    Layer layer{.vocabulary = target.vocabulary, .op = target.op, .version = m_version};
    const auto& metadata = node.at("metadata");
    if (m_origins.describe(layer, metadata) || metadata.contains("custom_function"))
        layer.attributes["custom_function"] = "True";
    else if (frame.isWithoutGradient || metadata.contains("no_grad"))
        layer.attributes["no_grad"] = "True";
    readArguments(frame, node, target, layer);
    bindResults(frame, node, target, layer);
}

void NodeReader::readRegion(Frame& frame, const Json& node, bool setsGradient)
{
    const auto& inputs = node.at("inputs");
    std::size_t position = setsGradient ? 1 : 4;
    Frame inner{inputs.at(position++).at("arg").at("as_graph").at("graph"), {}, {}, frame.isWithoutGradient,
        frame.autocasts, frame.depth + 1};
    const bool isEnabled = inputs.at(setsGradient ? 0 : 2).at("arg").at("as_bool").get<bool>();
    (setsGradient ? inner.isWithoutGradient : inner.autocasts) = isEnabled != setsGradient;
    for (const auto& input : inner.graph.at("inputs")) {
        const auto* given = nameIn(inputs.at(position++).at("arg"));
        if (given != nullptr && nameIn(input) != nullptr)
            inner.waiting[*nameIn(input)] = [this, &frame, given] { return tensorNamed(frame, *given); };
    }
    readNodes(inner);
    const auto results = resultsOf(node);
    const auto& outputs = inner.graph.at("outputs");
    for (std::size_t i = 0; i < std::min(results.size(), outputs.size()); ++i) {
        if (nameIn(results[i]) != nullptr && nameIn(outputs[i]) != nullptr)
            frame.tensors[*nameIn(results[i])] = tensorNamed(inner, *nameIn(outputs[i]));
    }
}

void NodeReader::readArguments(Frame& frame, const Json& node, const Target& target, Layer& layer)
{
    // Tensors keep the places that they have in the schema, and computed numbers come after them.
    using Slots = std::vector<std::pair<std::string, ValueId>>;
    Slots slots;
    Slots numbers;
    const auto valueOf = [&](const Json& argument) {
        const auto* name = nameIn(argument);
        return name != nullptr ? m_aliases.read(tensorNamed(frame, *name)) : noValue;
    };
    for (std::size_t position = 0; const auto& input : node.at("inputs")) {
        const auto parameter = target.parameterFor(input.value("name", ""), position++);
        const auto& argument = input.at("arg");
        if (parameter.empty())
            continue;
        if (argument.contains("as_graph")) {
            layer.attributes[parameter] = bodyOf(frame, argument.at("as_graph").at("graph"));
            continue;
        }
        const bool isOperand = parameter == "self" || parameter == "other";
        const auto attribute = attributeOf(argument);
        if (attribute)
            layer.attributes[parameter] = *attribute;
        for (const auto& element : elementsOf(argument)) {
            if (const auto value = valueOf(element); !attribute || isOperand)
                slots.emplace_back(parameter, value);
            else if (value != noValue)
                numbers.emplace_back(parameter, value);
        }
    }
    while (!slots.empty() && slots.back().second == noValue)
        slots.pop_back();
    slots.insert(slots.end(), numbers.begin(), numbers.end());
    for (auto& [parameter, value] : slots) {
        layer.parameters.push_back(std::move(parameter));
        layer.inputs.push_back(value);
    }
}

std::shared_ptr<const Graph> NodeReader::bodyOf(const Frame& frame, const Json& graph)
{
    NodeReader reader(m_origins, m_version);
    Frame inner{graph, {}, {}, false, frame.autocasts, frame.depth + 1};
    for (const auto& input : graph.at("inputs"))
        reader.addInput(inner, input);
    reader.readNodes(inner);
    if (!reader.overwritten().empty())
        throw Unsupported("a branch or a loop in it writes in place to a tensor from outside");
    for (const auto& output : graph.at("outputs")) {
        if (reader.addOutput(inner, output) == noValue)
            throw Unsupported("a branch or a loop in it gives something that is neither a tensor nor a size");
    }
    return std::make_shared<const Graph>(reader.finish());
}

void NodeReader::bindResults(Frame& frame, const Json& node, const Target& target, Layer& layer)
{
    const auto results = resultsOf(node);
    for (const auto& result : results)
        layer.outputs.push_back(nameIn(result) != nullptr ? declared(frame, result) : noValue);
    if (layer.writes().empty())
        layer.outputs = {newValue(layer.op)};
    const auto first = m_builder.value(layer.writes().front());
    const auto* self = selfOf(node);
    const bool makesNumber = !results.empty() && !results.front().contains("as_tensor") && first.dtype != DType::Bool;
    if (first.dtype && (target.isOfNumbers ? makesNumber : makesTensorOfNumbers(layer.op)))
        layer.attributes.try_emplace("dtype", std::string(nameOf(*first.dtype)));
    if (layer.op == "as_strided" && self != nullptr)
        noteMemoryOrder(layer, metaOf(frame, *self));
    if (layer.op == "batch_norm")
        layer.attributes.try_emplace("training", "False");
    if (frame.autocasts && !target.isInPlace && layer.outputs.front() != noValue)
        applyAutocast(layer, m_builder);
    const bool writes =
        target.isInPlace && self != nullptr && !alwaysViews(layer.op) && layer.outputs.front() != noValue;
    if (writes)
        layer.attributes["in_place"] = "True";
    addLayer(layer);

    for (std::size_t i = 0; i < results.size(); ++i) {
        const auto* name = nameIn(results[i]);
        if (name == nullptr)
            continue;
        const auto sharing = self != nullptr && !target.copies && !writes && layer.vocabulary == "aten"
            ? sharingOf(layer, metaOf(frame, *self), metaOf(frame, *name))
            : std::nullopt;
        frame.tensors[*name] = writes && i == 0 ? tensorNamed(frame, *self)
            : sharing                           ? m_aliases.addView(tensorNamed(frame, *self), layer, i, *sharing)
                                                : m_aliases.addOwner(layer.outputs[i]);
        // As detach_() and squeeze_() do, it changes what the tensor is, and none of its values.
        if (target.isInPlace && sharing)
            frame.tensors[*self] = frame.tensors[*name];
    }
    if (!writes)
        return;
    const auto written = tensorNamed(frame, *self);
    m_aliases.write(
        written, layer, layer.attributes.contains("no_grad") && isFloating(first.dtype.value_or(DType::Bool)));
    if (m_sources.contains(m_aliases.originOf(written)))
        m_overwritten.insert(m_aliases.originOf(written));
}

ValueId NodeReader::addOutput(Frame& frame, const Json& argument)
{
    const auto* name = nameIn(argument);
    if (name == nullptr)
        return noValue;
    auto value = m_aliases.read(tensorNamed(frame, *name));
    // An output is a value of its own, which can bear its name.
    if (m_sources.contains(value) || m_outputNames.contains(value)) {
        Layer layer{"", "aten", "alias", m_version, {value}, {declared(frame, argument)}};
        layer.parameters = {"self"};
        addLayer(layer);
        value = layer.outputs.front();
    }
    m_outputNames[value] = *name;
    m_outputs.push_back(value);
    m_builder.addOutput(value);
    return value;
}

Graph NodeReader::finish()
{
    dropAssertionsOnMemory(m_layers);
    std::set<ValueId> read(m_outputs.begin(), m_outputs.end());
    std::vector<Layer*> kept;
    for (auto& layer : m_layers | std::views::reverse) {
        const bool isRead = std::ranges::any_of(layer.writes(), [&](ValueId id) { return read.contains(id); });
        if (!isRead && isBookkeeping(layer, m_builder))
            continue;
        // Further results that nothing reads, such as a pool's indices, are not worth computing. A split's are its
        // shape.
        for (auto& id : std::span(layer.outputs).subspan(alwaysViews(layer.op) ? layer.outputs.size() : 1))
            id = read.contains(id) ? id : noValue;
        std::ranges::copy(layer.reads(), std::inserter(read, read.end()));
        kept.push_back(&layer);
    }
    for (auto* layer : kept | std::views::reverse)
        m_builder.addLayer(std::move(*layer));
    auto graph = std::move(m_builder).finish();
    std::unordered_map<std::string, ValueId> holders;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id)
        holders[graph.value(id).name] = id;
    for (const auto id : m_outputs) {
        const auto holder = holders.try_emplace(m_outputNames.at(id), id).first;
        if (m_sources.contains(holder->second)
            || (holder->second != id && m_outputNames.contains(holder->second)
                && m_outputNames.at(holder->second) == holder->first))
            continue;
        const auto other = std::exchange(holder->second, id);
        graph.values[other].name = graph.values[id].name;
        holders[graph.values[other].name] = other;
        graph.values[id].name = m_outputNames.at(id);
    }
    return graph;
}

} // namespace tensorscope::pytorch
