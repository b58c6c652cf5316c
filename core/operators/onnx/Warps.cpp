#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Sampler.h"
#include "core/operators/onnx/Windows.h"

namespace tensorscope::onnx {
namespace {

/// Brings positions outside an axis back into it, unless the padding is zeros.
Tensor foldedInto(const Tensor& positions, double size, std::string_view padding, bool alignCorners)
{
    if (padding == "zeros")
        return positions;
    const double low = alignCorners ? 0 : -0.5;
    const double span = alignCorners ? size - 1 : size;
    if (padding == "border" || span <= 0)
        return clip(positions, 0, size - 1);
    const auto phase = binary(BinaryOp::Modulo, positions - low, 2 * span);
    return clip(minimum(phase, 2 * span - phase) + low, 0, size - 1);
}

Tensor gridSample(const Call& call)
{
    const auto& x = call.input(0);
    const auto grid = asFloating(call.input(1));
    const auto axes = std::ssize(x.shape()) - 2;
    if (axes < 1 || grid.rank() != x.rank() || grid.size(0) != x.size(0) || grid.size(-1) != axes)
        fail("a grid of {} does not fit an input of {}", shapeText(grid.shape()), shapeText(x.shape()));
    const auto mode = choice(call, "mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
    const auto padding = choice(call, "padding_mode", {"zeros", "border", "reflection"});
    const bool alignCorners = call.attribute("align_corners", false);
    std::vector<SampleTaps> taps;
    for (std::int64_t axis = 0; axis < axes; ++axis) {
        const auto size = static_cast<double>(x.size(axis + 2));
        const auto folded = [&](const Tensor& at) { return foldedInto(at, size, padding, alignCorners); };
        // The grid names the last axis first.
        const auto fromStart = squeeze(narrow(grid, -1, axes - 1 - axis, 1), {-1}) + 1;
        const auto positions = alignCorners ? fromStart * ((size - 1) / 2) : fromStart * (size / 2) - 0.5;
        if (mode == "nearest") {
            taps.push_back({{unary(UnaryOp::Round, folded(positions.detached()))}});
        } else if (mode.ends_with("linear")) {
            taps.push_back(linearTaps(folded(positions)));
        } else {
            for (auto& tap : taps.emplace_back(cubicTaps(positions)))
                tap.position = folded(tap.position);
        }
    }
    return cast(Sampler(x).at(taps), x.dtype());
}

Tensor affineGrid(const Call& call)
{
    const auto size = call.integers(1);
    const auto axes = std::ssize(size) - 2;
    if (axes != 2 && axes != 3)
        fail("the size must have 4 or 5 numbers, not {}", size.size());
    expectShape(call, 0, {size[0], axes, axes + 1});
    const auto theta = asFloating(call.input(0));
    auto shape = sizesBetween(size, 2, size.size());
    const auto cells = elementCount(shape);
    const bool alignCorners = call.attribute("align_corners", false);
    std::vector<Tensor> columns;
    for (auto axis = axes; axis-- > 0;) {
        const auto count = static_cast<double>(shape[axis]);
        const auto steps = arange(shape[axis], theta.dtype(), call.backend()) * 2;
        const auto line = (alignCorners ? steps / std::max(count - 1, 1.0) : (steps + 1) / count) - 1;
        columns.push_back(reshape(broadcastTo(alignedAt(line, axis, axes), shape), {cells, 1}));
    }
    columns.push_back(fullLike(columns[0], 1));
    shape.insert(shape.begin(), size[0]);
    shape.push_back(axes);
    return cast(reshape(unroundedMatmul(concat(columns, 1), transpose(theta)), shape), call.input(0).dtype());
}

Tensor deformableConvolution(const Call& call)
{
    const auto x = asFloating(call.input(0));
    const auto weight = asFloating(call.input(1));
    const auto window = statedWindow(call, sizesBetween(weight.shape(), 2, weight.rank()));
    const auto [batch, channels, filters] = std::array{x.size(0), x.size(1), weight.size(0)};
    const auto groups = call.attribute("group", 1);
    const auto offsetGroups = call.attribute("offset_group", 1);
    const auto divides = [&](std::int64_t count) { return count >= 1 && count <= channels && channels % count == 0; };
    if (!divides(groups) || !divides(offsetGroups) || filters % groups != 0 || weight.size(1) != channels / groups) {
        fail("cannot convolve {} with a weight of {} in {} groups and {} groups of offsets", shapeText(x.shape()),
            shapeText(weight.shape()), groups, offsetGroups);
    }
    const auto axes = std::ssize(window.size);
    const auto outputSize = windowCounts(window, sizesBetween(x.shape(), 2, x.rank()));
    const auto mapOf = [&](std::int64_t depth) {
        auto shape = outputSize;
        shape.insert(shape.begin(), {batch, depth});
        return shape;
    };
    const auto kernel = elementCount(window.size);
    const auto cells = elementCount(outputSize);
    expectShape(call, 2, mapOf(offsetGroups * kernel * axes));
    expectShape(call, 3, {filters});
    expectShape(call, 4, mapOf(offsetGroups * kernel));

    // Each group of offsets samples its channels as a picture of its own.
    const auto pictures = batch * offsetGroups;
    const auto offsets = reshape(asFloating(call.input(2)), {pictures, kernel, axes, cells});
    std::vector<SampleTaps> taps;
    for (std::int64_t axis = 0; axis < axes; ++axis) {
        const auto regular = cast(tapPositions(window, outputSize, axis, call.backend()), offsets.dtype());
        taps.push_back(linearTaps(squeeze(narrow(offsets, 2, axis, 1), {2}) + regular));
    }
    auto split = x.shape();
    split[0] = pictures;
    split[1] = channels / offsetGroups;
    auto patches = Sampler(reshape(x, split)).at(taps);
    if (call.hasInput(4))
        patches = patches * reshape(call.input(4), {pictures, 1, kernel, cells});
    const auto depth = channels / groups * kernel;
    auto result = reshape(
        matmul(reshape(weight, {groups, filters / groups, depth}), reshape(patches, {batch, groups, depth, cells})),
        mapOf(filters));
    if (call.hasInput(3))
        result = result + alignedAt(call.input(3), 1, result.rank());
    return cast(result, call.input(0).dtype());
}

} // namespace

void addWarps(Table& table)
{
    table.add("AffineGrid", affineGrid, {.hostInputs = {1}});
    table.add("DeformConv", deformableConvolution, {.kind = OpKind::Convolution});
    table.add("GridSample", gridSample);
}

} // namespace tensorscope::onnx
