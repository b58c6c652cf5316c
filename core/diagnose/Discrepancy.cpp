#include "core/diagnose/Discrepancy.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

template <typename T>
Discrepancy measure(std::span<const T> values, std::span<const T> reference, double floor)
{
    Discrepancy result;
    double dot = 0;
    double ours = 0;
    double theirs = 0;
    double apart = 0;
    std::int64_t differing = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double a = values[i];
        const double b = reference[i];
        const bool areFinite = std::isfinite(a) && std::isfinite(b);
        if (a < floor && b < floor) {
            result.doubtfulMasks += std::min(a, b) > maskedBelow && std::abs(a - b) > -b / 100 ? 1 : 0;
            continue;
        }
        if (!areFinite && (a == b || (std::isnan(a) && std::isnan(b))))
            continue;
        const auto distance = areFinite ? std::abs(a - b) : HUGE_VAL;
        differing += distance > 0 ? 1 : 0;
        apart += distance * distance;
        if (distance > result.maxAbsolute) {
            result.maxAbsolute = distance;
            result.worstCell = static_cast<std::int64_t>(i);
        }
        if (areFinite) {
            result.largest = std::max(result.largest, std::abs(b));
            dot += a * b;
            ours += a * a;
            theirs += b * b;
        }
    }
    result.distance = std::sqrt(apart);
    result.length = std::sqrt(theirs);
    result.ofNorm = apart == 0 ? 0 : std::sqrt(apart / theirs);
    result.cosine = apart == 0 ? 1 : ours == 0 || theirs == 0 ? 0 : dot / std::sqrt(ours) / std::sqrt(theirs);
    result.share = static_cast<double>(differing) / static_cast<double>(std::max<std::size_t>(values.size(), 1));
    return result;
}

} // namespace

double Discrepancy::maxRelative() const
{
    return maxAbsolute == 0 ? 0 : maxAbsolute / largest;
}

Discrepancy discrepancyOf(const Data& data, const Data& reference, double floor)
{
    if (data.dtype() == DType::Float32 && reference.dtype() == DType::Float32)
        return measure(data.values<float>(), reference.values<float>(), floor);
    return measure(
        data.converted(DType::Float64).values<double>(), reference.converted(DType::Float64).values<double>(), floor);
}

double maskFloorOf(const Data& data)
{
    constexpr std::int64_t rarest = 200;
    if (data.dtype() != DType::Float32)
        return maskedBelow;
    const auto values = data.values<float>();
    const auto low = std::ranges::count_if(values, [](float value) { return value < mildlyMaskedBelow; });
    if (low == data.size() || low * rarest <= data.size())
        return maskedBelow;
    // Beside values that are as far above zero, they are ordinary ones.
    return std::ranges::any_of(values, [](float value) { return value > -mildlyMaskedBelow; }) ? maskedBelow
                                                                                               : mildlyMaskedBelow;
}

} // namespace tensorscope
