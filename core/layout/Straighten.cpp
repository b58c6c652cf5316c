#include "core/layout/Ranks.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ranges>

namespace tensorscope::layout {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr std::size_t fewArcs = 8;

double separation(const Ranks::Node& a, const Ranks::Node& b)
{
    const bool bothPoints = a.width == 0 && b.width == 0;
    return (a.width + b.width) / 2 + (bothPoints ? 16 : 36);
}

/// What lies in line along an upright block: the ends of its arcs, or the centres of its nodes.
enum class Aligning : std::uint8_t { Arcs, Centres };

/// One of the four placements: nodes join upright blocks from above or below, packed to the left or the right.
/// Packing to the right is done in a mirror.
class Placement {
public:
    Placement(const Ranks& ranks, Aligning aligning, bool fromAbove, bool mirrored)
        : m_ranks(ranks), m_aligning(aligning), m_fromAbove(fromAbove), m_mirrored(mirrored),
          m_block(ranks.nodes.size()), m_shift(ranks.nodes.size())
    {
        std::iota(m_block.begin(), m_block.end(), 0);
        const auto count = ranks.rows.size();
        for (std::size_t step = 1; step < count; ++step)
            alignRow(ranks.rows[fromAbove ? step : count - 1 - step]);
    }

    std::vector<double> centres() const
    {
        auto x = packBlocks();
        std::vector<double> result(x.size());
        for (std::size_t id = 0; id < x.size(); ++id)
            result[id] = (x[m_block[id]] + m_shift[id]) * direction();
        return result;
    }

private:
    double direction() const { return m_mirrored ? -1 : 1; }
    int inRow(const std::vector<int>& row, std::size_t i) const { return row[m_mirrored ? row.size() - 1 - i : i]; }
    int place(int id) const { return m_mirrored ? -m_ranks.nodes[id].position : m_ranks.nodes[id].position; }
    const std::vector<Ranks::Arc>& arcsOf(int id) const
    {
        return m_fromAbove ? m_ranks.nodes[id].above : m_ranks.nodes[id].below;
    }

    /// The far end of a long edge's middle stretch, which no other alignment may cross; else -1.
    int trunkFrom(int id) const
    {
        const auto& arcs = arcsOf(id);
        return m_ranks.nodes[id].width == 0 && arcs.size() == 1 && m_ranks.nodes[arcs[0].node].width == 0 ? arcs[0].node
                                                                                                          : -1;
    }

    void alignRow(const std::vector<int>& row)
    {
        std::vector<int> nextTrunk(row.size() + 1, std::numeric_limits<int>::max());
        for (auto i = row.size(); i-- > 0;) {
            const auto trunk = trunkFrom(inRow(row, i));
            nextTrunk[i] = trunk < 0 ? nextTrunk[i + 1] : std::min(nextTrunk[i + 1], place(trunk));
        }
        auto taken = std::numeric_limits<int>::min();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const auto id = inRow(row, i);
            auto arcs = arcsOf(id);
            const bool isOnSpine = std::ranges::any_of(arcs, &Ranks::Arc::isSpine);
            std::erase_if(arcs, [&](const Ranks::Arc& arc) {
                const auto& other = m_ranks.nodes[arc.node];
                const auto& onward = m_fromAbove ? other.below : other.above;
                return !arc.isSpine
                    && (isOnSpine || (onward.size() <= fewArcs && std::ranges::any_of(onward, &Ranks::Arc::isSpine)));
            });
            if (arcs.empty())
                continue;
            std::ranges::sort(
                arcs, {}, [&](const Ranks::Arc& arc) { return std::pair(place(arc.node), arc.there * direction()); });
            for (const auto& arc : {arcs[(arcs.size() - 1) / 2], arcs[arcs.size() / 2]}) {
                if (place(arc.node) > taken && place(arc.node) < nextTrunk[i + 1]) {
                    m_block[id] = m_block[arc.node];
                    if (m_aligning == Aligning::Arcs)
                        m_shift[id] = m_shift[arc.node] + (arc.there - arc.here) * direction();
                    taken = place(arc.node);
                    break;
                }
            }
        }
    }

