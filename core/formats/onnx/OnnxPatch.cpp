#include "core/formats/onnx/OnnxPatch.h"

#include "core/formats/Files.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/Fields.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/formats/onnx/Wire.h"
#include "core/graph/Edits.h"
#include "core/graph/Hoisting.h"
#include "core/graph/OnnxTypes.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tensorscope {
namespace {

using namespace onnx;

/// One field of a message.
struct StoredField {
    std::uint32_t number;
    std::string_view whole;
    std::string_view payload; ///< of a string or a nested message
    bool isNested;
};

std::vector<StoredField> storedFields(std::string_view bytes)
{
    std::vector<StoredField> fields;
    Message message(bytes);
    for (std::size_t start = 0; message.next(); start = bytes.size() - message.length()) {
        StoredField field{.number = message.tag()};
        field.isNested = message.wire_type() == protozero::pbf_wire_type::length_delimited;
        if (field.isNested)
            field.payload = message.text();
        else
            message.skip();
        field.whole = bytes.substr(start, bytes.size() - message.length() - start);
        fields.push_back(field);
    }
    return fields;
}

/// Copies a message, with what `change` gives for each nested field in its place.
Fields rewritten(std::string_view bytes, const std::function<std::optional<Fields>(const StoredField&)>& change)
{
    Fields result;
    for (const auto& field : storedFields(bytes)) {
        if (auto replacement = field.isNested ? change(field) : std::nullopt)
            result.verbatim(replacement->take());
        else
            result.verbatim(field.whole);
    }
    return result;
}

/// Null unless a stored tensor has such a type.
const LowBitType* lowBitTypeIn(std::string_view tensor)
{
    return lowBitTypeNamed(elementTypeName(integerOf(tensor, TensorField::Element)));
}

Fields tensorWithValues(std::string_view tensor, const Data& data)
{
    using Field = TensorField;
    constexpr std::uint32_t valueFields[]{Field::Floats, Field::Int32s, Field::Int64s, Field::Raw, Field::Doubles,
        Field::UInt64s, Field::External, Field::Location};
    Fields result;
    const auto* lowBits = lowBitTypeIn(tensor);
    const auto packed =
        naming(textOf(tensor, Field::Name), [&] { return lowBits != nullptr ? lowBits->packed(data) : ""; });
    bool written = false;
    for (const auto& field : storedFields(tensor)) {
        if (std::ranges::count(valueFields, field.number) == 0)
            result.verbatim(field.whole);
        else if (!std::exchange(written, true))
            result.text(Field::Raw, lowBits != nullptr ? std::string_view(packed) : asText(data.bytes()));
    }
    return result;
}

class Patcher {
public:
    Patcher(const TensorReader& tensors, const Model& original, const Model& edited,
        std::map<NestedName, std::string> hoisted, bool movesAway)
        : m_tensors(tensors), m_original(original.graph), m_edited(edited.graph), m_hoisted(std::move(hoisted)),
          m_movesAway(movesAway)
    {
        std::ranges::set_difference(edited.metadata, original.metadata, std::inserter(m_metadata, m_metadata.end()));
        for (ValueId id = 0; id < std::ssize(m_edited.values); ++id)
            m_ids[m_edited.value(id).name] = id;
        for (const auto& [name, data] : changedWeights(original, edited))
            m_changed[name] = data;
        for (const auto id : changedLayers(m_original, m_edited))
            m_unwritten.insert(id);
        std::unordered_map<std::string_view, LayerId> layers;
        for (LayerId id = 0; id < std::ssize(m_edited.layers); ++id)
            layers[m_edited.layer(id).name] = id;
        for (const auto& layer : m_original.layers) {
            const auto found = layers.extract(layer.name);
            if (found && !layer.outputs.empty() && layer.outputs[0] != noValue)
                m_twins[m_original.value(layer.outputs[0]).name] = {&layer, found.mapped()};
        }
        for (const auto& [name, id] : layers)
            m_inserted.insert(id);
    }

    /// False if a changed layer or weight has no field of its own, as it comes from a function.
    bool hasWrittenEverything() const { return m_unwritten.empty() && m_changed.empty(); }

    Fields model(std::string_view bytes)
    {
        auto result = rewritten(bytes, [&](const StoredField& field) -> std::optional<Fields> {
            if (field.number == ModelField::Metadata
                && m_metadata.contains(std::string(textOf(field.payload, EntryField::Key))))
                return Fields();
            if (field.number != ModelField::Graph)
                return {};
            auto patched = graph(field.payload, {});
            for (const auto& value : m_added) {
                patched.message(
                    GraphField::Initializer, tensorFields(value->name, value->constant->load(), lowBitTypeOf(*value)));
                // Up to version 3 of the format, every initializer had to be an input too.
                if (integerOf(bytes, ModelField::IrVersion) <= 3)
                    patched.message(GraphField::Input, declarationFields(*value));
            }
            return Fields().message(field.number, patched);
        });
        for (const auto& [key, value] : m_metadata)
            result.message(ModelField::Metadata, Fields().text(EntryField::Key, key).text(EntryField::Value, value));
        return result;
    }

private:
    const Value* valueNamed(std::string_view name) const
    {
        const auto found = m_ids.find(name);
        return found == m_ids.end() ? nullptr : &m_edited.value(found->second);
    }

