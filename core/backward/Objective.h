#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// The number L that a backward pass differentiates: a sum of terms, each a function of one tensor of the run.
struct Objective {
    struct Term {
        ValueId value = noValue;
        /// Gives a scalar. Fails if the tensor's shape does not suit.
        std::function<Tensor(const Tensor&)> score;
    };

    std::vector<Term> terms;
    std::string text; ///< "logits[0, 9]"
    std::optional<std::int64_t> ofClass; ///< if it is a class's score or loss

    /// L. Fails if the run lacks a term's tensor, or if that is not floating.
    double valueIn(Run& run) const;
    /// The gradient of each term's tensor, likewise.
    std::map<ValueId, Tensor> seedsIn(Run& run) const;
};

/// One cell, or the mean of several: "logits[0, 3]", "features[0, 5, :, 2:4]" or a bare name, of a tensor or a layer.
/// Negative positions count from the end, and axes that are left out are taken whole.
Objective objectiveOfCells(const Graph& graph, std::string_view text);
/// The same for a known tensor, with the text between the brackets.
Objective objectiveOfCells(const Graph& graph, ValueId value, std::string_view index);
/// The sum of a tensor's elements.
Objective sumOf(const Graph& graph, ValueId value, bool isScalar);

/// A class's score for the first item of the batch.
Objective classScore(Run& run, ValueId scores, std::int64_t index);
/// Keras's bound, which keeps the logarithm of a probability finite.
constexpr double leastProbability = 1e-7;
/// Of each cell, from logits or from a sigmoid's results.
Tensor binaryCrossEntropy(const Tensor& scores, const Tensor& targets, bool areProbabilities);
/// The mean over the batch of -log(probability of the class). A Softmax's output counts as probabilities already. A
/// sigmoid's outputs, and one score alone, get binary cross-entropy.
Objective crossEntropy(const Graph& graph, ValueId scores, std::int64_t label);
Objective meanSquaredError(const Graph& graph, ValueId value, const Data& target);
/// The L whose gradients for these tensors are the seeds.
Objective seeded(const Graph& graph, const std::map<ValueId, Data>& seeds);
/// A classifier's best score, or else the mean of the first floating output that the run has.
Objective usualObjective(Run& run);

/// The tensor of this name, or else the first output of the layer of this name. Fails if there is neither.
ValueId tensorNamed(const Graph& graph, std::string_view name);

} // namespace tensorscope
