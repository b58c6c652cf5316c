#include "core/layout/Outline.h"

#include "core/operators/Traits.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tensorscope {
namespace {

/// The group that the outline makes of a scope's plumbing. It is no part of its members' paths.
constexpr std::string_view plumbingLabel = "shapes and masks";

bool holdsPlumbing(const Outline::Entry& entry)
{
    return entry.kind == Outline::Kind::Group && entry.label == plumbingLabel;
}

/// Whether an input or a constant is data or weights, and not sizes, indices, truth values or a lone factor.
bool isSignalSource(const Value& value)
{
    constexpr std::int64_t longestShape = 8;
    const auto dtype = value.constant ? value.constant->dtype : value.dtype.value_or(DType::Float32);
    if (dtype == DType::Int64 || dtype == DType::Bool)
        return false;
    if (!value.constant)
        return dtype != DType::Int32;
    return elementCount(value.constant->shape) > (dtype == DType::Int32 ? longestShape : 1);
}

/// For each layer, whether it only prepares shapes, indices or masks for others: neither data nor a weight reaches it,
/// and it is no step towards an output of that kind. A small graph has room for everything, and so has no plumbing.
std::vector<bool> findPlumbing(const Graph& graph)
{
    std::vector<bool> plumbing(graph.layers.size());
    if (graph.layers.size() <= comfortableBoxCount)
        return plumbing;
    const auto carriesSignal = [&](ValueId id) {
        const auto& value = graph.value(id);
        return value.constant || value.producer == noLayer ? isSignalSource(value) : !plumbing[value.producer];
    };
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        const auto traits = traitsOf(layer);
        plumbing[id] = traits.kind == OpKind::ShapeQuery
            || (traits.kind != OpKind::Dequantisation && !traits.alwaysDraws()
                && std::ranges::none_of(layer.reads(), carriesSignal));
    }
    for (auto wanted = graph.outputs; !wanted.empty();) {
        const auto producer = graph.value(wanted.back()).producer;
        wanted.pop_back();
        if (producer != noLayer && plumbing[producer]) {
            plumbing[producer] = false;
            std::ranges::copy(graph.layer(producer).reads(), std::back_inserter(wanted));
        }
    }
    return plumbing;
}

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
        const auto plumbing = findPlumbing(graph);
        for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
            if (!graph.layer(id).isConstant)
                addLayer(id, plumbing[id]);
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

    /// The group of this name inside another that the layer can join, made if there is none.
    EntryId groupFor(const Layer& layer, EntryId outer, const std::string& name)
    {
        const auto known = m_drafts[outer].latestGroups.find(name);
        const auto group = known != m_drafts[outer].latestGroups.end() && mayJoin(layer, known->second)
            ? known->second
            : add(outer, {.label = name});
        m_drafts[outer].latestGroups[name] = group;
        return group;
    }

    void addLayer(LayerId id, bool isPlumbing)
    {
        const auto& layer = m_graph.layer(id);
        auto group = Outline::root;
        for (const auto& name : layer.scope)
            group = groupFor(layer, group, name);
        if (isPlumbing)
            group = groupFor(layer, group, std::string(plumbingLabel));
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
        if (inner.kind == Outline::Kind::Group && !holdsPlumbing(inner))
            inner.label = entry.label + "." + inner.label;
        else if (!holdsPlumbing(entry))
            inner.label = entry.label;
        entry = std::move(inner);
    }
    return entry;
}

bool isNumber(std::string_view text)
{
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// As "layers.3" is, among at least four.
bool isOneOfASeries(const Outline& outline, const Outline::Entry& entry)
{
    const auto dot = entry.label.rfind('.');
    return dot != std::string::npos && isNumber(entry.label.substr(dot + 1))
        && outline[entry.parent].children.size() >= 4;
}

/// The group that an entry's scope makes, or the root.
EntryId scopeAround(const Outline& outline, const Outline::Entry& entry)
{
    return entry.parent != noEntry && holdsPlumbing(outline[entry.parent]) ? outline[entry.parent].parent
                                                                           : entry.parent;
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
            if (const auto scope = scopeAround(*this, entry); scope != root && isNumber(entry.label))
                entry.label = m_entries[scope].label + "." + entry.label;
        }
        if (entry.kind == Kind::Input)
            m_ofValue[entry.value] = id;
        if (entry.kind == Kind::Layer) {
            m_ofLayer[entry.layer] = id;
            for (const auto output : graph.layer(entry.layer).writes())
                m_ofValue[output] = id;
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
    for (auto scope = scopeAround(*this, (*this)[id]); scope > root;
        id = std::exchange(scope, scopeAround(*this, (*this)[scope]))) {
        const auto& outer = (*this)[scope].label;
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
    const bool fitsWhole = outline.entries().size() <= boxes;
    const auto mayOpen = [&](EntryId id) {
        const auto& entry = outline[id];
        const bool isLargeBlock = std::cmp_greater(entry.layerCount, boxes / 2) && isOneOfASeries(outline, entry);
        return entry.kind == Outline::Kind::Group && (fitsWhole || !(holdsPlumbing(entry) || isLargeBlock));
    };
    std::size_t shown = 1;
    std::vector<EntryId> level{Outline::root};
    while (!level.empty()) {
        std::vector<EntryId> next;
        auto after = shown;
        for (const auto group : level) {
            after += std::max<std::size_t>(outline[group].children.size(), 1) - 1;
            std::ranges::copy_if(outline[group].children, std::back_inserter(next), mayOpen);
        }
        if (after > boxes && shown >= std::min(tooFew, boxes) && level.front() != Outline::root)
            break;
        for (const auto group : level)
            expansion[group] = true;
        shown = after;
        level = std::move(next);
    }
    // The view has one grain: a stem does not stand open above closed blocks that are larger than it.
    int largestClosed = 0;
    for (EntryId id = Outline::root + 1; id < outline.size(); ++id) {
        if (outline[id].kind == Outline::Kind::Group && !expansion[id] && !holdsPlumbing(outline[id]))
            largestClosed = std::max(largestClosed, outline[id].layerCount);
    }
    for (EntryId id = Outline::root + 1; id < outline.size(); ++id)
        expansion[id] = expansion[id] && outline[id].layerCount > largestClosed;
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
