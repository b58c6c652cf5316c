#include "core/formats/tfjs/Flow.h"

#include "core/formats/tfjs/Assembly.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::tfjs {
namespace {

bool onlyHandsOn(std::string_view op)
{
    return op == "Enter" || op == "LoopCond" || op == "NextIteration";
}

} // namespace

Flow::Flow(std::vector<GraphNode> nodes)
    : m_nodes(std::move(nodes)), m_ranks(m_nodes.size()), m_isRead(m_nodes.size()), m_frameOf(m_nodes.size()),
      m_branchDepth(m_nodes.size())
{
    for (int id = 0; id < std::ssize(m_nodes); ++id)
        m_ids.emplace(m_nodes[id].name, id);
    for (int id = 0; id < std::ssize(m_nodes); ++id) {
        const auto& each = node(id);
        if ((onlyHandsOn(each.op) || each.op == "Exit") && (each.inputs.empty() || find(each.inputs[0].node) < 0))
            fail("{} ({}): nothing gives its input", each.name, each.op);
        for (const auto before : predecessorsOf(id))
            m_isRead[before] = true;
    }
    sortNodes();
    std::unordered_map<std::string, int> framesByName;
    for (int rank = 0; const auto id : m_order) {
        m_ranks[id] = rank++;
        place(id, framesByName);
    }
    for (const auto id : m_order) {
        if (node(id).op == "Exit")
            linkExit(id);
    }
}

int Flow::find(const std::string& name) const
{
    const auto found = m_ids.find(name);
    return found == m_ids.end() ? -1 : found->second;
}

/// Without the edge that closes a loop.
std::vector<int> Flow::predecessorsOf(int id) const
{
    std::vector<int> found;
    for (const auto& input : node(id).inputs)
        found.push_back(find(input.node));
    for (const auto& control : node(id).controls)
        found.push_back(find(control));
    std::erase_if(found,
        [&](int before) { return before < 0 || (node(id).op == "Merge" && node(before).op == "NextIteration"); });
    return found;
}

void Flow::sortNodes()
{
    enum State : std::uint8_t { Unseen, Open, Placed };
    std::vector states(m_nodes.size(), Unseen);
    std::vector<int> pending;
    // The last is taken first: so those that nothing reads are, in the file's order.
    for (const bool areRead : {true, false}) {
        for (auto id = static_cast<int>(m_nodes.size()); id-- > 0;) {
            if (isRead(id) == areRead)
                pending.push_back(id);
        }
    }
    while (!pending.empty()) {
        const auto id = pending.back();
        if (states[id] != Unseen) {
            if (std::exchange(states[id], Placed) == Open)
                m_order.push_back(id);
            pending.pop_back();
            continue;
        }
        states[id] = Open;
        const auto earlier = predecessorsOf(id);
        for (auto before = earlier.rbegin(); before != earlier.rend(); ++before) {
            if (states[*before] == Open)
                fail("the graph has a cycle: {} needs its own result", node(id).name);
            if (states[*before] == Unseen)
                pending.push_back(*before);
        }
    }
}

void Flow::place(int id, std::unordered_map<std::string, int>& framesByName)
{
    const auto& each = node(id);
    auto& index = m_frameOf[id];
    auto& branchDepth = m_branchDepth[id];
    for (const auto before : predecessorsOf(id))
        index = frame(frameOf(before)).depth > frame(index).depth ? frameOf(before) : index;
    branchDepth = branchDepthOfData(id);
    for (const auto& guard : guardsOf(id))
        branchDepth = std::max(branchDepth, m_branchDepth[find(guard.node)]);

    if (each.op == "Enter") {
        const auto name = attributeIn<std::string>(each.attributes, "frame_name").value_or("");
        const auto [entry, isNew] = framesByName.try_emplace(name, m_frames.size());
        if (isNew)
            m_frames.push_back({entry->first, index, frame(index).depth + 1});
        index = entry->second;
        checkNesting(frame(index).depth);
        m_frames[index].enters.push_back(id);
        m_frames[index].branchDepth = std::max(frame(index).branchDepth, std::exchange(branchDepth, 0));
    } else if (each.op == "Exit") {
        branchDepth = frame(index).branchDepth;
        index = frame(index).parent;
    } else if (each.op == "LoopCond") {
        m_frames[index].condition = id;
    } else if (isLoopMerge(id)) {
        if (inputOfKind(id, "Enter") < 0)
            fail("{} (Merge): it closes a loop that no Enter begins", each.name);
        m_frames[index].variables.push_back({id, inputOfKind(id, "Enter"), inputOfKind(id, "NextIteration")});
    } else if (each.op == "Merge") {
        branchDepth = std::max(branchDepth - 1, 0);
    } else if (each.op == "Switch" && !isLoopSwitch(id)) {
        ++branchDepth;
    }
}

void Flow::linkExit(int id)
{
    auto& loop = m_frames[frameLeftBy(id)];
    auto source = find(origin(node(id).inputs[0]).node);
    while (source >= 0 && node(source).op == "Identity" && !node(source).inputs.empty())
        source = find(origin(node(source).inputs[0]).node);
    const auto variable = std::ranges::find(loop.variables, source, &Frame::Variable::merge);
    if (variable == loop.variables.end() || loop.condition < 0 || frameLeftBy(id) == 0)
        fail("{} (Exit): it leaves no loop that has a Merge, a NextIteration and a LoopCond", node(id).name);
    if (variable->exit < 0)
        variable->exit = id;
    else
        m_sameExit[id] = variable->exit;
}

int Flow::inputOfKind(int id, std::string_view op) const
{
    for (const auto& input : node(id).inputs) {
        if (const auto before = find(input.node); before >= 0 && node(before).op == op)
            return before;
    }
    return -1;
}

bool Flow::isLoopMerge(int id) const
{
    return node(id).op == "Merge" && inputOfKind(id, "NextIteration") >= 0;
}

bool Flow::isLoopSwitch(int id) const
{
    return node(id).op == "Switch" && inputOfKind(id, "LoopCond") >= 0;
}

bool Flow::isPlumbing(int id) const
{
    return onlyHandsOn(node(id).op) || node(id).op == "Exit" || isLoopMerge(id) || isLoopSwitch(id);
}

Port Flow::origin(Port port) const
{
    for (auto id = find(port.node); id >= 0; id = find(port.node)) {
        if (const auto same = m_sameExit.find(id); same != m_sameExit.end())
            return {node(same->second).name};
        if (!onlyHandsOn(node(id).op) && !isLoopSwitch(id))
            break;
        port = node(id).inputs[0];
    }
    return port;
}

int Flow::branchDepthOfData(int id) const
{
    int depth = 0;
    for (const auto& input : node(id).inputs) {
        if (const auto before = find(input.node); before >= 0)
            depth = std::max(depth, m_branchDepth[before]);
    }
    return depth;
}

std::vector<Port> Flow::guardsOf(int id) const
{
    std::vector<Port> guards;
    const auto known = node(id).controls.empty() ? 0 : branchDepthOfData(id);
    for (const auto& control : node(id).controls) {
        // A Switch itself runs whichever side it takes.
        const auto before = find(control);
        if (before >= 0 && m_branchDepth[before] > known && node(before).op != "Switch" && node(id).op != "Merge")
            guards.push_back({control});
    }
    return guards;
}

} // namespace tensorscope::tfjs
