#include "core/operators/tensorflow/Spatial.h"
#include "core/operators/tflite/Families.h"

#include <algorithm>
#include <cmath>

// Pools and resizing.
namespace tensorscope::tflite {
namespace {

Shape poolSize(const Call& call)
{
    expectRank(call, 0, 4);
    return {call.attribute("filter_height", 0), call.attribute("filter_width", 0)};
}

tensorflow::Sliding poolSliding(const Call& call)
{
    return {true, choice(call, "padding", {"SAME", "VALID"}) == "SAME" ? "same" : "valid",
        {call.attribute("stride_h", 1), call.attribute("stride_w", 1)}, {1, 1}};
}

Tensor withinBounds(const Call& call, const Tensor& integers)
{
    const auto y = outputEncoding(call);
    const auto [least, most] = outputBounds(call);
    return cast(least == y.least() && most == y.most() ? integers : clip(integers, least, most), y.dtype);
}

Tensor maxPool(const Call& call)
{
    return tensorflow::maxPooled(call.input(0), poolSize(call), poolSliding(call));
}

Tensor averagePool(const Call& call, const Tensor& x)
{
    return tensorflow::averagePooled(x, poolSize(call), poolSliding(call));
}

/// A quotient that is rounded correctly is a half only if the true one is.
Tensor integerAveragePool(const Call& call)
{
    constexpr std::int64_t mostInFloat32 = 1 << 14;
    const auto& x = call.input(0);
    const bool isShort = sizeOf(x.dtype()) == 1 && elementCount(poolSize(call)) <= mostInFloat32
        && call.backend().info().kind == DeviceKind::Cpu;
    return withinBounds(call, roundedAway(averagePool(call, cast(x, isShort ? DType::Float32 : DType::Float64))));
}

/// The two pixels along one axis that each of a resized picture's lies between, and how far it is from the first.
struct Neighbours {
    Tensor first;
    Tensor second;
    Tensor share;
    bool isExact = true; ///< whether products with its shares need no rounding
};

/// The shares are float32 for uint8, and otherwise integers with ten bits after the point.
Neighbours neighboursAlong(const Call& call, int axis, std::int64_t count)
{
    const auto size = call.input(0).size(axis);
    const auto cut = call.attribute("align_corners", false) && count > 1 ? 1 : 0;
    const bool byCentres = call.attribute("half_pixel_centers", false);
    const bool isFloat = call.input(0).dtype() == DType::UInt8;
    const auto step = static_cast<float>(size - cut) / static_cast<float>(count - cut);
    const auto fixedStep = (1024 * (size - cut) + (count - cut) / 2) / (count - cut);
    Integers first;
    Integers second;
    std::vector<double> shares;
    for (std::int64_t i = 0; i < count; ++i) {
        const auto index = static_cast<float>(i);
        const double place = isFloat
            ? (byCentres ? (index + 0.5F) * step - 0.5F : index * step)
            : static_cast<double>(i * fixedStep + (byCentres ? fixedStep / 2 - 512 : 0)) / 1024;
        first.push_back(std::clamp<std::int64_t>(static_cast<std::int64_t>(std::floor(place)), 0, size - 1));
        second.push_back(std::clamp<std::int64_t>(static_cast<std::int64_t>(std::ceil(place)), 0, size - 1));
        shares.push_back((place - static_cast<double>(first.back())) * (isFloat ? 1 : 1024));
    }
    const auto along = [&](const Data& data) { return Tensor::from(data, call.backend()); };
    return {along(Data::of(first)), along(Data::of(second)),
        alignedAt(along(Data::of(shares).converted(isFloat ? DType::Float32 : DType::Int64)), axis, 4),
        !isFloat || std::ranges::all_of(shares, [](double share) { return std::fmod(share * 256, 1) == 0; })};
}

Tensor integerBilinear(const Call& call)
{
    const auto& x = call.input(0);
    const auto extent = call.integers(1);
    if (x.rank() != 4 || x.size() == 0 || extent.size() != 2 || elementCount(extent) == 0)
        fail("cannot resize {} to {}", shapeText(x.shape()), shapeText(extent));
    if (wantsOnlyShapes(call))
        return cast(tensorflow::resized(x, extent, true, tensorflow::PixelGrid::Origins), x.dtype());
    onnx::expectRoomForTable(call.backend(), {extent[0] + extent[1]});
    const auto rows = neighboursAlong(call, 1, extent[0]);
    const auto columns = neighboursAlong(call, 2, extent[1]);
    const auto wide = cast(x, rows.share.dtype());
    const auto one = x.dtype() == DType::UInt8 ? 1 : 1024;
    const auto left = [&](const Tensor& lines) { return take(lines, columns.first, 2) * (one - columns.share); };
    const auto right = [&](const Tensor& lines) { return take(lines, columns.second, 2) * columns.share; };
    const auto upper = [&](const Tensor& lines) { return take(lines, rows.first, 1) * (one - rows.share); };
    const auto lower = [&](const Tensor& lines) { return take(lines, rows.second, 1) * rows.share; };
    if (rows.isExact && columns.isExact) {
        const auto lines = left(wide) + right(wide);
        const auto total = upper(lines) + lower(lines);
        return cast(x.dtype() == DType::UInt8 ? total + 0.5 : roundedShift(total, 20), x.dtype());
    }
    const auto [above, below] = std::pair(upper(wide), lower(wide));
    // The order of this sum decides how some cells round.
    return cast(left(above) + left(below) + right(above) + right(below) + 0.5, x.dtype());
}

/// Its positions are worked out in float32, which sometimes falls short of a whole number.
Tensor nearestNeighbour(const Call& call)
{
    auto x = call.input(0);
    const auto extent = call.integers(1);
    if (x.rank() != 4 || x.size() == 0 || extent.size() != 2 || elementCount(extent) == 0)
        fail("cannot resize {} to {}", shapeText(x.shape()), shapeText(extent));
    const bool byCorners = call.attribute("align_corners", false);
    for (const auto axis : {2, 1}) {
        const auto count = extent[axis - 1];
        const auto cut = byCorners && count > 1 ? 1 : 0;
        const auto step = static_cast<float>(x.size(axis) - cut) / static_cast<float>(count - cut);
        const auto places =
            (arange(count, DType::Float32, call.backend()) + (call.attribute("half_pixel_centers", false) ? 0.5 : 0))
            * step;
        const auto nearest = cast(byCorners ? roundedAway(places) : floor(places), DType::Int32);
        x = take(x, minimum(nearest, static_cast<double>(x.size(axis) - 1)), axis);
    }
    return x;
}

} // namespace

void addImages(Table& table)
{
    table.add(
        "AVERAGE_POOL_2D", [](const Call& call) { return withFusedActivation(call, averagePool(call, call.input(0))); },
        table.inTensorFlow("AvgPool"), integerAveragePool);
    table.add("L2_POOL_2D",
        [](const Call& call) {
            return withFusedActivation(call, sqrt(averagePool(call, call.input(0) * call.input(0))));
        },
        {.kind = OpKind::Pooling});
    Traits selects = table.inTensorFlow("MaxPool");
    selects.keepsScale = true;
    table.add(
        "MAX_POOL_2D", [](const Call& call) { return withFusedActivation(call, maxPool(call)); }, selects,
        [](const Call& call) { return withinBounds(call, maxPool(call)); });
    table.adopt("RESIZE_BILINEAR", "ResizeBilinear", integerBilinear);
    selects = table.inTensorFlow("ResizeNearestNeighbor");
    selects.keepsScale = true;
    table.add("RESIZE_NEAREST_NEIGHBOR", nearestNeighbour, selects, nearestNeighbour);
}

} // namespace tensorscope::tflite
