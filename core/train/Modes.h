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
    /// The subgraph that has the layer, if any. `next` then takes a run of that, in which the statistic is `captured`.
    const Graph* body = nullptr;
    ValueId captured = noValue;
};

/// What one kind of layer does differently while it is trained.
struct ModeRule {
    std::string_view vocabulary;
    std::string_view op;
    /// The positions of the inputs that are running statistics, not learnt weights.
    std::vector<std::size_t> (*statistics)(const Layer&) = nullptr;
    /// Changes the layer to work in a mode. It may add values to the graph, but no layers.
    std::vector<StatisticUpdate> (*enter)(Graph&, Layer&, Mode) = nullptr;
    /// Whether it draws random numbers, at least in Mode::Train.
    bool draws = false;
};

/// Null for a layer that is the same in both modes.
const ModeRule* modeRuleOf(const Layer& layer);

/// Puts every layer in a mode, those of subgraphs too. A layer whose statistics are not constants of the graph itself
/// stays in Mode::Eval. Fails for a layer that cannot be trained as its authors meant.
std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode);

} // namespace tensorscope
