#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope {

/// A backend that has a host compute for it, but holds no more than shape arithmetic needs: past that it throws
/// OverLimit. A file of a hundred bytes can ask for a range of billions, and merely opening it must not make one.
std::shared_ptr<Backend> makeFrugalHost(std::shared_ptr<Backend> host);

} // namespace tensorscope
