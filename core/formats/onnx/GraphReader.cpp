#include "core/formats/onnx/GraphReader.h"

#include "core/formats/onnx/LowBitTypes.h"
#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Scopes.h"
#include "core/formats/onnx/Wire.h"
#include "core/graph/Containers.h"
#include "core/graph/Edits.h"
#include "core/graph/GraphBuilder.h"
#include "core/graph/LowBits.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <unordered_set>

namespace tensorscope::onnx {
namespace {

constexpr std::size_t mostExpandedBytes = std::size_t{128} << 20U;

void readTensorType(std::string_view tensor, Value& value)
{
    if (const auto element = integerOf(tensor, TensorTypeField::Element); element != 0)
        setElementType(value, element);
    for (const auto shape : textsOf(tensor, TensorTypeField::Shape)) {
        value.shape.emplace();
        for (const auto dimension : textsOf(shape, ShapeField::Dimension)) {
            value.shape->push_back({std::max<std::int64_t>(integerOf(dimension, DimensionField::Size, -1), -1),
                std::string(textOf(dimension, DimensionField::Name))});
        }
    }
}

void readType(std::string_view type, Value& value)
{
    const auto unwrap = [&](std::uint32_t field) {
        const bool wraps = !textsOf(type, field).empty();
        type = wraps ? textOf(textOf(type, field), HolderTypeField::Element) : type;
        return wraps;
    };
    const bool mayBeAbsent = unwrap(TypeField::Optional);
    const bool hasItems = unwrap(TypeField::Sequence);
    readTensorType(textOf(type, TypeField::Tensor), value);
    constexpr std::pair<std::uint32_t, const char*> others[]{{TypeField::Sequence, "sequence"}, {TypeField::Map, "map"},
        {TypeField::Sparse, "sparse tensor"}, {TypeField::Optional, "optional"}};
    for (const auto& [field, name] : others) {
        if (!textsOf(type, field).empty())
            value.foreignType = name;
    }
    if (!mayBeAbsent && !hasItems)
        return;
    const auto holder = !hasItems ? optionalType : mayBeAbsent ? optionalSequenceType : sequenceType;
    const bool holdsNumbers = value.dtype && value.foreignType.empty();
    value.foreignType = holdsNumbers
        ? std::string(holder)
        : fmt::format("{} of {}", holder, value.foreignType.empty() ? "anything" : value.foreignType);
    if (!holdsNumbers)
        value.dtype.reset();
    if (hasItems || !holdsNumbers)
        value.shape.reset();
}

/// Nothing for a node that does not say.
std::optional<std::vector<std::string>> scopeOf(std::string_view node, std::string_view name)
{
    std::optional<std::vector<std::string>> scope;
    for (const auto entry : textsOf(node, NodeField::Metadata)) {
        const auto key = textOf(entry, EntryField::Key);
        if (textOf(entry, EntryField::Value).find("_empty_nn_module_stack") != std::string_view::npos)
            return {};
        if (key == "pkg.torch.onnx.name_scopes")
            return scopeFromList(textOf(entry, EntryField::Value));
        if (key == "namespace")
            scope = scopeFromNamespace(textOf(entry, EntryField::Value));
    }
    return scope || name.find('/') == std::string_view::npos ? scope : scopeFromName(name);
}

/// The field that holds an attribute's value; 0 for a kind that no layer here can use.
std::uint32_t valueFieldOf(std::string_view attribute)
{
    // The kinds from FLOAT to STRINGS are numbered in the order of their fields.
    constexpr std::int64_t sparseKind = 11;
    const auto kind = integerOf(attribute, AttributeField::Type);
    if (kind == sparseKind)
        return AttributeField::Sparse;
    if (kind != 0)
        return kind > 0 && kind < AttributeField::Strings ? static_cast<std::uint32_t>(kind + 1) : 0;
    // The oldest files state no kind.
    for (Message message(attribute); message.next(); message.skip()) {
        if (message.tag() >= AttributeField::Float && message.tag() <= AttributeField::Strings)
            return message.tag();
    }
    return 0;
}

/// A tensor of a foreign type stands as that type's name.
Attribute attributeOf(Value tensor, Layer& layer)
{
    if (lowBitTypeOf(tensor) != nullptr)
        layer.attributes[lowBitAttribute] = tensor.foreignType;
    return tensor.constant ? Attribute(std::move(*tensor.constant)) : Attribute(std::move(tensor.foreignType));
}

std::optional<Constant> constantIn(const Attribute& attribute)
{
    Data data;
    if (const auto* constant = std::get_if<Constant>(&attribute))
        return *constant;
    if (const auto* integer = std::get_if<std::int64_t>(&attribute))
        data = Data::of(std::vector{*integer}, {});
    else if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&attribute))
        data = Data::of(*integers);
    else if (const auto* number = std::get_if<double>(&attribute))
        data = Data::scalar(*number, DType::Float32);
    else if (const auto* numbers = std::get_if<std::vector<double>>(&attribute))
        data = Data::of(*numbers).converted(DType::Float32);
    else
        return {};
    return constantOf(data);
}

