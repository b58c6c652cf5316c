#pragma once

#include "core/cpu/Vectorised.h"

namespace tensorscope::cpu::panels {

/// The registers of one instruction set. A tile of a product has `tileRows` × `Count` of them as its sums.
template <int Lanes, int Count>
struct Vectors {
    static constexpr int lanes = Lanes;
    static constexpr int count = Count;
    static constexpr int panelWidth = Lanes * Count;
    // NOLINTBEGIN(modernize-use-using): GCC drops these attributes from an alias that depends on a parameter.
    typedef float Vector __attribute__((vector_size(Lanes * sizeof(float))));
    typedef float Unaligned __attribute__((vector_size(Lanes * sizeof(float)), aligned(sizeof(float)), may_alias));
    // NOLINTEND(modernize-use-using)

    /// For use on the spot: `auto` would forget that the address need not be aligned.
    static const Unaligned* at(const float* place) { return reinterpret_cast<const Unaligned*>(place); }
    static Unaligned* at(float* place) { return reinterpret_cast<Unaligned*>(place); }
};

using Avx2 = Vectors<8, 2>;
using Avx512 = Vectors<16, 4>;
using Neon = Vectors<4, 4>;
constexpr int tileRows = 6;

/// Whether this processor has one of those sets. Without one, nothing in this folder may be called.
inline bool areAvailable()
{
#ifdef __aarch64__
    return true;
#else
    return hasAvx2();
#endif
}

/// Calls body() with the widest of them that this processor has, compiled for that set.
template <typename Body>
auto withVectors([[maybe_unused]] Body body)
{
#if defined(__x86_64__) && defined(__GNUC__)
    if (hasAvx512())
        return withAvx512([=] { return body(Avx512{}); });
    return withAvx2([=] { return body(Avx2{}); });
#else
    return vectorised([=] { return body(Neon{}); });
#endif
}

} // namespace tensorscope::cpu::panels
