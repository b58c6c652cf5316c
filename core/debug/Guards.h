#pragma once

#include "core/debug/Inputs.h"

namespace tensorscope {

/// Fails, naming it, for a condition under guardsKey that these shapes do not meet, or that cannot be worked out.
void checkGuards(const Model& model, const InputShapes& shapes);

} // namespace tensorscope
