#pragma once

#include "core/cpu/Workspace.h"

#include <array>

namespace tensorscope::cpu {

/// What turns the sums of sixteen filters into results.
struct alignas(64) LaneFactors {
    static constexpr std::int64_t lanes = 16;
    std::array<std::int32_t, lanes> bias, fraction, left, right, half;
};

/// A requantised convolution, as the loops for any instruction set take it.
struct ByteJob {
    /// How far a vector may reach past the last byte of x that counts.
    static constexpr std::int64_t overreach = 32;

    const std::uint8_t* x; ///< padded, with the channels last
    std::int64_t paddedHeight, paddedWidth, channels;
    std::int64_t batch, height, width, filters; ///< of the result
    std::int64_t rowStride, columnStride;
    bool isDepthwise;
    std::vector<std::int64_t> runs; ///< where each stretch of a window's bytes begins
    std::int64_t runLength;
    std::int32_t weightZeroPoint;
    const LaneFactors* factors;
    std::int32_t zeroPoint, least, most;
    bool keepsSums;
    std::byte* y;

    /// Lines are counted through the whole batch.
    const std::uint8_t* windowAt(std::int64_t line, std::int64_t column) const
    {
        return x
            + ((line / height * paddedHeight + line % height * rowStride) * paddedWidth + column * columnStride)
            * channels;
    }
};

/// These are only for x86-64.
void convolveWithAvx2(const ByteJob& job, const Tensor& weight, Workspace& work);
void convolveWithVnni(const ByteJob& job, const Tensor& weight, Workspace& work);

} // namespace tensorscope::cpu
