#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Resampling.h"

#include <cmath>

namespace tensorscope::aten {
namespace {

/// The overloads give the factors as one list, or each under its own name.
std::vector<onnx::Stretch> stretchesOf(const Arguments& a, const Tensor& x)
{
    const auto axes = sizesBetween(x.shape(), 2, x.rank()).size();
    auto factors = a.numbers("scale_factors");
    for (const auto* name : {"scales", "scales_d", "scales_h", "scales_w"}) {
        if (a.has(name))
            factors.push_back(a.number(name));
    }
    const auto sizes = a.integers("output_size");
    if ((sizes.empty() ? factors.size() : sizes.size()) != axes || (!factors.empty() && factors.size() != axes))
        fail("its sizes or factors do not fit {}", shapeText(x.shape()));
    std::vector<onnx::Stretch> stretches;
    for (std::size_t i = 0; i < axes; ++i) {
        const auto from = static_cast<double>(x.shape()[i + 2]);
        const auto to = sizes.empty() ? std::floor(from * factors[i]) : static_cast<double>(sizes[i]);
        if (!(from >= 1 && to >= 1 && to <= Window::largestNumber))
            fail("cannot resize an axis of {} to {}", from, to);
        const bool isStated = !factors.empty() && factors[i] > 0 && !a.flag("align_corners");
        stretches.push_back({static_cast<std::int64_t>(i) + 2, x.shape()[i + 2], static_cast<std::int64_t>(to),
            isStated ? factors[i] : to / from});
    }
    return stretches;
}

/// In float32, whose rounding decides in PyTorch which of two cells is read.
Rule byNearest(float centre)
{
    return [centre](const Arguments& a) {
        auto x = a.self();
        for (const auto& stretch : stretchesOf(a, x)) {
            onnx::expectRoomForTable(a.backend(), {stretch.to});
            const auto step = static_cast<float>(1 / stretch.scale);
            Integers places;
            for (std::int64_t i = 0; i < stretch.to; ++i) {
                const auto source = std::floor((static_cast<float>(i) + centre) * step);
                places.push_back(static_cast<std::int64_t>(std::min(source, static_cast<float>(stretch.from - 1))));
            }
            x = take(x, Tensor::from(Data::of(places), a.backend()), stretch.axis);
        }
        return x;
    };
}

Rule byFilter(const char* mode, bool antialiases = false)
{
    return [=](const Arguments& a) {
        const onnx::Resampling how{.mode = mode,
            .coordinates = a.flag("align_corners") ? "align_corners" : "half_pixel",
            .cubicCoefficient = antialiases ? -0.5 : -0.75,
            .excludeOutside = antialiases,
            .antialias = antialiases};
        if (antialiases && a.flag("align_corners"))
            throw Unsupported("antialiasing with align_corners is not supported");
        auto x = a.self();
        for (const auto& stretch : stretchesOf(a, x)) {
            if (stretch.from != stretch.to || (how.mode == "cubic" && stretch.scale != 1))
                x = onnx::resample(x, how, stretch);
        }
        return cast(isFloating(a.self().dtype()) ? x : clip(unary(UnaryOp::Round, x), 0, 255), a.self().dtype());
    };
}

std::string wordAt(const Arguments& a, std::string_view name, std::array<const char*, 3> words)
{
    const auto number = a.integer(name);
    if (number < 0 || number >= std::ssize(words))
        throw Unsupported(fmt::format("the {} {} is not supported", name, number));
    return words[number];
}

} // namespace

void addResizing(Table& table)
{
    const auto add = [&](std::string_view names, const Rule& rule) {
        table.add(
            fmt::format("{}(self output_size align_corners scale_factors scales scales_d scales_h scales_w)", names),
            rule, {.kind = OpKind::Resampling, .formula = &formulas::resize});
    };
    add("upsample_nearest1d upsample_nearest2d upsample_nearest3d", byNearest(0));
    add("_upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d", byNearest(0.5));
    add("upsample_linear1d upsample_bilinear2d upsample_trilinear3d", byFilter("linear"));
    add("upsample_bicubic2d", byFilter("cubic"));
    add("_upsample_bilinear2d_aa", byFilter("linear", true));
    add("_upsample_bicubic2d_aa", byFilter("cubic", true));
    table.add("grid_sampler grid_sampler_2d grid_sampler_3d(self grid interpolation_mode padding_mode align_corners)",
        [sample = table.borrow("GridSample")](const Arguments& a) {
            return sample(a.call(), {a.self(), a.tensor("grid")},
                {{"mode", wordAt(a, "interpolation_mode", {"linear", "nearest", "cubic"})},
                    {"padding_mode", wordAt(a, "padding_mode", {"zeros", "border", "reflection"})},
                    {"align_corners", a.integer("align_corners")}});
        });
    table.add(
        "affine_grid_generator(theta size align_corners)", [grid = table.borrow("AffineGrid")](const Arguments& a) {
            return grid(a.call(), {a.tensor("theta"), Tensor::from(Data::of(a.integers("size")), a.backend().host())},
                {{"align_corners", a.integer("align_corners")}});
        });
}

} // namespace tensorscope::aten
