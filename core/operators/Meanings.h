#pragma once

#include "core/operators/Traits.h"

/// What follows from the traits of a graph's layers.
namespace tensorscope {

struct Lookup {
    ValueId table;
    ValueId indices;
};

/// For a layer that picks parts of a tensor by their positions, as an embedding does.
std::optional<Lookup> lookupOf(const Layer& layer);

/// Those of Layer::reads() whose values count, and not just their shape or their type.
std::vector<ValueId> valuesReadBy(const Layer& layer);

/// The function that has made a tensor's values into probabilities, or into their logarithms.
struct FinalActivation {
    Activation kind = Activation::None; ///< a sigmoid, a softmax or its logarithm
    /// What it was applied to, if that is a tensor of the same graph with the same cells in the same places.
    ValueId logits = noValue;
    /// A softmax's axis, if the tensor still has it there.
    std::optional<std::int64_t> axis;
    /// Whether the softmax covers all the axes from that one on, as ONNX's did before opset 13.
    bool coversLaterAxes = false;

    bool givesProbabilities() const { return kind == Activation::Sigmoid || kind == Activation::Softmax; }
};

/// Looks through layers that only hand values on or move them, and into branches and wrappers.
FinalActivation finalActivationOf(const Graph& graph, ValueId value);

/// Whether a layer of a graph, or of a subgraph however deep, has traits that pass a test.
bool anyLayerIn(const Graph& graph, const std::function<bool(const Traits&)>& test);

} // namespace tensorscope
