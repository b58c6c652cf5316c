#include "core/layout/Outline.h"

#include "core/graph/Spelling.h"
#include "core/layout/Nesting.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace tensorscope {
namespace {

constexpr std::string_view plumbingLabel = "shapes and masks";

/// Fewer blocks than this are not worth folding.
constexpr std::size_t fewestAlike = 3;

/// The tree before it is tidied and numbered. Siblings are made in order, so their indices give their order.
struct Draft {
    Outline::Entry entry;
    std::map<std::string, EntryId, std::less<>> latestGroups;
    std::map<std::string, int> operators; ///< how many of its layers are called by each
};

class DraftTree {
public:
    DraftTree(const Graph& graph, const std::vector<bool>& plumbing)
        : m_graph(graph), m_drafts(1), m_ofLayer(graph.layers.size(), noEntry)
    {
        for (const auto id : graph.inputs)
            add(Outline::root, {.kind = Outline::Kind::Input, .label = graph.value(id).name, .value = id});
        const auto [depths, order] = nestingOf(graph, plumbing);
        for (const auto id : order)
            addLayer(id, depths[id], plumbing[id]);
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
            : add(outer, {.label = name, .holdsPlumbing = name == plumbingLabel});
        m_drafts[outer].latestGroups[name] = group;
        return group;
    }

    /// An exporter's counter, as in "node_Split_730" or "StatefulPartitionedCall_1:0", says nothing. Such a layer is
    /// called by its operator.
    std::string labelOf(const Layer& layer, EntryId group)
    {
        const auto slash = layer.name.find_last_of('/');
        auto own = layer.name.substr(slash + 1);
        // A quantiser calls what gives a weight back "conv1.weight_DequantizeLinear".
        if (const auto role = own.substr(own.rfind('.') + 1);
            role == "weight_" + layer.op || role == "bias_" + layer.op)
            return role.substr(0, role.find('_'));
        if (!own.empty() && !own.starts_with("node_") && !mentions(own, {"_token_", "gemm_input_", "gemm_output_"})
            && !(mentions(own, {"partitionedcall"}) && own.find(':') != std::string::npos)
            && (!own.ends_with('_' + layer.op) || layer.vocabulary == "aten"))
            return own;
        const auto earlier = m_drafts[group].operators[layer.op]++;
        return earlier == 0 ? layer.op : layer.op + '_' + std::to_string(earlier);
    }

    void addLayer(LayerId id, std::size_t depth, bool isPlumbing)
    {
        const auto& layer = m_graph.layer(id);
        auto group = Outline::root;
        for (const auto& name : std::span(layer.scope).first(depth))
            group = groupFor(layer, group, name);
        if (isPlumbing)
            group = groupFor(layer, group, std::string(plumbingLabel));
        const auto output = std::ranges::find_if(layer.outputs, [](ValueId value) { return value != noValue; });
        m_ofLayer[id] = add(group,
            {.kind = Outline::Kind::Layer,
                .label = labelOf(layer, group),
                .layer = id,
                .value = output == layer.outputs.end() ? noValue : *output});
    }

