#include "core/layout/Layout.h"

#include "core/layout/Level.h"
#include "core/operators/Traits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope {
namespace {

using layout::Level;

constexpr double layerHeight = 52;
constexpr Rect outputSize{0, 0, 168, 30};

/// The levels of the expanded groups, with their members and nets. Nets are in the order of their values.
class Levels {
public:
    Levels(const Graph& graph, const Outline& outline, const Expansion& expansion, const std::vector<EntryId>& firsts,
        const LayoutOptions& options)
        : m_outline(outline), m_expansion(expansion), m_firsts(firsts), m_position(outline.entries().size()),
          m_latestIn(m_position.size()), m_latestOut(m_position.size())
    {
        const Rect layerSize{0, 0, options.boxWidth, layerHeight};
        for (EntryId id = 0; id < outline.size(); id = isOpen(id) ? id + 1 : outline[id].end) {
            if (isOpen(id))
                m_levels[id].framed = id != Outline::root;
            if (id == Outline::root || firsts[id] != id)
                continue;
            auto& members = m_levels[outline[id].parent].members;
            m_position[id] = static_cast<int>(members.size());
            members.push_back({id, outline[id].kind == Outline::Kind::Output ? outputSize : layerSize,
                isOpen(id) ? &m_levels[id] : nullptr});
        }
        std::multimap<ValueId, EntryId> outputs;
        for (const auto id : outline[Outline::root].children) {
            if (outline[id].kind == Outline::Kind::Output)
                outputs.emplace(outline[id].value, id);
        }
        for (ValueId value = 0; value < std::ssize(graph.values); ++value) {
            const auto source = outline.sourceOf(value);
            if (source == noEntry)
                continue;
            for (const auto consumer : graph.value(value).consumers) {
                if (!options.hidesAuxiliary || !isAuxiliary(graph, value, consumer))
                    connect(value, source, outline.entryOf(consumer), consumer);
            }
            for (auto [output, end] = outputs.equal_range(value); output != end; ++output)
                connect(value, source, output->second, static_cast<LayerId>(graph.layers.size()));
        }
    }

    /// By entry, so outer levels come first.
    std::map<EntryId, Level>& all() { return m_levels; }

private:
    /// The last value that was led somewhere, and which of its net's targets that is.
    struct Latest {
        ValueId value = noValue;
        std::size_t index = 0;
    };

    bool isOpen(EntryId id) const
    {
        return id == Outline::root || (m_expansion[id] && m_outline[id].kind == Outline::Kind::Group);
    }

    /// Inside what prepares such things, their edges are all that there is to see. An input keeps its way to them too.
    bool isAuxiliary(const Graph& graph, ValueId value, LayerId consumer) const
    {
        const auto [source, target] = std::pair(m_outline.sourceOf(value), m_outline.entryOf(consumer));
        if (target == noEntry || m_outline[source].kind == Outline::Kind::Input)
            return target != noEntry && traitsOf(graph.layer(consumer)).kind == OpKind::ShapeQuery;
        if (m_outline.roleOf(value) != EdgeRole::Auxiliary)
            return m_outline.isPlumbing(consumer);
        const auto prepares = [&](ValueId id) { return m_outline.roleOf(id) == EdgeRole::Auxiliary; };
        return m_outline[source].parent != m_outline[target].parent
            || !std::ranges::all_of(graph.layer(consumer).writes(), prepares);
    }

    /// Joins two members of a group, either of which may be noEntry for the outside.
    void addTarget(EntryId group, ValueId value, EntryId source, EntryId target, LayerId consumer)
    {
        const auto memberOf = [&](EntryId entry) { return entry == noEntry ? Level::outside : m_position[entry]; };
        auto& nets = m_levels[group].nets;
        if (nets.empty() || nets.back().value != value)
            nets.push_back({value, memberOf(source), {}, m_outline.roleOf(value) == EdgeRole::Residual});
        auto& targets = nets.back().targets;
        auto& latest = target == noEntry ? m_latestOut[group] : m_latestIn[target];
        if (latest.value != value) {
            latest = {value, targets.size()};
            targets.push_back({memberOf(target), consumer});
        }
        targets[latest.index].lastConsumer = std::max(targets[latest.index].lastConsumer, consumer);
    }

