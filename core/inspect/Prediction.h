#pragma once

#include "core/debug/Run.h"
#include "core/operators/Meanings.h"

namespace tensorscope {

struct ClassScore {
    std::int64_t index = 0;
    double probability = 0;
};

/// The output that looks like a classifier's: floating or quantised, with one axis of classes after the batch. With
/// names for the classes, one of as many classes is preferred; without, it must be the only output. noValue if there is
/// none.
ValueId classifierOutput(const Graph& graph, const RunRecord& record, std::size_t namedClasses);

/// What that output's values stand for, if they are quantised; else they themselves.
Data realScores(const Graph& graph, ValueId output, const Data& scores);

/// The likeliest classes of the batch's first item, best first. Scores that are not yet probabilities go through a
/// softmax, and a sigmoid's each stand alone. Empty if a score is NaN or infinitely large.
std::vector<ClassScore> topClasses(const Data& scores, std::size_t count, Activation madeBy = {});

} // namespace tensorscope
