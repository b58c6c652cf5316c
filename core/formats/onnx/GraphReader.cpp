#include "core/formats/onnx/GraphReader.h"

#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Scopes.h"
#include "core/formats/onnx/Wire.h"
#include "core/graph/GraphBuilder.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <unordered_set>

namespace tensorscope::onnx {
namespace {

void readType(std::string_view type, Value& value)
{
    constexpr std::pair<std::uint32_t, const char*> containers[]{{TypeField::Sequence, "sequence"},
        {TypeField::Map, "map"}, {TypeField::Sparse, "sparse tensor"}, {TypeField::Optional, "optional"}};
    for (const auto& [field, name] : containers) {
        if (!textsOf(type, field).empty())
            value.foreignType = name;
    }
    const auto tensor = textOf(type, TypeField::Tensor);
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

std::vector<std::string> scopeOf(std::string_view node, std::string_view name)
{
    std::optional<std::vector<std::string>> scope;
    for (const auto entry : textsOf(node, NodeField::Metadata)) {
        const auto key = textOf(entry, EntryField::Key);
        if (key == "pkg.torch.onnx.name_scopes")
            return scopeFromList(textOf(entry, EntryField::Value));
        if (key == "namespace")
            scope = scopeFromNamespace(textOf(entry, EntryField::Value));
    }
    return scope ? *scope : scopeFromName(name);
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
Attribute attributeOf(Value tensor)
{
    return tensor.constant ? Attribute(std::move(*tensor.constant)) : Attribute(std::move(tensor.foreignType));
}

std::optional<Constant> constantOf(const Attribute& attribute)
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
    return Constant{data.dtype(), data.shape(), [data] { return data; }};
}

class GraphReader {
public:
    GraphReader(const TensorReader& tensors, const std::map<std::string, int>& versions, int depth)
        : m_tensors(tensors), m_versions(versions), m_depth(depth)
    {
        if (depth > maximumNesting)
            fail("its subgraphs lie more than {} deep in each other", maximumNesting);
    }

    GraphBuilder read(std::string_view graph) &&
    {
        m_builder = GraphBuilder(std::string(textOf(graph, GraphField::Name)));
        for (const auto tensor : textsOf(graph, GraphField::Initializer))
            addWeight(m_tensors.read(tensor));
        for (const auto tensor : textsOf(graph, GraphField::Sparse))
            addWeight(m_tensors.readSparse(tensor));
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
    void addWeight(Value weight)
    {
        if (const auto id = m_builder.valueNamed(weight.name); id != noValue) {
            m_builder.value(id) = std::move(weight);
            m_weights.insert(id);
        }
    }

    ValueId declare(std::string_view info)
    {
        const auto id = m_builder.valueNamed(textOf(info, ValueField::Name));
        if (id != noValue && !m_weights.contains(id))
            readType(textOf(info, ValueField::Type), m_builder.value(id));
        return id;
    }

    void addLayer(std::string_view node)
    {
        Layer layer{.name = std::string(textOf(node, NodeField::Name)),
            .vocabulary = vocabularyOf(textOf(node, NodeField::Domain)),
            .op = std::string(textOf(node, NodeField::Op))};
        const auto version = m_versions.find(layer.vocabulary);
        layer.version = version == m_versions.end() ? 1 : version->second;
        layer.scope = scopeOf(node, layer.name);
        for (const auto name : textsOf(node, NodeField::Input))
            layer.inputs.push_back(m_builder.valueNamed(name));
        for (const auto name : textsOf(node, NodeField::Output))
            layer.outputs.push_back(m_builder.valueNamed(name));
        for (const auto attribute : textsOf(node, NodeField::Attribute)) {
            if (auto value = readAttribute(attribute, layer))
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
        if (layer.op == "Constant" && layer.inputs.empty() && layer.attributes.size() == 1)
            return constantOf(layer.attributes.begin()->second);
        if (layer.op == "Identity" && layer.inputs.size() == 1 && layer.inputs[0] != noValue)
            return m_builder.value(layer.inputs[0]).constant;
        return {};
    }

    std::optional<Attribute> readAttribute(std::string_view attribute, Layer& layer)
    {
        switch (const auto field = valueFieldOf(attribute)) {
        case AttributeField::Float: {
            const auto numbers = listOf<float>(attribute, field);
            return numbers.empty() ? 0.0 : numbers.back();
        }
        case AttributeField::Int:
            return integerOf(attribute, field);
        case AttributeField::String:
            return std::string(textOf(attribute, field));
        case AttributeField::Tensor:
            return attributeOf(m_tensors.read(textOf(attribute, field)));
        case AttributeField::Sparse:
            return attributeOf(m_tensors.readSparse(textOf(attribute, field)));
        case AttributeField::Graph:
            return readSubgraph(textOf(attribute, field), layer);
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

    std::shared_ptr<const Graph> readSubgraph(std::string_view graph, Layer& layer)
    {
        auto body = GraphReader(m_tensors, m_versions, m_depth + 1).read(graph);
        std::unordered_set captured(layer.captures.begin(), layer.captures.end());
        for (const auto inner : body.undefinedValues()) {
            if (const auto id = m_builder.valueNamed(body.value(inner).name); captured.insert(id).second)
                layer.captures.push_back(id);
        }
        return std::make_shared<const Graph>(std::move(body).finish());
    }

    const TensorReader& m_tensors;
    const std::map<std::string, int>& m_versions;
    int m_depth;
    GraphBuilder m_builder;
    std::unordered_set<ValueId> m_weights;
};

} // namespace

std::string vocabularyOf(std::string_view domain)
{
    return domain.empty() || domain == "ai.onnx" ? "onnx" : std::string(domain);
}

Graph readGraph(std::string_view message, const TensorReader& tensors, const std::map<std::string, int>& versions)
{
    return GraphReader(tensors, versions, 0).read(message).finish();
}

} // namespace tensorscope::onnx
