#pragma once

#include "core/backward/BackwardRun.h"
#include "core/diagnose/Problems.h"

namespace tensorscope {

/// A backward pass that has statistics, as far as it has come.
struct BackwardEvidence {
    const BackwardPlan& plan;
    const BackwardRecord& record;
    /// A value's gradient once a layer's step has been taken; empty if it was not kept.
    std::function<Tensor(ValueId, LayerId)> gradientAfter;
};

/// Adds to a run's problems, and keeps the gravest first: each step at which a gradient ceases to be finite, and the
/// one after which all are zero.
void addGradientProblems(std::vector<Problem>& problems, const Graph& graph, const RunRecord& run,
    const TensorSource& tensorOf, const BackwardEvidence& pass);

} // namespace tensorscope
