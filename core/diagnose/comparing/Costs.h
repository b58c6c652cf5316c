#pragma once

#include "core/diagnose/comparing/Sweep.h"

namespace tensorscope::comparing {

/// For a quantised model, the dearest first. Each layer's own error is put into the reference, which then runs on.
std::vector<QuantisationCost> costsOf(Sweep& sweep, const std::vector<Finding>& findings);

/// The most first.
std::vector<Clipping> clippingsOf(Sweep& sweep);

} // namespace tensorscope::comparing
