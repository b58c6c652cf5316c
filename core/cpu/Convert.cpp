#include "core/cpu/Convert.h"

#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"
#include "core/tensor/Elements.h"

namespace tensorscope::cpu {
namespace {

template <typename From, typename To>
void convertElements(Plane from, Plane to)
{
    for (std::int64_t row = 0; row < to.rows; ++row) {
        for (std::int64_t column = 0; column < to.columns; ++column)
            to.at<To>(row, column) = convertElement<To>(from.at<From>(row, column));
    }
}

template <typename T>
void moveElements(Plane from, Plane to)
{
    vectorised([=] {
        for (std::int64_t row = 0; row < to.rows; ++row) {
            const T* source = &from.at<T>(row, 0);
            T* target = &to.at<T>(row, 0);
            if (to.columnStride == 1 && from.columnStride == 1) {
                std::memcpy(target, source, to.columns * sizeof(T));
            } else if (to.columnStride == 1 && from.columnStride == 0) {
                std::fill_n(target, to.columns, T{*source});
            } else {
#pragma GCC unroll 4
                for (std::int64_t column = 0; column < to.columns; ++column)
                    target[column * to.columnStride] = source[column * from.columnStride];
            }
        }
    });
}

} // namespace

void convert(const Plane& from, const Plane& to)
{
    if (from.dtype == to.dtype) {
        withBitsOf(to.dtype, [&]<typename T>(T) { moveElements<T>(from, to); });
        return;
    }
    withElementType(from.dtype, [&]<typename From>() {
        withElementType(to.dtype, [&]<typename To>() { convertElements<From, To>(from, to); });
    });
}

void convert(const Tensor& from, const Tensor& to)
{
    const Tiling tiling(std::array{to, from});
    parallelFor(tiling.count(), Tiling::tileSize, [&](std::int64_t begin, std::int64_t end) {
        for (auto i = begin; i < end; ++i) {
            const auto tile = tiling[i];
            convert(tile[1], tile[0]);
        }
    });
}

} // namespace tensorscope::cpu
