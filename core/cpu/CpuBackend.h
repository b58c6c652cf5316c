#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope {

/// The backend that computes on the processor, with so many threads; 0 takes one for each core.
std::shared_ptr<Backend> makeCpuBackend(int threads = 0);

} // namespace tensorscope
