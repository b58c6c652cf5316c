#pragma once

#include "core/formats/pytorch/Aliases.h"
#include "core/formats/pytorch/Origins.h"
#include "core/formats/pytorch/Targets.h"
#include "core/graph/GraphBuilder.h"

#include <set>
#include <unordered_set>

namespace tensorscope::pytorch {

/// Makes one Graph of an exported program's nodes. Regions of no_grad and autocast are dissolved into it.
class NodeReader {
public:
    /// What the names of one of the program's graphs stand for.
    struct Frame {
        const Json& graph;
        std::map<std::string, Aliases::Id> tensors;
        /// Placeholders that become values only if they are read.
        std::map<std::string, std::function<Aliases::Id()>> waiting;
        bool isWithoutGradient = false;
        bool autocasts = false;
        int depth = 0;
    };

    NodeReader(Origins& origins, int version);

    /// A value that no layer makes. If its name is taken, it gets one like it.
    Aliases::Id addValue(Value value, bool isLiteral = false);
    ValueId addInput(Frame& frame, const Json& argument);
    void readNodes(Frame& frame);
    /// Gives noValue for an output that is a constant or None.
    ValueId addOutput(Frame& frame, const Json& argument);
    /// The values without a layer that the program writes to.
    const std::set<ValueId>& overwritten() const { return m_overwritten; }
    Graph finish();

private:
    ValueId newValue(const std::string& name);
    ValueId declared(const Frame& frame, const Json& argument);
    void addLayer(Layer& layer);
    Aliases::Id tensorNamed(Frame& frame, const std::string& name);
    void readNode(Frame& frame, const Json& node);
    void readRegion(Frame& frame, const Json& node, bool setsGradient);
    void readArguments(Frame& frame, const Json& node, const Target& target, Layer& layer);
    std::shared_ptr<const Graph> bodyOf(const Frame& frame, const Json& graph);
    void bindResults(Frame& frame, const Json& node, const Target& target, Layer& layer);

    Origins& m_origins;
    int m_version;
    GraphBuilder m_builder;
    Aliases m_aliases;
    std::vector<Layer> m_layers;
    std::unordered_set<std::string> m_valueNames;
    std::map<std::string, int> m_uses; ///< of the names of layers and values
    std::set<ValueId> m_sources;
    std::set<ValueId> m_overwritten;
    std::map<ValueId, std::string> m_outputNames;
    std::vector<ValueId> m_outputs;
};

} // namespace tensorscope::pytorch
