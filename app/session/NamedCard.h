#pragma once

#include "app/session/Card.h"

namespace tensorscope {

/// Rewrites a whole layer's card in a program's own names and literals, where they are short enough to read.
void useProgramsNames(Card& card, const Graph& graph);

/// Makes a layer's rules true of this run: a sum where an input was broadcast, a mark where it has other readers, and
/// no rule for integers.
void completeRules(Formula& formula, const Study& study, LayerId id, const RunRecord& run, const BackwardPlan& plan);

} // namespace tensorscope