    std::optional<Data> takeChange(std::string_view name)
    {
        auto entry = m_changed.extract(std::string(name));
        return entry ? std::optional(entry.mapped()) : std::nullopt;
    }

    /// The same for a weight of the graph at a place, which is empty for the model's own.
    std::optional<Data> takeChange(const NestedName& place, std::string_view name)
    {
        const auto* value = place.empty() ? valueNamed(name) : hoistedFrom(place, name);
        return value == nullptr ? std::nullopt : takeChange(value->name);
    }

    const Value* hoistedFrom(NestedName place, std::string_view name) const
    {
        place.emplace_back(name);
        const auto found = m_hoisted.find(place);
        return found == m_hoisted.end() ? nullptr : valueNamed(found->second);
    }

    /// An initializer in place of a subgraph's Identity of a weight, if the two have come to differ.
    std::optional<Fields> partedAlias(const NestedName& place, std::string_view name, std::string_view shared)
    {
        const auto* own = hoistedFrom(place, name);
        const auto* other = hoistedFrom(place, shared);
        if (own == nullptr || other == nullptr || !own->constant || !other->constant)
            return {};
        takeChange(own->name);
        const auto data = own->constant->load();
        return data == other->constant->load()
            ? std::nullopt
            : std::optional(Fields().message(GraphField::Initializer, tensorFields(name, data, lowBitTypeOf(*own))));
    }

    /// Whether `own` can no longer be read from the constant that the file has in its place. If so, it is added.
    bool partsFrom(const Value& own, std::string_view shared)
    {
        const auto* other = valueNamed(shared);
        if (!own.constant || own.producer != noLayer || other == nullptr || other == &own || !other->constant)
            return false;
        takeChange(own.name);
        if (own.constant->load() == other->constant->load())
            return false;
        m_added.push_back(&own);
        return true;
    }

    std::optional<Fields> tensor(const StoredField& field, std::optional<Data> data) const
    {
        if (!data && m_movesAway && integerOf(field.payload, TensorField::Location) == 1) {
            const auto stored = m_tensors.read(field.payload);
            if (!stored.constant)
                fail("the external weight {} cannot be moved; save the model beside the original", stored.name);
            data = stored.constant->load();
        }
        return data ? std::optional(Fields().message(field.number, tensorWithValues(field.payload, *data)))
                    : std::nullopt;
    }

    Fields graph(std::string_view bytes, const NestedName& place)
    {
        return rewritten(bytes, [&](const StoredField& field) -> std::optional<Fields> {
            if (field.number == GraphField::Initializer)
                return tensor(field, takeChange(place, textOf(field.payload, TensorField::Name)));
            if (field.number == GraphField::Node)
                return node(field.payload, place);
            if (field.number != GraphField::Sparse)
                return {};
            const auto values = textOf(field.payload, SparseField::Values);
            const auto name = textOf(values, TensorField::Name);
            const auto data = takeChange(place, name);
            return data ? std::optional(Fields().message(
                              GraphField::Initializer, tensorFields(name, *data, lowBitTypeIn(values))))
                        : std::nullopt;
        });
    }

    Fields node(std::string_view bytes, const NestedName& place)
    {
        const bool isMain = place.empty();
        const auto outputs = textsOf(bytes, NodeField::Output);
        const auto op = textOf(bytes, NodeField::Op);
        const auto* made = isMain && !outputs.empty() ? valueNamed(outputs[0]) : nullptr;
        if (made != nullptr && op == "Identity" && partsFrom(*made, textOf(bytes, NodeField::Input)))
            return {};
        if (!isMain && op == "Identity" && !outputs.empty()) {
            if (auto own = partedAlias(place, outputs[0], textOf(bytes, NodeField::Input)))
                return std::move(*own);
        }
        const auto literal = op == "Constant" && !outputs.empty() ? takeChange(place, outputs[0]) : std::nullopt;
        const auto twin = made != nullptr && !literal ? m_twins.find(outputs[0]) : m_twins.end();
        const bool hasTwin = twin != m_twins.end() && twin->second.first->op == op;
        const auto plain = [&](const StoredField& field) -> std::optional<Fields> {
            if (field.number != NodeField::Attribute)
                return {};
            return Fields().message(field.number,
                literal ? valueAttribute(*literal, field.payload) : attribute(field.payload, place, bytes));
        };
        Fields nodes;
        if (isMain)
            addInserted(nodes, 0);
        nodes.message(GraphField::Node,
            hasTwin ? editedNode(bytes, *twin->second.first, twin->second.second) : rewritten(bytes, plain));
        if (hasTwin)
            addInserted(nodes, twin->second.second + 1);
        return nodes;
    }

