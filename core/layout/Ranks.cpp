#include "core/layout/Ranks.h"

#include <algorithm>

namespace tensorscope::layout {
namespace {

constexpr int sweeps = 5;

/// Sorts a row by the mean position of each node's neighbours on one side. Nodes without any stay where they are.
void sortRow(Ranks& ranks, std::vector<int>& row, bool byAbove)
{
    std::vector<std::pair<double, int>> movable;
    std::vector<int> slots;
    for (const auto id : row) {
        const auto& arcs = byAbove ? ranks.nodes[id].above : ranks.nodes[id].below;
        if (arcs.empty())
            continue;
        double total = 0;
        for (const auto& arc : arcs)
            total += ranks.nodes[arc.node].position + arc.there / (ranks.nodes[arc.node].width + 1);
        movable.emplace_back(total / static_cast<double>(arcs.size()), id);
        slots.push_back(ranks.nodes[id].position);
    }
    std::ranges::stable_sort(movable, {}, &std::pair<double, int>::first);
    for (std::size_t i = 0; i < slots.size(); ++i) {
        row[slots[i]] = movable[i].second;
        ranks.nodes[movable[i].second].position = slots[i];
    }
}

} // namespace

int Ranks::add(int rank, double width)
{
    if (rank >= std::ssize(rows))
        rows.resize(rank + 1);
    const auto id = static_cast<int>(nodes.size());
    nodes.push_back({.rank = rank, .position = static_cast<int>(rows[rank].size()), .width = width});
    rows[rank].push_back(id);
    return id;
}

void Ranks::connect(int upper, double upperOffset, int lower, double lowerOffset, bool isSpine)
{
    nodes[upper].below.push_back({lower, upperOffset, lowerOffset, isSpine});
    nodes[lower].above.push_back({upper, lowerOffset, upperOffset, isSpine});
}

void untangle(Ranks& ranks)
{
    const auto count = ranks.rows.size();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        const bool downwards = sweep % 2 == 0;
        for (std::size_t step = 0; step < count; ++step) {
            if (auto& row = ranks.rows[downwards ? step : count - 1 - step]; row.size() > 1)
                sortRow(ranks, row, downwards);
        }
    }
}

} // namespace tensorscope::layout
