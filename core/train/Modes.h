#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// Whether normalisations use the batch's statistics and update their own, and whether Dropout drops.
enum class Mode : std::uint8_t { Train, Eval };

/// How a running statistic follows a batch.
struct StatisticUpdate {
    ValueId statistic = noValue;
    /// Its next values, from a finished run that has kept its tensors.
    std::function<Tensor(Run&)> next;
    /// The share of the old values in them, which matters where several layers update one statistic.
    double momentum = 0;
};

/// What one kind of layer does differently while it is trained.
struct ModeRule {
    std::string_view vocabulary;
    std::string_view op;
    /// The positions of the inputs that are running statistics, not learnt weights.
    std::vector<std::size_t> (*statistics)(const Layer&) = nullptr;
    /// Changes the layer to work in a mode. It may add values to the graph, but no layers.
    std::vector<StatisticUpdate> (*enter)(Graph&, Layer&, Mode) = nullptr;
    /// Whether it draws random numbers by its attribute "seed", which is then set anew for each step.
    bool draws = false;
};

/// Null for a layer that is the same in both modes.
const ModeRule* modeRuleOf(const Layer& layer);

/// Puts every layer in a mode. A layer whose statistics are not constants stays in Mode::Eval.
std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode);

/// Makes the layers that draw random numbers draw others.
void reseed(Graph& graph, std::uint64_t seed);

} // namespace tensorscope
