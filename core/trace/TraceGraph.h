#pragma once

#include "core/trace/Origin.h"

namespace tensorscope {

/// A trace as a model.
struct TraceGraph {
    Model model;
    std::map<ValueId, Data> inputs; ///< the values that they had
    std::vector<ValueId> results; ///< in the order in which they were asked for
    std::vector<std::vector<int>> lines; ///< by value: the lines of the program that made it
};

/// The graph that leads to some results, with every variable as an input and no outputs. Layers and values carry the
/// program's names, and the layers of a model that it called are among them.
TraceGraph graphOfTrace(std::span<const TraceSource> results);

/// The same in plain ONNX, with outputs. If `inputs` are given, other variables are stored as weights. Fails for what
/// ONNX cannot say, and for an input that no output depends on.
Model onnxOfTrace(
    const std::map<std::string, Traced>& outputs, const std::optional<std::map<std::string, Traced>>& inputs);

/// Whether two graphs differ at most in their constants, attributes and shapes, so that one's ids fit the other.
bool haveSameStructure(const Graph& a, const Graph& b);

} // namespace tensorscope
