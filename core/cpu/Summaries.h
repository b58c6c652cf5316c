#pragma once

#include "core/tensor/Statistics.h"
#include "core/tensor/Tensor.h"

namespace tensorscope::cpu {

/// As Backend::statistics() and Backend::histogram().
Statistics statisticsOf(const Tensor& tensor);
std::vector<std::int64_t> histogramOf(const Tensor& tensor, double low, double high, int bins);

} // namespace tensorscope::cpu
