#pragma once

#include "gpu/device/Capabilities.h"

namespace tensorscope::gpu {

/// An estimate, on the high side, of what one group of a dispatch costs.
struct Effort {
    /// In multiply-adds of a tiled float32 product, which is the quickest that a device works.
    double work = 0;
    /// The steps that its busiest thread takes one after the other.
    double turns = 1;
};

/// How much of a batch so many groups fill, where 1 is all of it.
double shareOfBatch(const Effort& effort, std::int64_t groups, const Capabilities& device);

/// The least that Vulkan promises along each axis of a grid.
constexpr std::int64_t widestGrid = 65535;

/// How many of a dispatch's groups go into each of its grids, so that none overfills a batch. If that is not all of
/// them it folds into widestGrid exactly, as spare groups would repeat the next grid's work.
std::int64_t groupsPerGrid(const Effort& effort, std::int64_t groups, const Capabilities& device);

} // namespace tensorscope::gpu
