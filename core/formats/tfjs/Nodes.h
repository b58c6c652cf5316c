#pragma once

#include "core/formats/tfjs/Document.h"
#include "core/graph/Graph.h"

/// The nodes of TensorFlow's GraphDef, as JSON has them.
namespace tensorscope::tfjs {

/// The most outputs that a node may have.
constexpr std::int64_t mostPorts = 65536;

/// One output of a node.
struct Port {
    std::string node;
    std::int64_t index = 0;

    /// The node's name, with ":1" and so on after its first output.
    std::string name() const;
};

struct GraphNode {
    std::string name;
    std::string op;
    std::vector<Port> inputs;
    std::vector<std::string> controls; ///< the nodes that must run before it
    Attributes attributes; ///< types by NumPy's names, and shapes as lists
    std::map<std::string, std::string> functions; ///< the names of those that it calls, by attribute
    Value declared; ///< a Placeholder's type and shape, or the values that a Const holds itself
};

/// Understands "name" and "name:1", and within a function "name:output:1" if the nodes are given.
Port portOf(std::string_view text, const std::unordered_map<std::string, std::string>& opsByName = {});
/// The operator of each node, by its name.
std::unordered_map<std::string, std::string> opsOf(std::span<const Json> nodes);
std::vector<GraphNode> readNodes(std::span<const Json> nodes);
/// The type and the shape in a Placeholder's attributes or a signature's entry.
Value declaredBy(const Json& type, const Json& shape);

} // namespace tensorscope::tfjs
