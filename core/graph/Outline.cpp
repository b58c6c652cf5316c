#include "core/graph/Outline.h"

#include <algorithm>
#include <ranges>

namespace tensorscope {
namespace {

/// The tree before it is tidied and numbered. Siblings are made in order, so their indices give their order.
struct Draft {
    Outline::Entry entry;
    std::map<std::string, EntryId, std::less<>> latestGroups;
};

class DraftTree {
public:
    explicit DraftTree(const Graph& graph) : m_graph(graph), m_drafts(1), m_ofLayer(graph.layers.size(), noEntry)
    {
        for (const auto id : graph.inputs)
            add(Outline::root, {.kind = Outline::Kind::Input, .label = graph.value(id).name, .value = id});
        for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
            if (!graph.layer(id).isConstant)
                addLayer(id);
        }
        for (const auto id : graph.outputs)
            add(Outline::root, {.kind = Outline::Kind::Output, .label = graph.value(id).name, .value = id});
    }

    const Outline::Entry& operator[](EntryId id) const { return m_drafts[id].entry; }

private:
    EntryId add(EntryId parent, Outline::Entry entry)
    {
        const auto id = static_cast<EntryId>(m_drafts.size());
        entry.parent = parent;
        entry.depth = (*this)[parent].depth + 1;
        m_drafts.push_back({std::move(entry)});
        m_drafts[parent].entry.children.push_back(id);
        return id;
    }

    /// Whether the layer reads nothing from a later sibling of the group.
    bool mayJoin(const Layer& layer, EntryId group) const
    {
        return std::ranges::none_of(layer.reads(), [&](ValueId input) {
            const auto producer = m_graph.value(input).producer;
            auto source = producer == noLayer ? noEntry : m_ofLayer[producer];
            while (source != noEntry && (*this)[source].depth > (*this)[group].depth)
                source = (*this)[source].parent;
            return source > group && (*this)[source].parent == (*this)[group].parent;
        });
    }

    void addLayer(LayerId id)
    {
        const auto& layer = m_graph.layer(id);
        auto group = Outline::root;
        for (const auto& name : layer.scope) {
            const auto known = m_drafts[group].latestGroups.find(name);
            const auto inner = known != m_drafts[group].latestGroups.end() && mayJoin(layer, known->second)
                ? known->second
                : add(group, {.label = name});
            m_drafts[group].latestGroups[name] = inner;
            group = inner;
        }
        const auto slash = layer.name.find_last_of('/');
        const auto output = std::ranges::find_if(layer.outputs, [](ValueId value) { return value != noValue; });
        m_ofLayer[id] = add(group,
            {.kind = Outline::Kind::Layer,
                .label = slash < layer.name.size() - 1 ? layer.name.substr(slash + 1) : layer.name,
                .layer = id,
                .value = output == layer.outputs.end() ? noValue : *output});
    }

    const Graph& m_graph;
    std::vector<Draft> m_drafts;
    std::vector<EntryId> m_ofLayer;
};

/// A group of one is its member, under the scope's name: "conv1" rather than "conv1" around "Conv".
Outline::Entry withoutWrappers(const DraftTree& tree, EntryId id)
{
    auto entry = tree[id];
    while (id != Outline::root && entry.children.size() == 1) {
        auto inner = tree[entry.children.front()];
        inner.label = inner.kind == Outline::Kind::Group ? entry.label + "." + inner.label : entry.label;
        entry = std::move(inner);
    }
    return entry;
}

bool isNumber(std::string_view text)
{
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

} // namespace

Outline::Outline(const Graph& graph) : m_ofLayer(graph.layers.size(), noEntry), m_ofValue(graph.values.size(), noEntry)
{
    const DraftTree tree(graph);
    std::vector<std::pair<EntryId, EntryId>> pending{{root, noEntry}};
    while (!pending.empty()) {
        const auto [draft, parent] = pending.back();
        pending.pop_back();
        const auto id = size();
        auto entry = withoutWrappers(tree, draft);
        for (const auto child : entry.children | std::views::reverse)
            pending.emplace_back(child, id);
        entry.children.clear();
        entry.parent = parent;
        entry.end = id + 1;
        entry.layerCount = entry.kind == Kind::Layer ? 1 : 0;
        if (parent != noEntry) {
            entry.depth = m_entries[parent].depth + 1;
            m_entries[parent].children.push_back(id);
            // A bare "0" says nothing on a box.
            if (parent != root && isNumber(entry.label))
                entry.label = m_entries[parent].label + "." + entry.label;
        }
        if (entry.kind == Kind::Input)
            m_ofValue[entry.value] = id;
        if (entry.kind == Kind::Layer) {
            m_ofLayer[entry.layer] = id;
            for (const auto output : graph.layer(entry.layer).outputs) {
                if (output != noValue)
                    m_ofValue[output] = id;
            }
        }
        m_entries.push_back(std::move(entry));
    }
    for (auto id = size() - 1; id > root; --id) {
        const auto& entry = m_entries[id];
        auto& parent = m_entries[entry.parent];
        parent.end = std::max(parent.end, entry.end);
        parent.layerCount += entry.layerCount;
        if (entry.layer > parent.layer) {
            parent.layer = entry.layer;
            parent.value = entry.value;
        }
    }
}

std::string Outline::path(EntryId id) const
{
    auto text = (*this)[id].label;
    for (; (*this)[id].parent > root; id = (*this)[id].parent) {
        const auto& outer = (*this)[(*this)[id].parent].label;
        if (!(*this)[id].label.starts_with(outer + "."))
            text.insert(0, outer + " / ");
    }
    return text;
}

Expansion expandUpTo(const Outline& outline, std::size_t boxes)
{
    // A view this small shows too little to be worth keeping, whatever the next level costs.
    constexpr std::size_t tooFew = 6;
    Expansion expansion(outline.entries().size());
    std::size_t shown = 1;
    std::vector<EntryId> level{Outline::root};
    while (!level.empty()) {
        std::vector<EntryId> next;
        auto after = shown;
        for (const auto group : level) {
            after += std::max<std::size_t>(outline[group].children.size(), 1) - 1;
            std::ranges::copy_if(outline[group].children, std::back_inserter(next),
                [&](EntryId child) { return outline[child].kind == Outline::Kind::Group; });
        }
        if (after > boxes && shown >= std::min(tooFew, boxes) && level.front() != Outline::root)
            break;
        for (const auto group : level)
            expansion[group] = true;
        shown = after;
        level = std::move(next);
    }
    return expansion;
}

EntryId visibleEntry(const Outline& outline, const Expansion& expansion, EntryId id)
{
    auto visible = id;
    for (auto group = outline[id].parent; group > Outline::root; group = outline[group].parent) {
        if (!expansion[group])
            visible = group;
    }
    return visible;
}

} // namespace tensorscope
