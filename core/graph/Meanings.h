#pragma once

#include "core/graph/Graph.h"

/// What some layers do, whichever vocabulary they are in.
namespace tensorscope {

struct Lookup {
    ValueId table;
    ValueId indices;
};

/// For a layer that picks parts of a tensor by their positions, as an embedding does.
std::optional<Lookup> lookupOf(const Layer& layer);

/// The function that has made a tensor's values into probabilities, or into their logarithms.
struct FinalActivation {
    enum class Kind : std::uint8_t { None, Sigmoid, Softmax, LogSoftmax };

    Kind kind = Kind::None;
    /// What it was applied to, if that is a tensor of the same graph with the same cells in the same places.
    ValueId logits = noValue;
    /// A softmax's axis, if the tensor still has it there.
    std::optional<std::int64_t> axis;
    /// Whether the softmax covers all the axes from that one on, as ONNX's did before opset 13.
    bool coversLaterAxes = false;

    bool givesProbabilities() const { return kind == Kind::Sigmoid || kind == Kind::Softmax; }
};

/// Looks through layers that only hand values on or move them, and into branches and wrappers.
FinalActivation finalActivationOf(const Graph& graph, ValueId value);

/// Whether a layer's result is its first input's cells in the same order, in whatever shape.
bool onlyReshapes(const Layer& layer);
/// Whether it is that input with its axes in another order.
bool onlyTransposes(const Layer& layer);
/// Whether a layer multiplies matrices.
bool isMatrixProduct(const Layer& layer);

/// Whether a layer of a graph, or of a subgraph however deep, passes a test.
bool anyLayerIn(const Graph& graph, const std::function<bool(const Layer&)>& test);

/// Whether a layer hands its input on as a constant, as `detach` does.
bool stopsGradient(const Layer& layer);

/// Whether a layer's result depends on its inputs' shapes alone.
bool readsOnlyShapes(const Layer& layer);

} // namespace tensorscope
