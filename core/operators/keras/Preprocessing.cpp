#include "core/operators/keras/Families.h"

#include <algorithm>

namespace tensorscope::keras {
namespace {

using tensorflow::PixelGrid;

Tensor rescaled(const Call& call)
{
    const auto x = floatingInput(call);
    return multiplyAdd(x, numberTensor(call, "scale", 1, x), numberTensor(call, "offset", 0, x));
}

Shape targetExtent(const Call& call)
{
    expectRank(call, 0, 4);
    Shape extent{call.required<std::int64_t>("height"), call.required<std::int64_t>("width")};
    if (elementCount(extent) == 0)
        fail("a picture cannot be {}", shapeText(extent));
    return extent;
}

Tensor middleOf(const Tensor& x, const Shape& extent)
{
    return narrow(narrow(x, 1, (x.size(1) - extent[0]) / 2, extent[0]), 2, (x.size(2) - extent[1]) / 2, extent[1]);
}

/// The largest middle part that has the target's proportions.
Tensor inProportion(const Tensor& x, const Shape& target)
{
    const auto side = [&](int axis) {
        return std::min(x.size(1 + axis), elementCount(Shape{x.size(2 - axis), target[axis]}) / target[1 - axis]);
    };
    return middleOf(x, {side(0), side(1)});
}

Tensor resizing(const Call& call)
{
    if (call.attribute("pad_to_aspect_ratio", false) || call.attribute("antialias", false))
        throw Unsupported("pad_to_aspect_ratio and antialias are not supported");
    const auto target = targetExtent(call);
    const auto x = tensorflow::channelsBack(floatingInput(call), !isChannelsLast(call));
    const bool bilinear = choice(call, "interpolation", {"bilinear", "nearest"}) == "bilinear";
    const bool crops = call.attribute("crop_to_aspect_ratio", false);
    // TensorFlow.js never crops, but takes that option as the opposite of aligning the corners.
    const auto result = call.attribute("half_pixel_centers", true)
        ? tensorflow::resized(crops ? inProportion(x, target) : x, target, bilinear, PixelGrid::Centres)
        : tensorflow::resized(x, target, bilinear, crops ? PixelGrid::Origins : PixelGrid::Corners);
    return tensorflow::channelsFirst(result, !isChannelsLast(call));
}

/// TensorFlow.js takes the nearest pixels in a box whose corners it puts up to a pixel too far out.
Tensor croppedByTensorFlowJs(const Tensor& x, const Shape& target)
{
    if (target[0] > x.size(1) || target[1] > x.size(2))
        return tensorflow::resized(x, target, true, PixelGrid::Origins);
    auto result = x;
    for (const auto axis : {1, 2}) {
        const auto [size, wanted] = std::pair(x.size(axis), target[axis - 1]);
        const auto margin = axis == 2 && size == wanted + 1 ? 1 : (size - wanted) / 2;
        const auto edge = [&, size = size](std::int64_t pixels) {
            return static_cast<float>(static_cast<double>(pixels) / static_cast<double>(size))
                * static_cast<double>(size - 1);
        };
        const auto steps = arange(wanted, DType::Float64, x.backend().host());
        const auto shares = wanted > 1 ? steps / static_cast<double>(wanted - 1) : steps + 0.5;
        const auto places = multiplyAdd(shares, edge(margin + wanted) - edge(margin), edge(margin) + 0.5);
        result = take(result, cast(floor(places), DType::Int32), axis);
    }
    return result;
}

Tensor centreCrop(const Call& call)
{
    const auto target = targetExtent(call);
    const auto x = tensorflow::channelsBack(floatingInput(call), !isChannelsLast(call));
    if (call.attribute("tensorflow_js", false))
        return croppedByTensorFlowJs(x, target);
    const auto result = target[0] <= x.size(1) && target[1] <= x.size(2)
        ? middleOf(x, target)
        : tensorflow::resized(inProportion(x, target), target, true, PixelGrid::Centres);
    return tensorflow::channelsFirst(result, !isChannelsLast(call));
}

Tensor categories(const Call& call)
{
    const auto mode = choice(call, "output_mode", {"multi_hot", "one_hot", "count"});
    auto ids = cast(call.input(0), DType::Int64);
    if (mode == "one_hot" && (ids.rank() < 2 || ids.size(-1) != 1))
        ids = unsqueeze(ids, {-1});
    const auto tokens = arange(call.required<std::int64_t>("num_tokens"), DType::Int64, call.backend());
    const auto hits = cast(equal(unsqueeze(ids, {-1}), tokens), DType::Float32);
    return reduce(mode == "count" ? ReduceOp::Sum : ReduceOp::Maximum, hits, {-2});
}

/// Also gives the mask of the steps that it keeps.
Results masked(const Call& call)
{
    const auto x = floatingInput(call);
    const auto isKept =
        unary(UnaryOp::Not, reduce(ReduceOp::Minimum, equal(x, call.attribute("mask_value", 0.0)), {-1}));
    return {where(unsqueeze(isKept, {-1}), x, 0), isKept};
}

void findFactor(const Layer& layer, Traits& traits)
{
    traits.factor = attributeIn<double>(layer.attributes, "scale");
}

} // namespace

void addPreprocessing(Table& table)
{
    table.add("CategoryEncoding", categories, {.mapsFloats = false});
    table.add("CenterCrop", centreCrop, {.kind = OpKind::Resampling});
    table.add("Masking", masked);
    table.add(
        "Rescaling", rescaled, {.kind = OpKind::Elementwise, .formula = &formulas::rescaling, .refine = findFactor});
    table.add("Resizing", resizing, {.kind = OpKind::Resampling, .formula = &formulas::resize});
}

} // namespace tensorscope::keras
