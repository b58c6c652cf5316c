#include "core/tensor/Views.h"

#include "core/tensor/Error.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Node.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace tensorscope {
namespace {

Tensor view(const Primitive& primitive, const Tensor& x, Shape shape, Strides strides, std::int64_t offset)
{
    return recorded({x.buffer(), {x.dtype(), std::move(shape)}, std::move(strides), offset}, primitive, {&x, 1});
}

/// Strides under which x's elements appear in a new shape, if there are any. Each run of axes that lie evenly in
/// memory must become a run of new axes.
std::optional<Strides> stridesFor(const Tensor& x, const Shape& shape)
{
    if (x.isContiguous())
        return contiguousStrides(shape);
    Strides strides(shape.size(), 0);
    auto target = shape.size();
    for (auto axis = x.rank(); axis > 0;) {
        if (x.shape()[--axis] == 1)
            continue;
        const auto stride = x.strides()[axis];
        auto run = x.shape()[axis];
        while (axis > 0 && (x.shape()[axis - 1] == 1 || x.strides()[axis - 1] == stride * run))
            run *= x.shape()[--axis];
        std::int64_t covered = 1;
        while (covered < run) {
            strides[--target] = stride * covered;
            covered *= shape[target];
        }
        if (covered != run)
            return std::nullopt;
    }
    return strides;
}

Axes identityOrder(std::size_t rank)
{
    Axes order(rank);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

} // namespace

Tensor reshape(const Tensor& x, Shape shape)
{
    const auto asked = shape;
    if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
        *free = 1;
        if (std::ranges::any_of(shape, [](auto size) { return size <= 0; }) || x.size() % elementCount(shape) != 0)
            fail("cannot reshape {} ({} elements) to {}", shapeText(x.shape()), x.size(), shapeText(asked));
        *free = x.size() / elementCount(shape);
    }
    if (elementCount(shape) != x.size()) {
        fail("cannot reshape {} ({} elements) to {} ({} elements)", shapeText(x.shape()), x.size(), shapeText(asked),
            elementCount(shape));
    }
    if (shape == x.shape())
        return x;
    if (auto strides = stridesFor(x, shape))
        return view(primitive::Reshape{}, x, std::move(shape), std::move(*strides), x.offset());
    return reshape(contiguous(x), std::move(shape));
}

Tensor permute(const Tensor& x, const Axes& order)
{
    Axes resolved;
    Shape shape;
    Strides strides;
    for (const auto axis : order) {
        const auto source = resolveAxis(axis, x.rank());
        resolved.push_back(static_cast<std::int64_t>(source));
        shape.push_back(x.shape()[source]);
        strides.push_back(x.strides()[source]);
    }
    const auto identity = identityOrder(x.rank());
    if (!std::ranges::is_permutation(resolved, identity))
        fail("[{}] is not an order of the axes of {}", fmt::join(order, ", "), shapeText(x.shape()));
    if (resolved == identity)
        return x;
    return view(primitive::Permute{resolved}, x, std::move(shape), std::move(strides), x.offset());
}

Tensor transpose(const Tensor& x, std::int64_t first, std::int64_t second)
{
    auto order = identityOrder(x.rank());
    std::swap(order[resolveAxis(first, x.rank())], order[resolveAxis(second, x.rank())]);
    return permute(x, order);
}

Tensor moveAxis(const Tensor& x, std::int64_t from, std::int64_t to)
{
    auto order = identityOrder(x.rank());
    const auto source = static_cast<std::int64_t>(resolveAxis(from, x.rank()));
    order.erase(order.begin() + source);
    order.insert(order.begin() + static_cast<std::int64_t>(resolveAxis(to, x.rank())), source);
    return permute(x, order);
}

Tensor broadcastTo(const Tensor& x, const Shape& shape)
{
    if (x.shape() == shape)
        return x;
    elementCount(shape);
    if (x.rank() > shape.size())
        fail("cannot broadcast {} to {}", shapeText(x.shape()), shapeText(shape));
    Strides strides(shape.size(), 0);
    const auto added = shape.size() - x.rank();
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        if (x.shape()[axis] == shape[added + axis])
            strides[added + axis] = x.strides()[axis];
        else if (x.shape()[axis] != 1)
            fail("cannot broadcast {} to {}", shapeText(x.shape()), shapeText(shape));
    }
    return view(primitive::Broadcast{}, x, shape, std::move(strides), x.offset());
}

Tensor slice(const Tensor& x, const Shape& starts, const Shape& sizes, const Shape& steps)
{
    if (starts.size() != x.rank() || sizes.size() != x.rank() || steps.size() != x.rank())
        fail("a slice of {} needs a start, a size and a step for each axis", shapeText(x.shape()));
    const bool empty = elementCount(sizes) == 0;
    auto strides = x.strides();
    auto offset = x.offset();
    auto usedSteps = steps;
    for (std::size_t axis = 0; axis < x.rank() && !empty; ++axis) {
        if (sizes[axis] == 1)
            usedSteps[axis] = 1;
        const auto limit = x.shape()[axis];
        const auto last = static_cast<double>(starts[axis])
            + static_cast<double>(sizes[axis] - 1) * static_cast<double>(usedSteps[axis]);
        if (steps[axis] == 0 || starts[axis] < 0 || starts[axis] >= limit || last < 0
            || last >= static_cast<double>(limit)) {
            fail("cannot take {} elements from {} in steps of {} along axis {} of {}", sizes[axis], starts[axis],
                steps[axis], axis, shapeText(x.shape()));
        }
        offset += starts[axis] * strides[axis];
        strides[axis] *= usedSteps[axis];
    }
    if (sizes == x.shape() && (empty || std::ranges::all_of(usedSteps, [](auto step) { return step == 1; })))
        return x;
    return view(primitive::Slice{starts, usedSteps}, x, sizes, std::move(strides), offset);
}

Tensor narrow(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t size, std::int64_t step)
{
    const auto along = resolveAxis(axis, x.rank());
    Shape starts(x.rank(), 0);
    Shape sizes = x.shape();
    Shape steps(x.rank(), 1);
    starts[along] = start;
    sizes[along] = size;
    steps[along] = step;
    return slice(x, starts, sizes, steps);
}

Tensor flip(const Tensor& x, std::int64_t axis)
{
    return narrow(x, axis, x.size(axis) - 1, x.size(axis), -1);
}

Tensor squeeze(const Tensor& x, const Axes& axes)
{
    auto shape = x.shape();
    for (const auto axis : axes) {
        if (x.size(axis) != 1)
            fail("cannot remove axis {} of {}, as its size is not 1", axis, shapeText(x.shape()));
        shape[resolveAxis(axis, x.rank())] = -1;
    }
    std::erase(shape, -1);
    return reshape(x, shape);
}

Tensor unsqueeze(const Tensor& x, const Axes& axes)
{
    Shape shape(x.rank() + axes.size(), -1);
    for (const auto axis : axes) {
        if (std::exchange(shape[resolveAxis(axis, shape.size())], 1) == 1)
            fail("axis {} is added twice", axis);
    }
    auto next = x.shape().begin();
    for (auto& size : shape) {
        if (size < 0)
            size = *next++;
    }
    return reshape(x, shape);
}

} // namespace tensorscope
