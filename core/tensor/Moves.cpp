#include "core/tensor/Moves.h"

#include "core/tensor/Apply.h"
#include "core/tensor/Backend.h"
#include "core/tensor/MetaBackend.h"
#include "core/tensor/Packed.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace tensorscope {
namespace {

Tensor asIndices(const Tensor& indices)
{
    if (!isInteger(indices.dtype()))
        fail("indices must be integers, not {}", nameOf(indices.dtype()));
    return indices.dtype() == DType::Int32 ? indices : cast(indices, DType::Int64);
}

/// The sizes of the part of x that indices of this shape address.
Shape addressedPart(const Tensor& x, const Tensor& indices, std::size_t axis)
{
    bool fits = indices.rank() == x.rank();
    for (std::size_t other = 0; fits && other < x.rank(); ++other)
        fits = other == axis || indices.shape()[other] <= x.shape()[other];
    if (!fits || (x.shape()[axis] == 0 && indices.size() > 0))
        fail("indices of {} do not fit axis {} of {}", shapeText(indices.shape()), axis, shapeText(x.shape()));
    auto sizes = indices.shape();
    sizes[axis] = x.shape()[axis];
    return sizes;
}

/// The position that a scalar names on an axis, if it is in range and can be read without waiting for a device.
std::optional<std::int64_t> knownIndex(const Tensor& index, std::int64_t axisSize)
{
    auto& backend = index.backend();
    if (index.rank() > 0 || !isInteger(index.dtype()) || (&backend != &backend.host() && !index.buffer()->hostCopy()))
        return {};
    const auto position = index.toData().toIntegers().front();
    if (position < -axisSize || position >= axisSize)
        return {};
    return position < 0 ? position + axisSize : position;
}

Tensor corner(const Tensor& x, const Shape& sizes)
{
    return slice(x, Shape(x.rank(), 0), sizes, Shape(x.rank(), 1));
}

} // namespace

Tensor full(const Shape& shape, double value, DType dtype, Backend& backend)
{
    return broadcastTo(Tensor::from(Data::scalar(value, dtype), backend), shape);
}

Tensor fullLike(const Tensor& x, double value)
{
    return full(x.shape(), value, x.dtype(), x.backend());
}

Tensor arange(std::int64_t count, DType dtype, Backend& backend)
{
    if (backend.info().kind == DeviceKind::Meta)
        return placeholder({dtype, {count}}, backend);
    backend.host().expectRoomFor({DType::Int64, {count}});
    Data data(DType::Int64, {count});
    const auto values = data.writableValues<std::int64_t>();
    std::iota(values.begin(), values.end(), std::int64_t{0});
    return Tensor::from(data.converted(dtype), backend);
}

Tensor cast(const Tensor& x, DType dtype)
{
    return x.dtype() == dtype ? x : applyKernel(primitive::Copy{}, {x}, {dtype, x.shape()});
}

Tensor contiguous(const Tensor& x)
{
    return x.isContiguous() ? x : applyKernel(primitive::Copy{}, {x}, x.type());
}

Tensor concat(const std::vector<Tensor>& parts, std::int64_t axis)
{
    if (parts.empty())
        fail("there is nothing to join");
    const auto along = resolveAxis(axis, parts.front().rank());
    auto result = parts.front().type();
    for (const auto& part : std::span(parts).subspan(1)) {
        auto expected = result.shape;
        if (part.rank() == expected.size())
            expected[along] = part.shape()[along];
        if (part.shape() != expected) {
            fail(
                "cannot join {} and {} along axis {}", shapeText(parts.front().shape()), shapeText(part.shape()), axis);
        }
        result.shape[along] += part.shape()[along];
        result.dtype = promote(result.dtype, part.dtype());
    }
    if (parts.size() == 1)
        return parts.front();
    std::vector<Tensor> inputs;
    inputs.reserve(parts.size());
    for (const auto& part : parts)
        inputs.push_back(cast(part, result.dtype));
    return applyKernel(primitive::Concat{along}, std::move(inputs), result);
}

