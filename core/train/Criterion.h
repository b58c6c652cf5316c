#pragma once

#include "core/backward/Objective.h"
#include "core/operators/Meanings.h"

namespace tensorscope {

enum class Loss : std::uint8_t { CrossEntropy, MeanSquaredError };

/// Compares one of a model's tensors with the targets.
///
/// Cross-entropy takes class numbers, for each example or for each of its positions, or probabilities in the tensor's
/// own shape; -100 does not count. It is binary where each score is a yes or no of its own: after a sigmoid, for a
/// single score, and for targets that do not add up to 1. A final softmax or sigmoid is not applied again.
class Criterion {
public:
    /// `output` names a tensor or a layer; by default it is the first output. Fails if there is none.
    Criterion(const Graph& graph, Loss loss, const std::string& output = {});

    /// The tensor that it reads, which may be the input of a final softmax or sigmoid.
    ValueId scores() const { return m_scores; }
    /// Settles what no single batch can tell, from the scores of some examples and the targets of all. Fails for
    /// targets that do not fit.
    void fit(const Tensor& scores, const Data& targets);
    /// "binary cross-entropy", for instance.
    std::string_view name() const;
    /// After fit(); 0 for the mean squared error.
    std::int64_t classCount() const { return m_classCount; }

    /// How many of the targets count, by which the means of several batches are weighted.
    double countIn(const Data& target) const;
    /// Fails for targets that do not fit these scores, as those that fit() has not seen may.
    void check(const Tensor& scores, const Data& target) const;
    /// The mean loss of the examples that have targets, which come first, times `share`.
    Objective objective(const Tensor& target, double share = 1) const;
    /// The share of the targets that are met; empty for the mean squared error.
    Tensor accuracy(const Tensor& scores, const Tensor& target) const;

private:
    struct Rows;

    /// The scores of so many examples, in a type that is wide enough for a sum, and their axis of classes if known.
    std::pair<Tensor, std::optional<std::int64_t>> scoresFor(const Tensor& scores, std::int64_t examples) const;
    Rows rowsOf(const Tensor& scores, const Tensor& target) const;
    Tensor crossEntropyOf(const Rows& rows) const;

    Loss m_loss;
    ValueId m_scores = noValue;
    std::string m_name;
    FinalActivation m_activation;
    bool m_areProbabilities = false;
    bool m_isBinary = false;
    std::int64_t m_classCount = 0;
};

} // namespace tensorscope