/// What the readers of a model's graphs share.
struct Reading {
    const TensorReader& tensors;
    const Functions& functions;
    std::unordered_set<std::string> calls;
    int openCalls = 0;
    std::int64_t expanded = 0; ///< layers
    std::size_t expandedBytes = 0; ///< of the names and attributes that those copy
};

class GraphReader {
public:
    GraphReader(Reading& reading, const Frame& frame, int depth) : m_reading(reading), m_frame(&frame), m_depth(depth)
    {
        if (depth > maximumNesting)
            fail("its subgraphs lie more than {} deep in each other", maximumNesting);
    }

    GraphBuilder read(std::string_view graph) &&
    {
        m_builder = GraphBuilder(std::string(textOf(graph, GraphField::Name)));
        for (const auto tensor : textsOf(graph, GraphField::Initializer))
            addWeight(m_reading.tensors.read(tensor));
        for (const auto tensor : textsOf(graph, GraphField::Sparse))
            addWeight(m_reading.tensors.readSparse(tensor));
        for (const auto info : textsOf(graph, GraphField::ValueInfo))
            declare(info);
        for (const auto info : textsOf(graph, GraphField::Input)) {
            if (const auto id = declare(info); !m_weights.contains(id))
                m_builder.addInput(id);
        }
        for (const auto info : textsOf(graph, GraphField::Output))
            m_builder.addOutput(declare(info));
        for (const auto node : textsOf(graph, GraphField::Node))
            addLayer(node);
        return std::move(m_builder);
    }

private:
    ValueId valueNamed(std::string_view name)
    {
        const auto whole = m_frame->nameOf(name);
        countCopy(whole.size() + sizeof(ValueId));
        return m_builder.valueNamed(whole);
    }

    void addWeight(Value weight)
    {
        if (const auto id = valueNamed(weight.name); id != noValue) {
            weight.name = m_builder.value(id).name;
            m_builder.value(id) = std::move(weight);
            m_weights.insert(id);
        }
    }

    ValueId declare(std::string_view info)
    {
        const auto id = valueNamed(textOf(info, ValueField::Name));
        if (id != noValue && !m_weights.contains(id))
            readType(textOf(info, ValueField::Type), m_builder.value(id));
        return id;
    }

    std::vector<std::string> scopeAround(std::string_view node) const
    {
        auto scope = m_scope;
        std::ranges::copy(scopeOf(node, textOf(node, NodeField::Name)).value_or(std::vector<std::string>()),
            std::back_inserter(scope));
        return scope;
    }

    void expand(std::string_view node, std::string_view function)
    {
        const auto op = textOf(node, NodeField::Op);
        if (++m_depth > maximumNesting)
            fail("its function {} calls itself, or lies more than {} calls deep", op, maximumNesting);
        const auto given = textOf(node, NodeField::Name);
        auto name = m_frame->prefix + std::string(given.empty() ? op : given);
        while (!m_reading.calls.insert(name).second)
            name += fmt::format("_{}", m_reading.calls.size());
        countCopy(name.size());
        const Frame frame(*m_frame, node, function, name + '/');
        auto scope = scopeAround(node);
        scope.push_back(name.substr(name.rfind('/') + 1));

        const auto* caller = std::exchange(m_frame, &frame);
        std::swap(m_scope, scope);
        ++m_reading.openCalls;
        for (const auto inner : textsOf(function, FunctionField::Node))
            addLayer(inner);
        --m_reading.openCalls;
        for (const auto& [from, to] : frame.copies) {
            m_builder.addLayer({.vocabulary = "onnx",
                .op = "Identity",
                .version = 1,
                .inputs = {m_builder.valueNamed(from)},
                .outputs = {m_builder.valueNamed(to)},
                .scope = m_scope});
        }
        m_scope = std::move(scope);
        m_frame = caller;
        --m_depth;
    }

    void countCopy(std::size_t bytes)
    {
        m_reading.expandedBytes += m_reading.openCalls > 0 ? bytes : 0;
        if (m_reading.expandedBytes > mostExpandedBytes)
            fail("its functions expand to more than {} MiB of names and attributes", mostExpandedBytes >> 20U);
    }

