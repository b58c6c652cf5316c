#pragma once

#include "app/session/Card.h"

namespace tensorscope {

/// Rewrites a whole layer's card in a program's own names and literals, where they are short enough to read.
void useProgramsNames(Card& card, const Graph& graph);

} // namespace tensorscope
