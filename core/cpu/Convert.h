#pragma once

#include "core/cpu/Tiling.h"

namespace tensorscope::cpu {

/// Copies between planes of one size and any types, as convertElement() does.
void convert(const Plane& from, const Plane& to);
/// The same between tensors of one shape, of which the target is still being written.
void convert(const Tensor& from, const Tensor& to);

/// Calls function(T{}) with an unsigned type as wide as this one, for kernels that only move elements.
template <typename Function>
void withBitsOf(DType type, Function function)
{
    switch (sizeOf(type)) {
    case 1:
        return function(std::uint8_t{});
    case 2:
        return function(std::uint16_t{});
    case 4:
        return function(std::uint32_t{});
    default:
        return function(std::uint64_t{});
    }
}

} // namespace tensorscope::cpu
