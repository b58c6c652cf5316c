#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// The way that a backward pass takes through a run's layers. It follows from the graph and the types alone.
struct BackwardPlan {
    /// `sources` are the tensors whose gradients are asked for; `ends` are those that the objective reads.
    BackwardPlan(const Run& run, const std::vector<ValueId>& sources, const std::vector<ValueId>& ends);

    /// Last layer first.
    std::vector<LayerId> layers;
    /// By layer, its position in `layers`; -1 if the pass does not visit it.
    std::vector<int> stepOf;
    /// By value: whether it is a source, or is floating and made of one.
    std::vector<bool> varies;
    /// By value: how many contributions its gradient gets.
    std::vector<int> uses;
    /// By value that does not vary: the layer at which a source's values became integers on the way to it, or noLayer.
    std::vector<LayerId> cutAt;
};

/// The floating tensors that a run was given, and its floating constants. Scalars such as an exponent or a bound are
/// left out unless they are stored as weights and `withScalars` is set, as each costs a pass over a whole activation.
/// Weights in quantised blocks are left out too.
std::vector<ValueId> inputsAndWeights(const Run& run, bool withScalars);

/// The constant that a value is another name for; noValue if it is none.
ValueId aliasedConstant(const Graph& graph, ValueId value);

} // namespace tensorscope
