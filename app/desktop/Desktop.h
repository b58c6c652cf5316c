#pragma once

#include "core/formats/Platform.h"

namespace tensorscope {

/// What Tensorscope's own programs add to the library: pictures through Qt, PyTorch through the user's Python, and the
/// samples.
const Platform& desktop();

} // namespace tensorscope