    Fields editedNode(std::string_view bytes, const Layer& old, LayerId id)
    {
        const auto& layer = m_edited.layer(id);
        auto attributes = layer.attributes;
        std::erase_if(attributes, [&](const auto& entry) { return hasAttribute(old, entry.first, entry.second); });
        std::size_t inputs = 0;
        std::size_t outputs = 0;
        auto result = rewritten(bytes, [&](const StoredField& field) -> std::optional<Fields> {
            if (field.number == NodeField::Attribute
                && attributes.contains(textOf(field.payload, AttributeField::Name)))
                return Fields();
            if (field.number == NodeField::Attribute)
                return Fields().message(field.number, attribute(field.payload, {}, bytes));
            if (field.number != NodeField::Input && field.number != NodeField::Output)
                return {};
            const bool isInput = field.number == NodeField::Input;
            const auto slot = isInput ? inputs++ : outputs++;
            const auto& now = isInput ? layer.inputs : layer.outputs;
            const auto& before = isInput ? old.inputs : old.outputs;
            if (slot >= std::min(now.size(), before.size()) || now[slot] == noValue || before[slot] == noValue)
                return {};
            const auto& value = m_edited.value(now[slot]);
            const bool differs = value.constant ? isInput && partsFrom(value, field.payload)
                                                : value.name != m_original.value(before[slot]).name;
            return differs ? std::optional(Fields().text(field.number, value.name)) : std::nullopt;
        });
        for (const auto& [name, value] : attributes)
            result.message(NodeField::Attribute, attributeFields(name, value));
        m_unwritten.erase(id);
        return result;
    }

    /// Writes the new layers that stand in a row from this one on.
    void addInserted(Fields& nodes, LayerId first)
    {
        for (auto id = first; m_inserted.erase(id) > 0; ++id) {
            nodes.message(GraphField::Node, nodeFields(m_edited, m_edited.layer(id)));
            m_unwritten.erase(id);
            for (const auto input : m_edited.layer(id).reads()) {
                if (takeChange(m_edited.value(input).name))
                    m_added.push_back(&m_edited.value(input));
            }
        }
    }

    Fields attribute(std::string_view bytes, NestedName place, std::string_view node)
    {
        const auto outputs = textsOf(node, NodeField::Output);
        place.emplace_back(outputs.empty() ? "" : outputs[0]);
        place.emplace_back(textOf(bytes, AttributeField::Name));
        return rewritten(bytes, [&](const StoredField& field) -> std::optional<Fields> {
            if (field.number == AttributeField::Graph && (m_movesAway || !m_hoisted.empty()))
                return Fields().message(field.number, graph(field.payload, place));
            return field.number == AttributeField::Tensor ? tensor(field, {}) : std::nullopt;
        });
    }

    static Fields valueAttribute(const Data& data, std::string_view before)
    {
        return Fields()
            .text(AttributeField::Name, "value")
            .message(
                AttributeField::Tensor, tensorFields({}, data, lowBitTypeIn(textOf(before, AttributeField::Tensor))))
            .integer(AttributeField::Type, AttributeField::Tensor - 1);
    }

    const TensorReader& m_tensors;
    const Graph& m_original;
    const Graph& m_edited;
    std::map<NestedName, std::string> m_hoisted;
    bool m_movesAway;
    std::map<std::string, std::string> m_metadata; ///< that is new or changed
    std::unordered_map<std::string_view, ValueId> m_ids;
    std::map<std::string, Data> m_changed;
    std::vector<const Value*> m_added;
    /// Each layer before and after, by its first output's name in the file.
    std::unordered_map<std::string_view, std::pair<const Layer*, LayerId>> m_twins;
    std::set<LayerId> m_inserted;
    std::set<LayerId> m_unwritten; ///< of those that are new or changed
};

} // namespace

std::string patchOnnx(const std::shared_ptr<const Source>& original, const Model& edited, bool besideOriginal)
{
    original->expectUnchanged();
    auto before = readOnnx(original);
    const auto hoisted = hoistWeights(before.graph);
    const auto after = withHoistedWeights(edited);
    for (const auto id : changedLayers(before.graph, after.graph)) {
        const auto& layer = after.graph.layer(id);
        const auto declared = before.vocabularies.find(layer.vocabulary);
        if (declared != before.vocabularies.end() && declared->second < layer.version)
            fail("{} needs version {} of the operators, and the model has {}", layer.name, layer.version,
                declared->second);
    }
    std::string result;
    original->view([&](std::string_view bytes) {
        const TensorReader tensors(original, bytes);
        Patcher patcher(tensors, before, after, hoisted, !besideOriginal);
        result = patcher.model(bytes).take();
        if (!patcher.hasWrittenEverything())
            result = toOnnx(edited);
    });
    return result;
}

} // namespace tensorscope
