#include "core/formats/pytorch/Aliases.h"

#include <utility>

namespace tensorscope::pytorch {

Aliases::Id Aliases::addOwner(ValueId value)
{
    const auto id = m_tensors.size();
    m_tensors.push_back({.value = value, .first = value, .owner = id, .parent = id});
    return id;
}

Aliases::Id Aliases::addView(Id parent, const Layer& layer, std::size_t output, Relation relation)
{
    // The parts of one split share its layer.
    const auto& last = m_tensors.back().view;
    auto view = last && last->name == layer.name ? last : std::make_shared<const Layer>(layer);
    const auto value = layer.outputs[output];
    m_tensors.push_back(
        {value, value, m_tensors[parent].owner, parent, std::move(view), output, relation, m_tensors[parent].version});
    return m_tensors.size() - 1;
}

ValueId Aliases::read(Id id)
{
    const auto owner = m_tensors[id].owner;
    const auto latest = m_tensors[owner].latest;
    if (m_tensors[id].version == latest)
        return m_tensors[id].value;
    bringUp(owner);
    std::vector<Id> stale;
    for (auto each = id; m_tensors[each].version != latest; each = m_tensors[each].parent)
        stale.push_back(each);
    for (const auto each : stale | std::views::reverse) {
        auto& entry = m_tensors[each];
        auto layer = *entry.view;
        layer.inputs.front() = m_tensors[entry.parent].value;
        entry.value = m_add(std::move(layer), entry.output, entry.first);
        entry.version = latest;
    }
    return m_tensors[id].value;
}

void Aliases::write(Id id, const Layer& layer, bool hides)
{
    auto& entry = m_tensors[id];
    auto& owner = m_tensors[entry.owner];
    // The way up must start from values that have every earlier write.
    if (owner.written != id)
        bringUp(entry.owner);
    const auto result = layer.outputs.front();
    entry.value = hides ? addPair("overwrite", entry.value, "src", result, layer, result) : result;
    entry.version = ++owner.latest;
    owner.written = id;
    owner.writer = id == entry.owner ? nullptr : std::make_shared<const Layer>(layer);
}

void Aliases::bringUp(Id owner)
{
    const auto writer = std::exchange(m_tensors[owner].writer, nullptr);
    for (auto id = m_tensors[owner].written; writer && id != owner; id = m_tensors[id].parent) {
        const auto& view = m_tensors[id];
        auto& parent = m_tensors[view.parent];
        const auto whole = scattered(view, *writer);
        const bool isCutOff = view.view->op == "detach" || view.view->attributes.contains("no_grad");
        parent.value = isCutOff ? addPair("overwrite", parent.value, "src", whole, *writer, parent.first) : whole;
        parent.version = view.version;
    }
}

ValueId Aliases::scattered(const Entry& view, const Layer& writer)
{
    const auto& parent = m_tensors[view.parent];
    if (view.relation == Relation::Same)
        return view.value;
    if (view.relation == Relation::Reshape)
        return addPair("reshape_as", view.value, "other", parent.value, writer, parent.first);
    auto layer = *view.view;
    if (layer.op == "slice" || layer.op == "select") {
        layer.op += "_scatter";
    } else {
        layer.attributes.insert({{"view", std::exchange(layer.op, "view_scatter")},
            {"part", static_cast<std::int64_t>(view.output)}, {"parts", std::ssize(layer.outputs)}});
    }
    layer.inputs.front() = parent.value;
    layer.inputs.insert(layer.inputs.begin() + 1, view.value);
    layer.parameters.insert(layer.parameters.begin() + 1, "src");
    layer.outputs = {noValue};
    std::tie(layer.scope, layer.source) = std::tie(writer.scope, writer.source);
    return m_add(std::move(layer), 0, parent.first);
}

ValueId Aliases::addPair(
    std::string op, ValueId self, const char* parameter, ValueId other, const Layer& place, ValueId like)
{
    return m_add({.vocabulary = "aten",
                     .op = std::move(op),
                     .version = place.version,
                     .inputs = {self, other},
                     .outputs = {noValue},
                     .scope = place.scope,
                     .parameters = {"self", parameter},
                     .source = place.source},
        0, like);
}

} // namespace tensorscope::pytorch
