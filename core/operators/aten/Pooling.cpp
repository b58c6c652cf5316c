#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Windows.h"

#include <algorithm>

namespace tensorscope::aten {
namespace {

Window statedWindowOf(const Arguments& a, std::size_t axes)
{
    const auto size = a.perAxis("kernel_size", axes);
    const auto padding = a.perAxis("padding", axes, {0});
    Window window{size, a.perAxis("stride", axes, size), a.perAxis("dilation", axes, {1}), padding, padding};
    if (std::ranges::count(window.strides, 0) > 0)
        fail("a stride cannot be 0");
    return window;
}

Window usedWindowOf(const Arguments& a, const Tensor& x)
{
    const auto stated = statedWindowOf(a, x.rank() - 2);
    return a.flag("ceil_mode") ? onnx::withCeiling(stated, x.shape()) : stated;
}

Results greatestInWindows(const Arguments& a, const Tensor& x)
{
    const auto window = usedWindowOf(a, x);
    return {pool(PoolOp::Maximum, x, window), a.call().wantsOutput(1) ? pool(PoolOp::ArgMaximum, x, window) : Tensor()};
}

Results meanInWindows(const Arguments& a, const Tensor& x)
{
    expectFloating(x);
    if (a.has("divisor_override"))
        return pool(PoolOp::Sum, x, usedWindowOf(a, x)) / a.number("divisor_override");
    return onnx::meanOverWindows(
        x, statedWindowOf(a, x.rank() - 2), usedWindowOf(a, x), a.flag("count_include_pad", true));
}

/// The stretches into which an adaptive pool divides an axis, as [stretches, the longest's length].
struct Stretches {
    Stretches(std::int64_t length, std::int64_t count, DType dtype, Backend& backend)
    {
        if (length == 0)
            fail("there is nothing to pool");
        const auto longest = count == 0 ? 1 : (length + count - 1) / count + (length % count != 0 ? 1 : 0);
        onnx::expectRoomForTable(backend, {count, longest});
        Integers places;
        std::vector<double> factors;
        for (std::int64_t i = 0; i < count; ++i) {
            const auto [start, end] = std::pair(i * length / count, ((i + 1) * length + count - 1) / count);
            for (auto place = start; place < start + longest; ++place) {
                places.push_back(std::min(place, end - 1));
                factors.push_back(place < end ? 1 / static_cast<double>(end - start) : 0);
            }
        }
        positions = Tensor::from(Data::of(places, {count, longest}), backend);
        shares = Tensor::from(Data::of(factors, {count, longest}).converted(dtype), backend);
    }

    Tensor positions; ///< a shorter one repeats its last
    Tensor shares; ///< in the mean; 0 for such a repetition
};

Results adaptiveMean(const Arguments& a, const Tensor& given)
{
    const auto sizes = a.perAxis("output_size", given.rank() - 2);
    if (std::ranges::count(sizes, 1) == std::ssize(sizes))
        return mean(given, sizesBetween(allAxes(given), 2, given.rank()), true);
    auto x = given;
    for (std::int64_t axis = 2; const auto size : sizes) {
        if (size != x.size(axis)) {
            const Stretches stretches(x.size(axis), size, x.dtype(), a.backend());
            const auto shares = alignedAt(stretches.shares, axis, x.rank() + 1);
            x = sum(where(equal(shares, 0), 0, take(x, stretches.positions, axis) * shares), {axis + 1});
        }
        ++axis;
    }
    return x;
}

/// From the last axis on, so that of equal elements the first in the plane wins.
Results adaptiveMaximum(const Arguments& a, const Tensor& x)
{
    const auto sizes = a.perAxis("output_size", x.rank() - 2);
    const Shape lines{x.size(0), x.size(1), countBetween(x.shape(), 2, x.rank())};
    auto values = x.detached();
    auto places = reshape(broadcastTo(arange(lines[2], DType::Int64, a.backend()), lines), x.shape());
    for (auto axis = std::ssize(x.shape()) - 1; axis >= 2; --axis) {
        const Stretches stretches(x.size(axis), sizes[axis - 2], x.dtype(), a.backend());
        const auto candidates = take(values, stretches.positions, axis);
        const auto winners = argMaximum(candidates, axis + 1, true);
        values = squeeze(gather(candidates, winners, axis + 1), {axis + 1});
        places = squeeze(gather(take(places, stretches.positions, axis), winners, axis + 1), {axis + 1});
    }
    const auto chosen = gather(reshape(x, lines), reshape(places, {lines[0], lines[1], elementCount(sizes)}), 2);
    return {reshape(chosen, places.shape()), places};
}

/// An element that several windows chose gets the gradient in each of them.
Results unpooled(const Arguments& a, const Tensor& x)
{
    auto shape = a.perAxis("output_size", x.rank() - 2);
    const Shape lines{x.size(0), x.size(1), countBetween(x.shape(), 2, x.rank())};
    const auto empty = full({lines[0], lines[1], elementCount(shape)}, 0, x.dtype(), a.backend());
    const auto places = countedFromStart(reshape(a.tensor("indices"), lines), empty.size(2));
    const auto values = reshape(x, lines);
    shape.insert(shape.begin(), {lines[0], lines[1]});
    return reshape(
        withGradientOf(scatter(empty, places, values.detached(), 2), scatter(empty, places, values, 2, ScatterOp::Add)),
        shape);
}

} // namespace

void addPooling(Table& table)
{
    const Traits greatest{.kind = OpKind::Pooling, .formula = "MaxPool", .keepsScale = true, .absorbsInfinity = true};
    const Traits average{.kind = OpKind::Pooling, .formula = &formulas::averagePool};
    for (const std::size_t axes : {1, 2, 3}) {
        const auto add = [&](std::string_view signature, Results (*rule)(const Arguments&, const Tensor&),
                             const Traits& traits) {
            const auto withOrWithoutBatch = [=](const Arguments& a) {
                auto results = rule(a, batched(a.self(), axes + 2));
                for (auto& result : results)
                    result = result ? unbatchedLike(result, a.self()) : result;
                return results;
            };
            table.add(fmt::format(fmt::runtime(signature), axes), roundedOnce(withOrWithoutBatch), traits);
        };
        add("max_pool{0}d max_pool{0}d_with_indices(self kernel_size stride padding dilation ceil_mode)",
            greatestInWindows, greatest);
        add("avg_pool{}d(self kernel_size stride padding ceil_mode count_include_pad divisor_override)", meanInWindows,
            average);
        add("adaptive_avg_pool{}d(self output_size)", adaptiveMean, average);
        add("adaptive_max_pool{}d(self output_size)", adaptiveMaximum, greatest);
        if (axes > 1)
            add("max_unpool{}d(self indices output_size stride padding)", unpooled, {.kind = OpKind::Resampling});
    }
}

} // namespace tensorscope::aten
