#pragma once

#include "core/backward/Objective.h"

namespace tensorscope {

enum class Loss : std::uint8_t { CrossEntropy, MeanSquaredError };

/// Compares one of a model's tensors with the targets.
///
/// Cross-entropy takes class numbers, for each example or for each of its positions, or probabilities in the tensor's
/// own shape. A single score is a yes or no. If the model ends in a softmax or a sigmoid, that is not applied again.
class Criterion {
public:
    /// `output` names a tensor or a layer; by default it is the first output. Fails if there is none.
    Criterion(const Graph& graph, Loss loss, const std::string& output = {});

    /// The tensor that it reads, which may be the input of a final softmax.
    ValueId scores() const { return m_scores; }
    /// The mean loss of the examples that have targets, which come first, times `share`. It fails, when it is
    /// evaluated, for targets that do not fit.
    Objective objective(const Data& target, double share = 1) const;
    /// The share of the targets whose class has the best score; nothing for the mean squared error.
    std::optional<double> accuracy(const Tensor& scores, const Data& target) const;

private:
    Loss m_loss;
    ValueId m_scores = noValue;
    std::string m_name;
    bool m_areProbabilities = false;
    std::optional<std::int64_t> m_classAxis; ///< if the model says
};

} // namespace tensorscope
