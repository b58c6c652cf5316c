#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Resampling.h"
#include <algorithm>
#include <cmath>

namespace tensorscope::onnx {
namespace {

/// Each position along an axis is worked out on the host.
constexpr double longestAxis = 1 << 26;

std::vector<Stretch> stretchesOf(const Tensor& x, const Axes& axes, std::size_t given)
{
    if (given != axes.size())
        fail("{} sizes or scales do not fit {} axes", given, axes.size());
    std::vector<Stretch> stretches;
    for (const auto axis : resolveAxes(axes, x.rank()))
        stretches.push_back({axis, x.size(axis)});
    return stretches;
}

void setLength(Stretch& stretch, double length, double scale)
{
    if (!(length >= 0 && length <= longestAxis) || (length > 0 && stretch.from == 0))
        fail("cannot resize axis {} from {} to {} elements", stretch.axis, stretch.from, length);
    stretch.to = static_cast<std::int64_t>(length);
    stretch.scale = scale;
}

std::vector<Stretch> byScales(const Tensor& x, const Axes& axes, const Numbers& scales)
{
    auto stretches = stretchesOf(x, axes, scales.size());
    // In float32, as the scales are, so that 10 times 0.7 is 7.
    for (std::size_t i = 0; i < axes.size(); ++i)
        setLength(stretches[i], std::floor(static_cast<float>(scales[i] * stretches[i].from)), scales[i]);
    return stretches;
}

std::vector<Stretch> bySizes(const Call& call, const Axes& axes)
{
    const auto sizes = call.numbers(3);
    auto stretches = stretchesOf(call.input(0), axes, sizes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
        setLength(stretches[i], sizes[i], sizes[i] > 0 ? sizes[i] / stretches[i].from : 1);
    const auto policy = choice(call, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    if (policy != "stretch") {
        const auto [least, most] = std::ranges::minmax(stretches, {}, &Stretch::scale);
        const double scale = policy == "not_larger" ? least.scale : most.scale;
        for (auto& stretch : stretches)
            setLength(stretch, std::round(scale * stretch.from), scale);
    }
    return stretches;
}

Tensor resampleAll(const Tensor& x, Resampling how, std::vector<Stretch> stretches)
{
    auto shape = x.shape();
    for (const auto& stretch : stretches)
        shape[stretch.axis] = stretch.to;
    if (elementCount(shape) == 0)
        return full(shape, 0, x.dtype(), x.backend());
    // What shrinks goes first, which leaves less for the rest to do.
    std::ranges::stable_sort(stretches, {}, &Stretch::scale);
    const bool roundsByDirection = how.rounding.empty();
    auto result = x;
    for (const auto& stretch : stretches) {
        if (roundsByDirection)
            how.rounding = stretch.scale < 1 ? "ceil" : "floor";
        if (stretch.to != stretch.from || stretch.scale != 1 || stretch.start != 0 || stretch.end != 1)
            result = resample(result, how, stretch);
    }
    return cast(isFloating(x.dtype()) ? result : unary(UnaryOp::Round, result), x.dtype());
}

/// Upsample, and Resize before version 11.
Tensor upsample(const Call& call)
{
    const auto& x = call.input(0);
    Numbers scales;
    if (call.hasAttribute("height_scale"))
        scales = {1, 1, call.required<double>("height_scale"), call.required<double>("width_scale")};
    else
        scales = call.hasInput(1) ? call.numbers(1) : call.required<Numbers>("scales");
    const bool nearest = choice(call, "mode", {"nearest", "linear", "bilinear"}) == "nearest";
    return resampleAll(x, {nearest ? "nearest" : "linear", "asymmetric"}, byScales(x, allAxes(x), scales));
}

Tensor cropAndResize(const Call& call, const Resampling& how, std::vector<Stretch> stretches)
{
    const auto region = call.numbers(1);
    if (region.size() != 2 * stretches.size()
        || !std::ranges::all_of(region, [](double v) { return std::abs(v) < longestAxis; }))
        fail("the region needs a start and an end for each of {} axes", stretches.size());
    for (std::size_t i = 0; i < stretches.size(); ++i) {
        stretches[i].start = region[i];
        stretches[i].end = region[i + stretches.size()];
    }
    auto result = resampleAll(call.input(0), how, stretches);
    const auto filling = full({}, call.attribute("extrapolation_value", 0.0), result.dtype(), call.backend());
    for (const auto& stretch : stretches) {
        std::vector<std::uint8_t> inside;
        for (const double source : sourcePositions(how, stretch))
            inside.push_back(source >= 0 && source <= static_cast<double>(stretch.from - 1) ? 1 : 0);
        if (std::ranges::count(inside, 0) > 0)
            result = where(alignedAt(Tensor::from(Data::of(inside), call.backend()), stretch.axis, result.rank()),
                result, filling);
    }
    return result;
}

Tensor resize(const Call& call)
{
    if (call.version() < 11)
        return upsample(call);
    const auto& x = call.input(0);
    const Resampling how{choice(call, "mode", {"nearest", "linear", "cubic"}),
        choice(call, "coordinate_transformation_mode",
            {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
                "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
        choice(call, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
        call.attribute("cubic_coeff_a", -0.75), call.attribute("exclude_outside", false),
        call.attribute("antialias", false)};
    const auto axes = call.attribute("axes", allAxes(x));
    const bool sized = call.hasInput(3) && call.input(3).size() > 0;
    const auto stretches = sized ? bySizes(call, axes) : byScales(x, axes, call.numbers(2));
    return how.coordinates == "tf_crop_and_resize" ? cropAndResize(call, how, stretches)
                                                   : resampleAll(x, how, stretches);
}

} // namespace

void addResizing(Table& table)
{
    table.add("Resize", resize,
        {.formula = &formulas::resize, .hostInputs = {1, 2, 3}, .takesSettings = true, .keepsScale = true});
    table.add("Upsample", upsample,
        {.formula = &formulas::resize, .hostInputs = {1}, .takesSettings = true, .keepsScale = true});
}

} // namespace tensorscope::onnx