    /// Leads a value out of the groups around its source, across the group that holds both ends, and in to its target.
    void connect(ValueId value, EntryId source, EntryId target, LayerId consumer)
    {
        if (target == noEntry)
            return;
        source = m_firsts[visibleEntry(m_outline, m_expansion, source)];
        target = m_firsts[visibleEntry(m_outline, m_expansion, target)];
        if (source == target)
            return;
        for (; !m_outline.contains(m_outline[source].parent, target); source = m_outline[source].parent)
            addTarget(m_outline[source].parent, value, source, noEntry, consumer);
        for (; m_outline[target].parent != m_outline[source].parent; target = m_outline[target].parent)
            addTarget(m_outline[target].parent, value, noEntry, target, consumer);
        addTarget(m_outline[source].parent, value, source, target, consumer);
    }

    const Outline& m_outline;
    const Expansion& m_expansion;
    const std::vector<EntryId>& m_firsts;
    std::vector<int> m_position;
    std::vector<Latest> m_latestIn; ///< by entry
    std::vector<Latest> m_latestOut;
    std::map<EntryId, Level> m_levels;
};

/// A module may need shapes at several stages. Without their edges, nothing keeps those groups apart.
void gatherPlumbing(const Outline& outline, const Expansion& expansion, std::vector<EntryId>& firsts)
{
    for (const auto& parent : outline.entries()) {
        auto first = noEntry;
        for (const auto id : parent.children) {
            if (outline[id].holdsPlumbing && !expansion[id])
                firsts[id] = first = first == noEntry ? id : first;
        }
    }
}

} // namespace

Rect Link::bounds() const
{
    return {std::min(from.x, to.x), from.y, std::abs(to.x - from.x), to.y - from.y};
}

std::vector<EntryId> Layout::entriesAt(const Outline& outline, EntryId entry) const
{
    std::vector entries{entry};
    for (auto each = outline[entry].end; each <= lastInBox[entry]; each = outline[each].end) {
        if (firstInBox[each] == entry)
            entries.push_back(each);
    }
    return entries;
}

Layout layOut(const Graph& graph, const Outline& outline, const Expansion& expansion, const LayoutOptions& options)
{
    std::vector<EntryId> own(outline.entries().size());
    std::iota(own.begin(), own.end(), 0);
    auto firsts = options.foldsAlike ? firstsOfFolds(outline, expansion) : own;
    if (options.hidesAuxiliary)
        gatherPlumbing(outline, expansion, firsts);
    Levels levels(graph, outline, expansion, firsts, options);
    for (auto inner = levels.all().rbegin(); inner != levels.all().rend(); ++inner) {
        for (auto& member : inner->second.members) {
            if (member.inner != nullptr)
                member.rect = {0, 0, member.inner->width, member.inner->height};
        }
        arrange(inner->second);
    }

    const auto& top = levels.all()[Outline::root];
    Layout result{.width = top.width, .height = top.height, .places = std::vector<Rect>(outline.entries().size())};
    for (const auto& [group, level] : levels.all()) {
        const auto origin = result.places[group];
        for (const auto& [entry, rect, inner] : level.members) {
            result.places[entry] = {origin.x + rect.x, origin.y + rect.y, rect.width, rect.height};
            (inner != nullptr ? result.frames : result.boxes).push_back({entry, result.places[entry]});
        }
        for (auto link : level.links) {
            link.from = {origin.x + link.from.x, origin.y + link.from.y};
            link.to = {origin.x + link.to.x, origin.y + link.to.y};
            result.links.push_back(link);
        }
    }
    result.firstInBox = firsts;
    result.lastInBox = own;
    for (const auto id : own) {
        result.places[id] = result.places[firsts[id]];
        result.lastInBox[firsts[id]] = id;
    }
    return result;
}

} // namespace tensorscope
