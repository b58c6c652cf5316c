#pragma once

#include "app/report/Card.h"

namespace tensorscope {

/// The letter for the number that is differentiated: L, unless a program has given that name to something else.
std::string letterOf(const Objective& objective, const Analysis& analysis);

/// A layer's operator or, in a program's trace, the word that its author has for that.
std::string operatorText(const Analysis& analysis, const Layer& layer);

/// Rewrites a whole layer's card in a program's own names and literals, where they are short enough to read.
void useScriptsNames(Card& card, const Analysis& analysis, const Objective& objective);

/// Makes a layer's rules true of this run: a sum where an input was broadcast, a mark where it has other readers, and
/// no rule for integers.
void completeRules(
    Formula& formula, const Analysis& analysis, LayerId id, const RunRecord& run, const BackwardPlan& plan);

} // namespace tensorscope