    /// Each block's x: as far left as the blocks beside it allow, then up against those on its right.
    std::vector<double> packBlocks() const
    {
        const auto count = m_block.size();
        std::vector<std::vector<std::pair<int, double>>> onRight(count);
        std::vector<int> waiting(count);
        for (const auto& row : m_ranks.rows) {
            for (std::size_t i = 1; i < row.size(); ++i) {
                const auto left = inRow(row, i - 1);
                const auto right = inRow(row, i);
                onRight[m_block[left]].emplace_back(m_block[right],
                    m_shift[left] - m_shift[right] + separation(m_ranks.nodes[left], m_ranks.nodes[right]));
                ++waiting[m_block[right]];
            }
        }
        std::vector<int> order;
        for (int id = 0; id < std::ssize(m_block); ++id) {
            if (m_block[id] == id && waiting[id] == 0)
                order.push_back(id);
        }
        std::vector<double> x(count);
        for (std::size_t next = 0; next < order.size(); ++next) {
            for (const auto& [right, gap] : onRight[order[next]]) {
                x[right] = std::max(x[right], x[order[next]] + gap);
                if (--waiting[right] == 0)
                    order.push_back(right);
            }
        }
        for (const auto block : order | std::views::reverse) {
            auto limit = infinity;
            for (const auto& [right, gap] : onRight[block])
                limit = std::min(limit, x[right] - gap);
            if (limit < infinity)
                x[block] = limit;
        }
        return x;
    }

    const Ranks& m_ranks;
    Aligning m_aligning;
    bool m_fromAbove;
    bool m_mirrored;
    std::vector<int> m_block;
    std::vector<double> m_shift;
};

/// A placement that walks sideways down a long graph is far wider than the others.
double widthOf(const Ranks& ranks, const std::vector<double>& centres)
{
    auto left = infinity;
    auto right = -infinity;
    for (std::size_t id = 0; id < centres.size(); ++id) {
        left = std::min(left, centres[id] - ranks.nodes[id].width / 2);
        right = std::max(right, centres[id] + ranks.nodes[id].width / 2);
    }
    return right - left;
}

/// A mean of placements keeps every gap that each of them keeps, and centres a fork over its branches.
std::vector<double> balancedCentres(const Ranks& ranks, Aligning aligning)
{
    const auto place = [&](bool fromAbove, bool mirrored) {
        return Placement(ranks, aligning, fromAbove, mirrored).centres();
    };
    const std::array placements{place(true, false), place(true, true), place(false, false), place(false, true)};
    std::array<double, 4> widths{};
    std::ranges::transform(placements, widths.begin(), [&](const auto& centres) { return widthOf(ranks, centres); });

    const auto widest = 1.5 * std::ranges::min(widths);
    const auto used = static_cast<double>(std::ranges::count_if(widths, [&](double width) { return width <= widest; }));
    std::vector<double> centres(ranks.nodes.size());
    for (std::size_t id = 0; id < centres.size(); ++id) {
        for (std::size_t i = 0; i < placements.size(); ++i)
            centres[id] += widths[i] <= widest ? placements[i][id] / used : 0;
    }
    return centres;
}

bool hasOffCentreArc(const Ranks::Node& node)
{
    return std::ranges::any_of(node.below, [](const Ranks::Arc& arc) { return arc.here != 0 || arc.there != 0; });
}

} // namespace

void straighten(Ranks& ranks)
{
    auto centres = balancedCentres(ranks, Aligning::Arcs);
    // Frames that are entered at one side and left at another make a staircase if every arc between them is upright.
    if (std::ranges::any_of(ranks.nodes, hasOffCentreArc)) {
        if (auto stacked = balancedCentres(ranks, Aligning::Centres);
            1.1 * widthOf(ranks, stacked) < widthOf(ranks, centres))
            centres = std::move(stacked);
    }
    for (std::size_t id = 0; id < centres.size(); ++id)
        ranks.nodes[id].x = centres[id];
}

} // namespace tensorscope::layout
