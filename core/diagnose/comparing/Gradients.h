#pragma once

#include "core/diagnose/Comparison.h"

namespace tensorscope::comparing {

/// What a dump adds to a tensor's name for its gradient.
constexpr std::string_view gradientEnding = ".grad";

/// Holds the gradients of the paired tensors against each other, and those of the weights that a dump names.
///
/// Both passes start from the losses, if both sides have one. Otherwise they start from the paired outputs: with a
/// dump's gradients for them, or else with the same random ones. Empty if the reference is a dump that has none of
/// those.
std::vector<GradientFinding> compareGradients(const std::shared_ptr<Program>& program, const Feeds& feeds,
    const Reference& reference, const std::vector<Match>& pairs, const std::map<ValueId, ValueId>& outputs,
    double forwardError);

} // namespace tensorscope::comparing
