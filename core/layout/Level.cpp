#include "core/layout/Level.h"

#include "core/layout/Ranks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tensorscope::layout {
namespace {

constexpr double rowGap = 30;
constexpr double sidePadding = 22;
constexpr double stubLength = 16;
constexpr double anchorSpacing = 44;

/// Each member's row, from 1. Members sit as high as they can, except that side chains, such as a mask's or a
/// weight's, sink to where they are used.
std::vector<int> assignRanks(const Level& level)
{
    const auto count = static_cast<int>(level.members.size());
    std::vector<std::vector<int>> successors(count);
    std::vector<bool> anchored(count);
    for (const auto& net : level.nets) {
        for (const auto& target : net.targets) {
            if (target.member != Level::outside && net.source == Level::outside)
                anchored[target.member] = true;
            else if (target.member != Level::outside)
                successors[net.source].push_back(target.member);
        }
    }
    std::vector<int> rank(count, 1);
    std::vector<int> below(count, 0);
    int deepest = 0;
    for (int member = 0; member < count; ++member) {
        deepest = std::max(deepest, rank[member]);
        for (const auto next : successors[member])
            rank[next] = std::max(rank[next], rank[member] + 1);
        for (const auto next : successors[count - 1 - member])
            below[count - 1 - member] = std::max(below[count - 1 - member], below[next] + 1);
    }
    for (int member = 0; member < count; ++member) {
        if (anchored[member] || rank[member] + below[member] == deepest) {
            anchored[member] = true;
            for (const auto next : successors[member])
                anchored[next] = true;
        }
    }
    for (int member = count - 1; member >= 0; --member) {
        if (!anchored[member] && !successors[member].empty())
            rank[member] = rank[std::ranges::min(successors[member], {}, [&](int next) { return rank[next]; })] - 1;
    }
    return rank;
}

/// Lays out one level. Its members are the first nodes of the ranks; row 0 holds the ways in and the last row the
/// ways out.
class Arrangement {
public:
    explicit Arrangement(Level& level) : m_level(level)
    {
        const auto rank = assignRanks(level);
        for (std::size_t member = 0; member < rank.size(); ++member)
            m_ranks.add(rank[member], level.members[member].rect.width);
        m_ranks.rows.resize(std::max<std::size_t>(m_ranks.rows.size(), 1) + 1);
        m_exitRank = static_cast<int>(m_ranks.rows.size()) - 1;

        const auto longest = longestRoute();
        for (const auto& net : level.nets)
            thread(net, longest);
        untangle(m_ranks);
        straighten(m_ranks);
        placeAcross();
        spreadAnchors();
        placeDown();
        route();
    }

private:
    struct End {
        int node = -1; ///< -1 for a stub's loose end
        double offset = 0;
    };
    struct Hop {
        ValueId value;
        End upper;
        End lower;
        LayerId lastConsumer;
        bool isSpine = false;
    };

    bool isMember(int node) const { return node >= 0 && node < std::ssize(m_level.members); }
    bool isBox(int node) const { return isMember(node) && m_level.members[node].inner == nullptr; }
    int rankOf(const Level::Net& net) const
    {
        return net.source == Level::outside ? 0 : m_ranks.nodes[net.source].rank;
    }
    int rankOf(const Level::Target& target) const
    {
        return target.member == Level::outside ? m_exitRank : m_ranks.nodes[target.member].rank;
    }
    double xOf(const End& end) const { return m_ranks.nodes[end.node].x + end.offset; }

    /// The most rows that a net may span, so that the points that edges pass through stay in proportion.
    int longestRoute() const
    {
        std::vector<int> spans;
        for (const auto& net : m_level.nets) {
            int span = 0;
            for (const auto& target : net.targets)
                span = std::max(span, rankOf(target) - rankOf(net));
            spans.push_back(span);
        }
        std::ranges::sort(spans);
        auto budget = 20'000 + 6 * std::ssize(m_level.members);
        for (const auto span : spans) {
            if (budget -= span - 1; budget < 0)
                return span - 1;
        }
        return m_exitRank;
    }

    End endAt(int member, ValueId value, bool leaving) const
    {
        const auto* inner = m_level.members[member].inner;
        if (inner == nullptr)
            return {member, 0};
        const auto& ports = leaving ? inner->exits : inner->entries;
        return {member, std::ranges::lower_bound(ports, value, {}, &Level::Port::value)->x - inner->width / 2};
    }

