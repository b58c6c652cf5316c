#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Windows.h"

// Operators that put values at places which they work out themselves.
namespace tensorscope::onnx {
namespace {

Tensor maxUnpool(const Call& call)
{
    const auto& x = call.input(0);
    const auto window = windowOver(call, call.required<Integers>("kernel_shape"));
    expectRank(call, 0, window.size.size() + 2);
    expectShape(call, 1, x.shape());
    auto shape = x.shape();
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        shape[axis + 2] = elementCount(Shape{shape[axis + 2], window.strides[axis]}) - window.strides[axis]
            + window.size[axis] - window.padBefore[axis] - window.padAfter[axis];
    }
    if (call.hasInput(2))
        shape = call.integers(2);
    if (shape.size() != x.rank())
        fail("an output of {} does not fit an input of {}", shapeText(shape), shapeText(x.shape()));
    const auto zeros = full({elementCount(shape)}, 0, x.dtype(), call.backend());
    return reshape(scatter(zeros, reshape(call.input(1), {x.size()}), reshape(x, {x.size()}), 0), shape);
}

Tensor columnsToImage(const Call& call)
{
    expectRank(call, 0, 3);
    const auto& x = call.input(0);
    const auto image = call.integers(1);
    const auto block = call.integers(2);
    const auto axes = image.size();
    if (axes == 0 || block.size() != axes || elementCount(block) == 0 || elementCount(image) == 0
        || x.size(1) % elementCount(block) != 0) {
        fail("columns of {} do not make an image of {} from blocks of {}", shapeText(x.shape()), shapeText(image),
            shapeText(block));
    }
    const auto window = windowOver(call, block);
    const auto counts = windowCounts(window, image);
    expectShape(call, 0, {x.size(0), x.size(1), elementCount(counts)});

    // The blocks are added up in the padded image, which is then cut.
    Shape padded{x.size(0), x.size(1) / elementCount(block)};
    Shape before(2);
    Shape after(2);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        padded.push_back(image[axis] + window.padBefore[axis] + window.padAfter[axis]);
        before.push_back(-window.padBefore[axis]);
        after.push_back(-window.padAfter[axis]);
    }
    const auto zeros =
        full({padded[0], padded[1], countBetween(padded, 2, axes + 2)}, 0, widened(x).dtype(), call.backend());
    auto places = full({}, 0, DType::Int64, call.backend());
    for (std::size_t axis = 0; axis < axes; ++axis) {
        places = places * static_cast<double>(padded[axis + 2]) + tapPositions(window, counts, axis, call.backend())
            + static_cast<double>(window.padBefore[axis]);
    }
    const auto columns = reshape(x, {padded[0], padded[1], places.size()});
    const auto sums =
        scatter(zeros, broadcastTo(reshape(places, {places.size()}), columns.shape()), columns, 2, ScatterOp::Add);
    return cast(pad(reshape(sums, padded), before, after), x.dtype());
}

Tensor reverseSequence(const Call& call)
{
    const auto& x = call.input(0);
    const auto axes = resolveAxes({call.attribute("batch_axis", 1), call.attribute("time_axis", 0)}, x.rank());
    const auto steps = x.size(axes[1]);
    expectShape(call, 1, {x.size(axes[0])});
    const auto lengths = alignedAt(checkedIndices(call.input(1), steps + 1), axes[0], x.rank());
    const auto times = alignedAt(arange(steps, DType::Int64, call.backend()), axes[1], x.rank());
    return gather(x, broadcastTo(where(less(times, lengths), lengths - 1 - times, times), x.shape()), axes[1]);
}

Tensor scatterIntoCache(const Call& call)
{
    const auto& cache = call.input(0);
    const auto& update = call.input(1);
    const auto axis = static_cast<std::int64_t>(resolveAxis(call.attribute("axis", -2), cache.rank()));
    if (axis == 0)
        fail("the sequence cannot be axis 0, which is the batch");
    auto shape = cache.shape();
    shape[axis] = std::min(update.size(axis), cache.size(axis));
    expectShape(call, 1, shape);
    expectShape(call, 2, {shape[0]});
    auto places = alignedAt(arange(shape[axis], DType::Int64, call.backend()), axis, cache.rank());
    if (call.hasInput(2))
        places = places + alignedAt(call.input(2), 0, cache.rank());
    places = choice(call, "mode", {"linear", "circular"}) == "linear"
        ? checkedIndices(places, cache.size(axis))
        : binary(BinaryOp::Modulo, places, static_cast<double>(cache.size(axis)));
    return scatter(cache, broadcastTo(places, shape), update, axis);
}

} // namespace

void addPlacements(Table& table)
{
    table.add("Col2Im", columnsToImage, {.hostInputs = {1, 2}});
    table.add("MaxUnpool", maxUnpool, {.kind = OpKind::Pooling, .hostInputs = {2}});
    table.add("ReverseSequence", reverseSequence);
    table.add("TensorScatter", scatterIntoCache);
}

} // namespace tensorscope::onnx
