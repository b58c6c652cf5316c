#include "core/autodiff/RuleFamilies.h"
#include "core/autodiff/Rules.h"

namespace tensorscope::autodiff {
namespace {

/// Puts step - 1 zeros after each element along an axis.
Tensor spaced(const Tensor& x, std::int64_t axis, std::int64_t step)
{
    const Shape lines{
        elementCount(std::span(x.shape()).first(axis + 1)), 1, elementCount(std::span(x.shape()).subspan(axis + 1))};
    auto shape = x.shape();
    shape[axis] *= step;
    return reshape(pad(reshape(x, lines), {0, 0, 0}, {0, step - 1, 0}), shape);
}

/// Whether each update is the last to its place, and so the one that stays.
Tensor survives(const Tensor& x, const Tensor& indices, std::int64_t axis)
{
    Shape line(x.rank(), 1);
    line[axis] = indices.size(axis);
    const auto turns = reshape(arange(line[axis], DType::Int32, x.backend()), line);
    const auto last = scatter(full(x.shape(), -1, DType::Int32, x.backend()), indices, turns, axis);
    return equal(gather(last, indices, axis), turns);
}

} // namespace

Tensor rule(const primitive::Reshape& /*reshape*/, const Site& at)
{
    return reshape(at.g, at.x().shape());
}

Tensor rule(const primitive::Permute& permuted, const Site& at)
{
    Axes inverse(permuted.order.size());
    for (std::int64_t axis = 0; axis < std::ssize(inverse); ++axis)
        inverse[permuted.order[axis]] = axis;
    return permute(at.g, inverse);
}

Tensor rule(const primitive::Broadcast& /*broadcast*/, const Site& at)
{
    return reshape(sum(at.g, repeatedAxes(at.x().shape(), at.y.shape()), true), at.x().shape());
}

Tensor rule(const primitive::Slice& sliced, const Site& at)
{
    auto g = at.g;
    auto before = sliced.starts;
    Shape after;
    for (std::int64_t axis = 0; axis < std::ssize(before); ++axis) {
        const auto step = sliced.steps[axis];
        if (step < 0) {
            before[axis] += (g.size(axis) - 1) * step;
            g = flip(g, axis);
        }
        if (std::abs(step) > 1)
            g = spaced(g, axis, std::abs(step));
        after.push_back(at.x().size(axis) - before[axis] - g.size(axis));
    }
    return pad(g, before, after);
}

Tensor rule(const primitive::Transfer& /*transfer*/, const Site& at)
{
    return at.g.to(at.x().backend());
}

Tensor rule(const primitive::Copy& /*copy*/, const Site& at)
{
    return cast(at.g, at.x().dtype());
}

Tensor rule(const primitive::Concat& joined, const Site& at)
{
    const auto axis = static_cast<std::int64_t>(joined.axis);
    return narrow(at.g, axis, at.start, at.x().size(axis));
}

Tensor rule(const primitive::Pad& padded, const Site& at)
{
    const auto& x = at.inputs[0];
    if (at.slot == 0)
        return slice(at.g, padded.before, x.shape(), Shape(x.rank(), 1));
    auto after = at.y.shape();
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        after[axis] -= padded.before[axis] + x.shape()[axis];
    return sum(where(pad(fullLike(x, 0), padded.before, after, 1), at.g, 0), allAxes(at.g));
}

Tensor rule(const primitive::Gather& gathered, const Site& at)
{
    return scatter(fullLike(at.x(), 0), at.inputs[1], at.g, static_cast<std::int64_t>(gathered.axis), ScatterOp::Add);
}

Tensor rule(const primitive::Scatter& scattered, const Site& at)
{
    const auto axis = static_cast<std::int64_t>(scattered.axis);
    const auto& x = at.inputs[0];
    const auto& indices = at.inputs[1];
    const auto& updates = at.inputs[2];
    const auto read = [&](const Tensor& from) { return gather(from, indices, axis); };
    const auto write = [&](const Tensor& into, const Tensor& values, ScatterOp op) {
        return scatter(into, indices, values, axis, op);
    };
    const bool ofUpdates = at.slot == 2;
    switch (scattered.op) {
    case ScatterOp::Replace:
        return ofUpdates ? where(survives(x, indices, axis), read(at.g), 0)
                         : write(at.g, fullLike(updates, 0), ScatterOp::Replace);
    case ScatterOp::Add:
        return ofUpdates ? read(at.g) : at.g;
    case ScatterOp::Multiply: {
        if (!ofUpdates)
            return write(at.g, updates, ScatterOp::Multiply);
        // The product of the other factors, without dividing by zero.
        const auto isZero = cast(equal(updates, 0), x.dtype());
        const auto nonZero = updates + isZero;
        const auto otherZeros = read(write(fullLike(x, 0), isZero, ScatterOp::Add)) - isZero;
        return where(otherZeros, 0, read(write(x * at.g, nonZero, ScatterOp::Multiply)) / nonZero);
    }
    default: {
        const auto stays = cast(equal(x, at.y), x.dtype());
        const auto wins = cast(equal(updates, read(at.y)), x.dtype());
        const auto share = at.g / write(stays, wins, ScatterOp::Add);
        return ofUpdates ? read(share) * wins : share * stays;
    }
    }
}

} // namespace tensorscope::autodiff
