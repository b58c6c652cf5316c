#pragma once

#include <vector>

namespace tensorscope::layout {

/// Nodes in rows, with arcs only from one row to the next.
struct Ranks {
    struct Arc {
        int node = 0; ///< at the other end
        double here = 0; ///< where it meets this node, from its centre
        double there = 0; ///< where it meets the other
        bool isSpine = false; ///< whether it is upright at the cost of the others that meet its nodes
    };
    struct Node {
        int rank = 0;
        int position = 0; ///< in its row
        double width = 0; ///< 0 for a point that an edge passes through
        double x = 0; ///< of its centre
        std::vector<Arc> above;
        std::vector<Arc> below;
    };

    std::vector<Node> nodes;
    std::vector<std::vector<int>> rows;

    /// Appends a node to a row.
    int add(int rank, double width);
    void connect(int upper, double upperOffset, int lower, double lowerOffset, bool isSpine = false);
};

/// Reorders the rows so that few arcs cross, in a fixed number of sweeps.
void untangle(Ranks& ranks);

/// Sets each node's x, so that nothing overlaps and arcs are upright where they can be. The method is Brandes and
/// Köpf's, with arcs that meet their nodes off centre; those lean where that is much narrower.
void straighten(Ranks& ranks);

} // namespace tensorscope::layout
