#include "core/formats/onnx/OnnxWriter.h"

#include "core/formats/Files.h"
#include "core/formats/onnx/Fields.h"
#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Scopes.h"
#include "core/tensor/Error.h"
#include "core/tensor/Overloaded.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

using namespace onnx;

std::string_view domainOf(std::string_view vocabulary)
{
    return vocabulary == "onnx" ? "" : vocabulary;
}

/// The oldest version of the format that knows the operator set, so that the most runtimes take the file.
std::int64_t formatVersionFor(int opset)
{
    return opset <= 18 ? 8 : opset <= 20 ? 9 : opset <= 22 ? 10 : std::min(opset - 12, 13);
}

Fields entryFields(std::string_view key, std::string_view value)
{
    return Fields().text(EntryField::Key, key).text(EntryField::Value, value);
}

class GraphWriter {
public:
    explicit GraphWriter(std::map<std::string, int> declared) : m_versions(std::move(declared)) {}

    Fields write(const Graph& graph)
    {
        Fields fields;
        for (const auto& layer : graph.layers)
            fields.message(GraphField::Node, write(graph, layer));
        fields.text(GraphField::Name, graph.name.empty() ? "graph" : graph.name);
        for (const auto& value : graph.values) {
            if (value.constant && value.producer == noLayer)
                fields.message(
                    GraphField::Initializer, tensorFields(value.name, value.constant->load(), lowBitTypeOf(value)));
        }
        for (const auto id : graph.inputs)
            fields.message(GraphField::Input, declarationFields(graph.value(id)));
        for (const auto id : graph.outputs)
            fields.message(GraphField::Output, declarationFields(graph.value(id)));
        return fields;
    }

    /// Those that were declared, and those of the layers written so far.
    const std::map<std::string, int>& versions() const { return m_versions; }

    Fields write(const Graph& graph, const Layer& layer)
    {
        m_versions.try_emplace(layer.vocabulary, std::max(layer.version, 1));
        Fields node;
        for (const auto id : layer.inputs)
            node.text(NodeField::Input, id == noValue ? "" : graph.value(id).name);
        for (const auto id : layer.outputs)
            node.text(NodeField::Output, id == noValue ? "" : graph.value(id).name);
        node.text(NodeField::Name, layer.name).text(NodeField::Op, layer.op);
        if (layer.isConstant && layer.op == "Constant") {
            node.message(
                NodeField::Attribute, write("value", *graph.value(layer.outputs[0]).constant, lowBitTypeOf(layer)));
        } else {
            for (const auto& [name, attribute] : layer.attributes) {
                if (name != lowBitAttribute)
                    node.message(NodeField::Attribute, write(name, attribute, lowBitTypeOf(layer)));
            }
        }
        if (const auto domain = domainOf(layer.vocabulary); !domain.empty())
            node.text(NodeField::Domain, domain);
        if (scopeFromName(layer.name) != layer.scope) {
            std::string path;
            for (const auto& module : layer.scope)
                path += module + '/';
            node.message(NodeField::Metadata, entryFields("namespace", path + layer.op));
        }
        return node;
    }

    Fields write(std::string_view name, const Attribute& attribute, const LowBitType* lowBits = nullptr)
    {
        using Field = AttributeField;
        // In the order of Attribute's alternatives.
        constexpr std::array places{Field::Int, Field::Float, Field::String, Field::Ints, Field::Floats, Field::Strings,
            Field::Tensor, Field::Graph};
        static_assert(places.size() == std::variant_size_v<Attribute>);
        const auto field = places[attribute.index()];
        Fields fields;
        fields.text(Field::Name, name);
        const Overloaded add{[&](std::int64_t value) { fields.integer(field, value); },
            [&](double value) { fields.real(field, value); },
            [&](const std::string& value) { fields.text(field, value); },
            [&](const Constant& value) { fields.message(field, tensorFields({}, value.load(), lowBits)); },
            [&](const std::shared_ptr<const Graph>& body) { fields.message(field, write(*body)); }};
        const auto addEach = [&]<typename T>(const std::vector<T>& values) { std::ranges::for_each(values, add); };
        std::visit(Overloaded{add, addEach}, attribute);
        // The kinds are numbered in the order of their fields.
        return fields.integer(Field::Type, field - 1);
    }

private:
    std::map<std::string, int> m_versions;
};

} // namespace

Fields onnx::nodeFields(const Graph& graph, const Layer& layer)
{
    return GraphWriter({}).write(graph, layer);
}

Fields onnx::attributeFields(std::string_view name, const Attribute& attribute)
{
    return GraphWriter({}).write(name, attribute);
}

std::string toOnnx(const Model& model)
{
    for (const auto id : model.graph.capturedValues()) {
        const auto& value = model.graph.value(id);
        if (value.foreignType.empty() || value.dtype)
            fail("nothing gives the tensor {}, so the model cannot be written as ONNX", value.name);
        fail("the tensor {} is of type {}, which cannot be written", value.name, value.foreignType);
    }
    GraphWriter writer(model.vocabularies);
    const auto graph = writer.write(model.graph);
    auto versions = writer.versions();
    constexpr int usualOpset = 18;
    const auto opset = versions.try_emplace("onnx", usualOpset).first->second;

    Fields fields;
    fields.integer(ModelField::IrVersion, formatVersionFor(opset));
    fields.text(ModelField::Producer, model.producer.empty() ? "Tensorscope" : model.producer);
    if (!model.description.empty())
        fields.text(ModelField::Doc, model.description);
    fields.message(ModelField::Graph, graph);
    for (const auto& [vocabulary, version] : versions) {
        fields.message(ModelField::Opset,
            Fields().text(OpsetField::Domain, domainOf(vocabulary)).integer(OpsetField::Version, version));
    }
    for (const auto& [key, value] : model.metadata)
        fields.message(ModelField::Metadata, entryFields(key, value));
    return fields.take();
}

void writeOnnx(const Destination& destination, const Model& model)
{
    const auto bytes = naming(destination.path().string() + ": cannot write it", [&] { return toOnnx(model); });
    writeFile(destination, bytes);
}

} // namespace tensorscope
