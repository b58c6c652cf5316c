#pragma once

#include "core/tensor/Statistics.h"
#include "gpu/kernels/Launcher.h"

namespace tensorscope::gpu {

/// Whether a device can summarise a tensor. Types of which float32 cannot hold every value need float64.
bool canSummarise(const Capabilities& device, const Tensor& tensor);
/// As Backend::statistics(), with one dispatch for each type.
std::vector<Statistics> statisticsOf(Launcher& gpu, std::span<const Tensor> tensors);
/// As Backend::histogram().
std::vector<std::int64_t> histogramOf(Launcher& gpu, const Tensor& tensor, double low, double high, int bins);

} // namespace tensorscope::gpu
