#include "core/tensor/Shape.h"

#include "core/tensor/Error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {

std::int64_t elementCount(std::span<const std::int64_t> shape)
{
    if (shape.size() > maximumRank)
        fail("a tensor may have at most {} axes, not {}", maximumRank, shape.size());
    // Empty tensors are held to the limit too, so that their strides cannot overflow.
    std::int64_t count = 1;
    bool empty = false;
    for (const auto size : shape) {
        if (size < 0)
            fail("the shape {} has a negative size", fmt::join(shape, "×"));
        if (size == 0)
            empty = true;
        else if (static_cast<double>(count) * static_cast<double>(size) > static_cast<double>(maximumElements))
            fail("the shape {} has more than 2^48 elements", fmt::join(shape, "×"));
        else
            count *= size;
    }
    return empty ? 0 : count;
}

Strides contiguousStrides(const Shape& shape)
{
    Strides strides(shape.size());
    std::int64_t stride = 1;
    for (auto axis = shape.size(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return strides;
}

Shape indexOf(std::int64_t position, const Shape& shape)
{
    auto index = shape;
    for (auto axis = index.size(); axis-- > 0;) {
        index[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return index;
}

Shape broadcastShapes(const Shape& a, const Shape& b)
{
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        auto& size = result[result.size() - shorter.size() + axis];
        if (size == 1)
            size = shorter[axis];
        else if (shorter[axis] != 1 && shorter[axis] != size)
            fail("cannot broadcast {} with {}", shapeText(a), shapeText(b));
    }
    return result;
}

std::size_t resolveAxis(std::int64_t axis, std::size_t rank)
{
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count)
        fail("there is no axis {} in a tensor of rank {}", axis, rank);
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::string shapeText(const Shape& shape)
{
    return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, "×"));
}

Shape withoutOnes(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

} // namespace tensorscope