    End addPort(std::vector<Level::Port>& ports, ValueId value, int rank)
    {
        ports.push_back({value});
        (rank == 0 ? m_entryNodes : m_exitNodes).push_back(m_ranks.add(rank, 0));
        return {m_ranks.rows[rank].back(), 0};
    }

    void addHop(const Hop& hop)
    {
        m_hops.push_back(hop);
        if (hop.upper.node >= 0 && hop.lower.node >= 0)
            m_ranks.connect(hop.upper.node, hop.upper.offset, hop.lower.node, hop.lower.offset, hop.isSpine);
    }

    /// Runs one trunk down from the source, from which each target branches off just above its row.
    void thread(const Level::Net& net, int longest)
    {
        auto targets = net.targets;
        std::ranges::stable_sort(targets, {}, [&](const Level::Target& target) { return rankOf(target); });
        std::vector<LayerId> lastBeyond(targets.size() + 1, noLayer);
        for (auto i = targets.size(); i-- > 0;)
            lastBeyond[i] = std::max(lastBeyond[i + 1], targets[i].lastConsumer);

        auto trunk =
            net.source == Level::outside ? addPort(m_level.entries, net.value, 0) : endAt(net.source, net.value, true);
        auto reached = rankOf(net);
        for (std::size_t i = 0; i < targets.size(); ++i) {
            const auto& target = targets[i];
            if (trunk.node >= 0 && rankOf(target) - rankOf(net) > longest) {
                addHop({net.value, trunk, {}, lastBeyond[i]});
                trunk = {};
            }
            while (trunk.node >= 0 && reached + 1 < rankOf(target)) {
                const End point{m_ranks.add(++reached, 0), 0};
                addHop({net.value, std::exchange(trunk, point), point, lastBeyond[i], net.isResidual});
            }
            const auto end = target.member == Level::outside ? addPort(m_level.exits, net.value, m_exitRank)
                                                             : endAt(target.member, net.value, false);
            addHop({net.value, trunk, end, target.lastConsumer, net.isResidual && i + 1 == targets.size()});
        }
    }

    void placeAcross()
    {
        auto left = std::numeric_limits<double>::max();
        auto right = std::numeric_limits<double>::lowest();
        for (const auto& node : m_ranks.nodes) {
            left = std::min(left, node.x - node.width / 2);
            right = std::max(right, node.x + node.width / 2);
        }
        const auto padding = m_level.framed ? sidePadding : 0;
        m_level.width = m_ranks.nodes.empty() ? 0 : 2 * std::ceil((right - left) / 2) + 2 * padding;
        for (auto& node : m_ranks.nodes)
            node.x = std::round(node.x + padding - left);
        for (std::size_t i = 0; i < m_entryNodes.size(); ++i)
            m_level.entries[i].x = m_ranks.nodes[m_entryNodes[i]].x;
        for (std::size_t i = 0; i < m_exitNodes.size(); ++i)
            m_level.exits[i].x = m_ranks.nodes[m_exitNodes[i]].x;
    }

    /// Gives the values that arrive at one box a place each along its top, in the order in which they come.
    void spreadAnchors()
    {
        std::vector<std::vector<Hop*>> arrivals(m_level.members.size());
        for (auto& hop : m_hops) {
            if (isBox(hop.lower.node))
                arrivals[hop.lower.node].push_back(&hop);
        }
        for (std::size_t member = 0; member < arrivals.size(); ++member) {
            auto& hops = arrivals[member];
            const auto& node = m_ranks.nodes[member];
            std::ranges::stable_sort(
                hops, {}, [&](const Hop* hop) { return hop->upper.node < 0 ? -1 : xOf(hop->upper); });
            const auto count = static_cast<double>(hops.size());
            const auto spacing = std::min(anchorSpacing, 0.8 * node.width / std::max(count, 1.0));
            const auto spine = std::ranges::find(hops, true, &Hop::isSpine);
            const auto middle =
                spine != hops.end() && count <= 3 ? static_cast<double>(spine - hops.begin()) : (count - 1) / 2;
            for (std::size_t i = 0; i < hops.size(); ++i)
                hops[i]->lower.offset = std::round((static_cast<double>(i) - middle) * spacing);
        }
    }