Tensor pad(const Tensor& x, const Shape& before, const Shape& after, const Tensor& fill)
{
    if (before.size() != x.rank() || after.size() != x.rank())
        fail("padding {} needs two amounts for each axis", shapeText(x.shape()));
    Shape starts;
    Shape kept;
    Shape position;
    Shape shape;
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
        const auto size = x.shape()[axis];
        const auto [least, most] = std::minmax(before[axis], after[axis]);
        if (least < -maximumElements || most > maximumElements || size + least + most < 0)
            fail("cannot pad axis {} of {} by {} and {}", axis, shapeText(x.shape()), before[axis], after[axis]);
        shape.push_back(size + least + most);
        starts.push_back(std::max<std::int64_t>(-before[axis], 0));
        kept.push_back(std::max<std::int64_t>(size - starts.back() + std::min<std::int64_t>(after[axis], 0), 0));
        position.push_back(std::clamp<std::int64_t>(before[axis], 0, shape.back()));
    }
    auto cut = slice(x, starts, kept, Shape(x.rank(), 1));
    if (shape == kept)
        return cut;
    return applyKernel(primitive::Pad{position}, {cut, cast(reshape(fill, {}), x.dtype())}, {x.dtype(), shape});
}

Tensor pad(const Tensor& x, const Shape& before, const Shape& after, double fill)
{
    return pad(x, before, after, full({}, fill, x.dtype(), x.backend()));
}

Tensor gather(const Tensor& x, const Tensor& indices, std::int64_t axis)
{
    const auto along = resolveAxis(axis, x.rank());
    return applyKernel(primitive::Gather{along}, {corner(x, addressedPart(x, indices, along)), asIndices(indices)},
        {x.dtype(), indices.shape()});
}

Tensor take(const Tensor& x, const Tensor& indices, std::int64_t axis)
{
    const auto along = resolveAxis(axis, x.rank());
    if (const auto index = knownIndex(indices, x.shape()[along]);
        index && &meetingPlace(x.backend(), indices.backend()) == &x.backend())
        return squeeze(narrow(x, axis, *index, 1), {axis});
    Shape line(x.rank(), 1);
    auto spread = x.shape();
    line[along] = spread[along] = indices.size();
    auto shape = x.shape();
    const auto place = shape.erase(shape.begin() + static_cast<std::int64_t>(along));
    shape.insert(place, indices.shape().begin(), indices.shape().end());
    return reshape(gather(x, broadcastTo(reshape(asIndices(indices), line), spread), axis), shape);
}

Tensor scatter(const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis, ScatterOp op)
{
    const auto along = resolveAxis(axis, x.rank());
    const auto part = addressedPart(x, indices, along);
    if (indices.size() == 0)
        return x;
    for (std::size_t other = 0; other < x.rank(); ++other) {
        if (const auto size = part[other]; size < x.shape()[other]) {
            const auto cut = static_cast<std::int64_t>(other);
            return concat({scatter(narrow(x, cut, 0, size), indices, updates, axis, op),
                              narrow(x, cut, size, x.size(cut) - size)},
                cut);
        }
    }
    return applyKernel(primitive::Scatter{along, op},
        {x, asIndices(indices), broadcastTo(cast(updates, x.dtype()), indices.shape())}, x.type());
}

Tensor overwrite(const Tensor& x, const Tensor& part, std::int64_t axis, const Tensor& start)
{
    const auto along = resolveAxis(axis, x.rank());
    auto fitting = x.shape();
    fitting[along] = std::min(part.rank() == x.rank() ? part.size(axis) : 0, x.size(axis));
    if (part.shape() != fitting || start.size() != 1)
        fail("cannot write {} into {}", shapeText(part.shape()), shapeText(x.shape()));
    auto& backend = x.backend();
    const std::array inputs{x.detached(), unpacked(cast(part.detached(), x.dtype()).to(backend)),
        cast(start.detached(), DType::Int64).to(backend)};
    return part.size() == 0
        ? inputs[0]
        : backend.run(KernelCall{primitive::Concat{along}, KernelCall::Way::InPlace}, inputs, x.type());
}

} // namespace tensorscope
