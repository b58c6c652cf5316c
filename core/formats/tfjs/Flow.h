#pragma once

#include "core/formats/tfjs/Nodes.h"

namespace tensorscope::tfjs {

/// A loop that is spelt out in Enter, Merge, Switch, LoopCond, NextIteration and Exit nodes.
struct Frame {
    /// A value that changes from one iteration to the next. Each member is a node.
    struct Variable {
        int merge;
        int enter;
        int next;
        int exit = -1;
    };

    std::string name;
    int parent = 0;
    std::size_t depth = 0;
    int branchDepth = 0;
    int condition = -1; ///< its LoopCond
    std::vector<int> enters;
    std::vector<Variable> variables;
};

/// The structure that a list of nodes only implies: their order, the loops that they are in, and the branches.
/// Nodes go by their positions, and frame 0 is what lies outside every loop.
class Flow {
public:
    /// Fails, naming a node, for a cycle that is no loop and for a loop that lacks a part.
    explicit Flow(std::vector<GraphNode> nodes);

    const GraphNode& node(int id) const { return m_nodes[id]; }
    /// -1 if there is no such node.
    int find(const std::string& name) const;
    /// Each after what it reads and waits for, and as soon before its first reader as can be.
    const std::vector<int>& order() const { return m_order; }
    int rankOf(int id) const { return m_ranks[id]; }
    bool isRead(int id) const { return m_isRead[id]; }
    /// The frame that a node's result lies in.
    int frameOf(int id) const { return m_frameOf[id]; }
    const Frame& frame(int index) const { return m_frames[index]; }
    /// The frame that an Exit leaves.
    int frameLeftBy(int exit) const { return m_frameOf[find(m_nodes[exit].inputs[0].node)]; }

    /// Whether a node only spells out a loop, so that it is no layer.
    bool isPlumbing(int id) const;
    /// What a port stands for once the plumbing is looked through: a loop's variable goes by its Merge.
    Port origin(Port port) const;
    /// The nodes that it waits for to learn that its branch is taken, as its data does not tell it.
    std::vector<Port> guardsOf(int id) const;

private:
    std::vector<int> predecessorsOf(int id) const;
    void sortNodes();
    void place(int id, std::unordered_map<std::string, int>& framesByName);
    void linkExit(int id);
    bool isLoopMerge(int id) const;
    bool isLoopSwitch(int id) const;
    int branchDepthOfData(int id) const;
    int inputOfKind(int id, std::string_view op) const;

    std::vector<GraphNode> m_nodes;
    std::unordered_map<std::string, int> m_ids;
    std::vector<int> m_order;
    std::vector<int> m_ranks; ///< positions in that order
    std::vector<bool> m_isRead;
    std::vector<int> m_frameOf;
    std::vector<int> m_branchDepth; ///< the Switches that lie before it without their Merges, within its frame
    std::vector<Frame> m_frames{1};
    std::unordered_map<int, int> m_sameExit; ///< an earlier one of the same variable
};

} // namespace tensorscope::tfjs