    const Graph& m_graph;
    std::vector<Draft> m_drafts;
    std::vector<EntryId> m_ofLayer;
};

bool isNumber(std::string_view text)
{
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// A group of one is its member, under the scope's name: "conv1" rather than "conv1" around "Conv".
Outline::Entry withoutWrappers(const DraftTree& tree, EntryId id)
{
    auto entry = tree[id];
    while (id != Outline::root && entry.children.size() == 1) {
        auto inner = tree[entry.children.front()];
        const bool isModule = inner.kind == Outline::Kind::Group && !inner.holdsPlumbing;
        // A block keeps its number at the end of its label, even if all that it holds is one list of modules.
        if (isModule && isNumber(entry.label) && inner.children.size() > 1)
            break;
        if (isModule)
            inner.label = entry.label + "." + inner.label;
        else if (!entry.holdsPlumbing)
            inner.label = entry.label;
        inner.holdsPlumbing = inner.holdsPlumbing && inner.label == plumbingLabel;
        entry = std::move(inner);
    }
    return entry;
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
    return entry.parent != noEntry && outline[entry.parent].holdsPlumbing ? outline[entry.parent].parent : entry.parent;
}

} // namespace

Outline::Outline(const Graph& graph) : m_ofLayer(graph.layers.size(), noEntry), m_ofValue(graph.values.size(), noEntry)
{
    // A small graph has room for everything.
    const bool isLarge = graph.layers.size() > comfortableBoxCount;
    m_plumbing = isLarge ? findPlumbing(graph) : std::vector<bool>(graph.layers.size());
    m_roles = findEdgeRoles(graph, m_plumbing);
    std::ranges::replace(m_roles, EdgeRole::Auxiliary, isLarge ? EdgeRole::Auxiliary : EdgeRole::Plain);
    const DraftTree tree(graph, m_plumbing);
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
    if (isLarge)
        findBlocksAlike(graph);
}

void Outline::findBlocksAlike(const Graph& graph)
{
    // The first of a stack often prepares things for all, so it is the weights that tell.
    const auto buildOf = [&](EntryId block) {
        std::vector<std::string> weights;
        std::vector<std::string> operators;
        for (auto id = block; id < (*this)[block].end; ++id) {
            if ((*this)[id].kind != Kind::Layer || m_plumbing[(*this)[id].layer])
                continue;
            const auto& layer = graph.layer((*this)[id].layer);
            operators.push_back(layer.op);
            for (const auto value : layer.reads()) {
                if (const auto& constant = graph.value(value).constant; constant && constant->shape.size() > 1
                    && constant->dtype != DType::Int64 && withoutOnes(constant->shape).size() > 1
                    && graph.value(value).consumers.size() == 1)
                    weights.push_back(shapeText(constant->shape));
            }
        }
        return weights.empty() ? operators : weights;
    };
    const auto isBlock = [&](const Entry& entry) {
        const auto number = entry.label.substr(entry.label.rfind('.') + 1);
        return entry.kind == Kind::Group && !number.empty() && isNumber(number);
    };
    const auto stemOf = [](const Entry& entry) { return entry.label.substr(0, entry.label.rfind('.') + 1); };
    for (auto& parent : m_entries) {
        std::vector<std::string> before;
        for (auto previous = noEntry; const auto id : parent.children) {
            auto& entry = m_entries[id];
            auto build = isBlock(entry) ? buildOf(id) : std::vector<std::string>();
            entry.repeats = !build.empty() && build == before && stemOf(entry) == stemOf((*this)[previous]);
            before = std::move(build);
            previous = id;
        }
    }
}

std::vector<EntryId> firstsOfFolds(const Outline& outline, const Expansion& expansion)
{
    std::vector<EntryId> firsts(outline.entries().size());
    std::iota(firsts.begin(), firsts.end(), 0);
    for (const auto& parent : outline.entries()) {
        const auto& blocks = parent.children;
        for (std::size_t start = 0, end = 0; start < blocks.size(); start = end) {
            // The stack that these lie in counts, as one of it that is open leaves the rest folded.
            for (end = start + 1; end < blocks.size() && outline[blocks[end]].repeats;)
                ++end;
            for (auto i = start + 1; i < end && end - start >= fewestAlike; ++i)
                firsts[blocks[i]] =
                    expansion[blocks[i]] || expansion[blocks[i - 1]] ? blocks[i] : firsts[blocks[i - 1]];
        }
    }
    return firsts;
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
    const auto firsts = firstsOfFolds(outline, expansion);
    const auto isFolded = [&](EntryId id) {
        const auto next = outline[id].end;
        return firsts[id] != id || (next < outline.size() && firsts[next] == id);
    };
    const auto mayOpen = [&](EntryId id) {
        const auto& entry = outline[id];
        const bool isLargeBlock = (std::cmp_greater(entry.layerCount, boxes / 2) && isOneOfASeries(outline, entry))
            || (isFolded(id) && boxes <= comfortableBoxCount);
        return entry.kind == Outline::Kind::Group && (fitsWhole || !(entry.holdsPlumbing || isLargeBlock));
    };
    std::size_t shown = 1;
    std::vector<EntryId> level{Outline::root};
    while (!level.empty()) {
        std::vector<EntryId> next;
        auto after = shown;
        for (const auto group : level) {
            after +=
                std::max<std::size_t>(std::ranges::count_if(outline[group].children,
                                          [&](EntryId id) { return firsts[id] == id || boxes > comfortableBoxCount; }),
                    1)
                - 1;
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
        if (outline[id].kind == Outline::Kind::Group && !expansion[id] && !outline[id].holdsPlumbing)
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
