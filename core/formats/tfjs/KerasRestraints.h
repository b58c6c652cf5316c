#pragma once

#include "core/formats/tfjs/Document.h"
#include "core/graph/Graph.h"

namespace tensorscope::tfjs {

/// Notes the regulariser and the constraint that a configuration has for a layer's weight, which is its input `slot`.
///
/// - `regularizer_SLOT` is {l1, l2}.
/// - `constraint_SLOT` is {least norm, greatest norm, rate, axes…}, or empty for a weight that must not be negative.
/// - `unknown_restraint` names one that is none of Keras's own, or that is for the role "activity".
void addRestraints(Layer& layer, const Json& config, std::string role, std::size_t slot);

} // namespace tensorscope::tfjs