    void addLayer(std::string_view node)
    {
        if (m_reading.openCalls > 0 && ++m_reading.expanded > mostExpandedLayers)
            fail("its functions expand to more than {} layers", mostExpandedLayers);
        if (const auto function = m_reading.functions.calledBy(node); !function.empty()) {
            expand(node, function);
            return;
        }
        const auto name = textOf(node, NodeField::Name);
        Layer layer{.name = name.empty() ? "" : m_frame->prefix + std::string(name),
            .vocabulary = vocabularyOf(textOf(node, NodeField::Domain)),
            .op = std::string(textOf(node, NodeField::Op))};
        countCopy(layer.name.size() + layer.vocabulary.size() + layer.op.size());
        const auto version = m_frame->versions.find(layer.vocabulary);
        layer.version = version == m_frame->versions.end() ? 1 : version->second;
        layer.scope = m_scope.empty() && !scopeOf(node, name) ? unknownScope() : scopeAround(node);
        for (const auto input : textsOf(node, NodeField::Input))
            layer.inputs.push_back(valueNamed(input));
        for (const auto output : textsOf(node, NodeField::Output))
            layer.outputs.push_back(valueNamed(output));
        for (const auto attribute : textsOf(node, NodeField::Attribute)) {
            if (auto value = readAttribute(m_frame->resolve(attribute), layer))
                layer.attributes.insert_or_assign(
                    std::string(textOf(attribute, AttributeField::Name)), std::move(*value));
        }
        if (auto constant = constantHandedOn(layer)) {
            setConstant(m_builder.value(layer.outputs[0]), std::move(*constant));
            layer.isConstant = true;
        }
        m_builder.addLayer(std::move(layer));
    }

    std::optional<Constant> constantHandedOn(const Layer& layer)
    {
        if (layer.vocabulary != "onnx" || layer.outputs.size() != 1 || layer.outputs[0] == noValue)
            return {};
        if (layer.op == "Constant" && layer.inputs.empty()
            && layer.attributes.size() == 1 + layer.attributes.count(lowBitAttribute))
            return constantIn(layer.attributes.rbegin()->second);
        if (layer.op == "Identity" && layer.inputs.size() == 1 && layer.inputs[0] != noValue)
            return m_builder.value(layer.inputs[0]).constant;
        return {};
    }

    std::optional<Attribute> readAttribute(const Frame::Argument& argument, Layer& layer)
    {
        const auto attribute = argument.attribute;
        const auto field = valueFieldOf(attribute);
        // Tensors stay in the file, and a subgraph's layers are counted one by one.
        const bool isCopied =
            field != AttributeField::Tensor && field != AttributeField::Sparse && field != AttributeField::Graph;
        countCopy(isCopied ? attribute.size() : 0);
        switch (field) {
        case AttributeField::Float: {
            const auto numbers = listOf<float>(attribute, field);
            return numbers.empty() ? 0.0 : numbers.back();
        }
        case AttributeField::Int:
            return integerOf(attribute, field);
        case AttributeField::String:
            return std::string(textOf(attribute, field));
        case AttributeField::Tensor:
            return attributeOf(m_reading.tensors.read(textOf(attribute, field)), layer);
        case AttributeField::Sparse:
            return attributeOf(m_reading.tensors.readSparse(textOf(attribute, field)), layer);
        case AttributeField::Graph:
            return readSubgraph(textOf(attribute, field), *argument.frame, layer);
        case AttributeField::Floats: {
            const auto numbers = listOf<float>(attribute, field);
            return std::vector<double>(numbers.begin(), numbers.end());
        }
        case AttributeField::Ints:
            return listOf<std::int64_t>(attribute, field);
        case AttributeField::Strings: {
            const auto texts = textsOf(attribute, field);
            return std::vector<std::string>(texts.begin(), texts.end());
        }
        default:
            return {};
        }
    }

    std::shared_ptr<const Graph> readSubgraph(std::string_view graph, const Frame& frame, Layer& layer)
    {
        auto body = GraphReader(m_reading, frame, m_depth + 1).read(graph);
        std::unordered_set captured(layer.captures.begin(), layer.captures.end());
        for (const auto inner : body.undefinedValues()) {
            if (const auto id = m_builder.valueNamed(body.value(inner).name); captured.insert(id).second)
                layer.captures.push_back(id);
        }
        return std::make_shared<const Graph>(withStraysAdopted(std::move(body).finish()));
    }

    Reading& m_reading;
    const Frame* m_frame;
    std::vector<std::string> m_scope; ///< of the call that is being expanded
    int m_depth;
    GraphBuilder m_builder;
    std::unordered_set<ValueId> m_weights;
};

} // namespace

Graph readGraph(
    std::string_view message, const TensorReader& tensors, const Versions& versions, const Functions& functions)
{
    Reading reading{tensors, functions};
    const Frame frame(versions);
    auto graph = withStraysAdopted(GraphReader(reading, frame, 0).read(message).finish());
    carryLowBitTypes(graph);
    return graph;
}

} // namespace tensorscope::onnx
