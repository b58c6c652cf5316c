#pragma once

#include "app/session/Card.h"

namespace tensorscope {

/// The letter for the number that is differentiated: L, unless a program has given that name to something else.
std::string letterOf(const Objective& objective, const Study& study);

/// Rewrites a whole layer's card in a program's own names and literals, where they are short enough to read.
void useProgramsNames(Card& card, const Study& study, const Objective& objective);

/// Makes a layer's rules true of this run: a sum where an input was broadcast, a mark where it has other readers, and
/// no rule for integers.
void completeRules(Formula& formula, const Study& study, LayerId id, const RunRecord& run, const BackwardPlan& plan);

} // namespace tensorscope