    void placeDown()
    {
        std::vector<double> lean(m_ranks.rows.size());
        for (const auto& hop : m_hops) {
            if (hop.upper.node >= 0 && hop.lower.node >= 0) {
                auto& most = lean[m_ranks.nodes[hop.upper.node].rank];
                most = std::max(most, std::abs(xOf(hop.upper) - xOf(hop.lower)));
            }
        }
        double y = 0;
        for (int rank = 0; rank <= m_exitRank; ++rank) {
            m_tops.push_back(y);
            double height = rank == 0 && m_level.framed ? Layout::headerHeight - 12 : 0;
            for (const auto node : m_ranks.rows[rank]) {
                if (isMember(node)) {
                    auto& rect = m_level.members[node].rect;
                    rect = {m_ranks.nodes[node].x - rect.width / 2, y, rect.width, rect.height};
                    height = std::max(height, rect.height);
                }
            }
            m_bottoms.push_back(y + height);
            const bool outermost = rank == 0 || rank >= m_exitRank - 1;
            const auto gap = rank == 0 ? 14 : rank == m_exitRank - 1 ? rowGap - 4 : rowGap;
            // Edges that lean far get more room, so that they do not run flat along the boxes.
            y += height + (outermost && !m_level.framed ? 0 : gap + std::round(std::min(lean[rank] / 8, 60.0)));
        }
        m_level.height = m_tops.back();
    }

    void route()
    {
        // The link that ends at each node's point, which the next upright one extends.
        std::vector<int> arriving(m_ranks.nodes.size(), -1);
        std::vector<bool> started(m_ranks.nodes.size());
        ValueId previous = noValue;
        for (const auto& hop : m_hops) {
            if (hop.upper.node < 0) {
                const Point to{xOf(hop.lower), m_tops[m_ranks.nodes[hop.lower.node].rank]};
                m_level.links.push_back({hop.value, {to.x, to.y - stubLength}, to, hop.lastConsumer, false, true});
                continue;
            }
            const auto upper = hop.upper.node;
            const auto rank = m_ranks.nodes[upper].rank;
            const Point from{xOf(hop.upper), m_bottoms[rank]};
            bool labelled = isBox(upper) && !started[upper];
            if (std::exchange(previous, hop.value) != hop.value || !isMember(upper)) {
                const auto start = isMember(upper) ? m_level.members[upper].rect.bottom() : m_tops[rank];
                if (start < from.y && (isMember(upper) || !started[upper])) {
                    arriving[upper] = extend(isMember(upper) ? -1 : arriving[upper],
                        {hop.value, {from.x, start}, from, lastFrom(hop), std::exchange(labelled, false)});
                }
            }
            started[upper] = true;
            if (hop.lower.node < 0) {
                m_level.links.push_back(
                    {hop.value, from, {from.x, from.y + stubLength}, hop.lastConsumer, labelled, true});
                continue;
            }
            const Link link{hop.value, from, {xOf(hop.lower), m_tops[rank + 1]}, hop.lastConsumer, labelled};
            arriving[hop.lower.node] = extend(isMember(upper) ? -1 : arriving[upper], link);
        }
    }

    /// The latest consumer of everything that branches off where this hop starts. Such hops are adjacent.
    LayerId lastFrom(const Hop& first) const
    {
        auto last = noLayer;
        const auto* end = m_hops.data() + m_hops.size();
        for (const auto* hop = &first; hop != end && hop->value == first.value && hop->upper.node == first.upper.node;
            ++hop)
            last = std::max(last, hop->lastConsumer);
        return last;
    }

    int extend(int previous, const Link& link)
    {
        auto& links = m_level.links;
        if (previous >= 0 && links[previous].from.x == link.to.x && link.from.x == link.to.x
            && links[previous].lastConsumer == link.lastConsumer) {
            links[previous].to = link.to;
            return previous;
        }
        links.push_back(link);
        return static_cast<int>(links.size()) - 1;
    }

    Level& m_level;
    Ranks m_ranks;
    int m_exitRank = 0;
    std::vector<Hop> m_hops;
    std::vector<int> m_entryNodes;
    std::vector<int> m_exitNodes;
    std::vector<double> m_tops;
    std::vector<double> m_bottoms;
};

} // namespace

void arrange(Level& level)
{
    const Arrangement arrangement(level);
}

} // namespace tensorscope::layout
