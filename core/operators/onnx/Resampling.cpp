#include "core/operators/onnx/Resampling.h"

#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::onnx {
namespace {

double sourceOf(double position, const std::string& coordinates, const Stretch& stretch)
{
    const auto from = static_cast<double>(stretch.from);
    const auto to = static_cast<double>(stretch.to);
    if (coordinates == "asymmetric")
        return position / stretch.scale;
    if (coordinates == "align_corners")
        return to > 1 ? position * (from - 1) / (to - 1) : 0;
    if (coordinates == "tf_crop_and_resize")
        return std::lerp(stretch.start, stretch.end, to > 1 ? position / (to - 1) : 0.5) * (from - 1);
    if (coordinates == "tf_half_pixel_for_nn")
        return (position + 0.5) / stretch.scale;
    if (coordinates == "pytorch_half_pixel" && to <= 1)
        return 0;
    const double offset = coordinates == "half_pixel_symmetric" ? (from - to / stretch.scale) / 2 : 0;
    return offset + (position + 0.5) / stretch.scale - 0.5;
}

double nearest(double source, const std::string& rounding)
{
    if (rounding == "floor" || rounding == "ceil")
        return rounding == "floor" ? std::floor(source) : std::ceil(source);
    return rounding == "round_prefer_ceil" ? std::floor(source + 0.5) : std::ceil(source - 0.5);
}

double filter(const Resampling& how, double distance)
{
    const double d = std::abs(distance);
    const double a = how.cubicCoefficient;
    if (how.mode == "linear")
        return std::max(1 - d, 0.0);
    if (d <= 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

Tensor takeClamped(const Tensor& x, Numbers places, const Stretch& stretch)
{
    for (auto& place : places)
        place = std::clamp(place, 0.0, static_cast<double>(stretch.from - 1));
    return take(x, Tensor::from(Data::of(places).converted(DType::Int64), x.backend()), stretch.axis);
}

Tensor interpolate(const Tensor& x, const Resampling& how, const Stretch& stretch, const Numbers& sources)
{
    // Against aliasing, the filter is as much wider as the result is smaller.
    const double narrowing = how.antialias ? std::min(stretch.scale, 1.0) : 1;
    const auto reach = static_cast<std::int64_t>(std::ceil((how.mode == "linear" ? 1 : 2) / narrowing));
    expectFewTurns(x.backend(), 2 * reach);
    expectRoomForTable(x.backend(), {reach, stretch.to});
    const auto placeOf = [&](double source, std::int64_t tap) { return std::floor(source) + static_cast<double>(tap); };
    const auto weightOf = [&](double source, std::int64_t tap) {
        const double place = placeOf(source, tap);
        const bool excluded = how.excludeOutside && (place < 0 || place >= static_cast<double>(stretch.from));
        return excluded ? 0 : filter(how, (place - source) * narrowing);
    };
    Numbers totals(sources.size());
    for (auto tap = 1 - reach; tap <= reach; ++tap) {
        for (std::size_t i = 0; i < sources.size(); ++i)
            totals[i] += weightOf(sources[i], tap);
    }
    Tensor result;
    for (auto tap = 1 - reach; tap <= reach; ++tap) {
        Numbers places;
        Numbers weights;
        for (std::size_t i = 0; i < sources.size(); ++i) {
            places.push_back(placeOf(sources[i], tap));
            weights.push_back(totals[i] != 0 ? weightOf(sources[i], tap) / totals[i] : 0);
        }
        const auto values = takeClamped(x, places, stretch);
        const auto factors =
            alignedAt(Tensor::from(Data::of(weights).converted(x.dtype()), x.backend()), stretch.axis, x.rank());
        result = result ? multiplyAdd(values, factors, result) : values * factors;
    }
    return result;
}

} // namespace

std::vector<double> sourcePositions(const Resampling& how, const Stretch& stretch)
{
    Numbers sources;
    for (std::int64_t i = 0; i < stretch.to; ++i) {
        // A position that was meant to be a whole or a half must not miss it by the rounding of a float32 scale.
        const double source = sourceOf(static_cast<double>(i), how.coordinates, stretch);
        const double meant = std::round(2 * source) / 2;
        sources.push_back(std::abs(source - meant) <= (std::abs(source) + 0.5) * 0x1p-24 ? meant : source);
    }
    return sources;
}

Tensor resample(const Tensor& x, const Resampling& how, const Stretch& stretch)
{
    expectRoomForTable(x.backend(), {stretch.to});
    auto sources = sourcePositions(how, stretch);
    if (how.mode != "nearest")
        return interpolate(isFloating(x.dtype()) ? widened(x) : cast(x, DType::Float32), how, stretch, sources);
    for (auto& source : sources)
        source = nearest(source, how.rounding);
    return takeClamped(x, sources, stretch);
}

} // namespace tensorscope::onnx
