#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Sampler.h"
#include <algorithm>
#include <cmath>

namespace tensorscope::onnx {
namespace {

/// For the bins of a region, and for the samples of a bin, along one axis.
constexpr std::int64_t mostDivisions = 4096;

/// Down, then across.
using PerSide = std::array<std::int64_t, 2>;

PerSide checkedBins(const Shape& bins)
{
    if (bins.size() != 2 || std::ranges::any_of(bins, [](auto count) { return count < 1 || count > mostDivisions; }))
        fail("a region's result must have two sides from 1 to {}, not {}", mostDivisions, shapeText(bins));
    return {bins[0], bins[1]};
}

/// The regions, by how many samples their bins take. Unless it is stated, that is about one for each cell.
std::map<PerSide, Integers> regionsBySamples(const Call& call, const Tensor& binSizes)
{
    const auto stated = call.attribute("sampling_ratio", 0);
    const bool adapts = stated <= 0 && !wantsOnlyShapes(call);
    const auto sizes =
        adapts ? binSizes.toData().toDoubles() : Numbers(binSizes.size(), std::max(static_cast<double>(stated), 1.0));
    std::map<PerSide, Integers> groups;
    for (std::int64_t region = 0; region < binSizes.size(0); ++region) {
        PerSide samples{};
        for (const auto side : {0, 1}) {
            const auto count = std::ceil(sizes[2 * region + 1 - side]);
            if (!(count <= mostDivisions))
                fail("region {} needs {} samples along a bin, and the most is {}", region, count, mostDivisions);
            samples[side] = static_cast<std::int64_t>(std::max(count, 0.0));
        }
        groups[samples].push_back(region);
    }
    return groups;
}

/// The taps down (side 0) or across (side 1), which broadcast to [1, regions, bins, bins, samples, samples].
SampleTaps binTaps(
    const Tensor& starts, const Tensor& binSizes, int side, std::int64_t bins, std::int64_t samples, double size)
{
    const auto column = [&](const Tensor& x) { return reshape(narrow(x, 1, 1 - side, 1), {1, x.size(0), 1, 1, 1, 1}); };
    const auto counting = [&](std::int64_t count, int axis) {
        return alignedAt(arange(count, starts.dtype(), starts.backend()), axis + side, 6);
    };
    const auto steps = counting(bins, 2) + (counting(samples, 4) + 0.5) / static_cast<double>(samples);
    const auto positions = multiplyAdd(steps, column(binSizes), column(starts));
    // Up to one cell outside, a sample takes the edge's value; further out, it is 0.
    const auto isNear = binary(BinaryOp::And, greaterEqual(positions, -1), lessEqual(positions, size));
    return linearTaps(where(isNear, clip(positions, 0, size - 1), -2));
}

Tensor roiAlign(const Call& call)
{
    expectRank(call, 0, 4);
    expectRank(call, 2, 1);
    const auto& x = call.input(0);
    const auto regions = call.input(2).size();
    expectShape(call, 1, {regions, 4});
    const auto bins = checkedBins({call.attribute("output_height", 1), call.attribute("output_width", 1)});
    const bool averages = choice(call, "mode", {"avg", "max"}) == "avg";
    const bool centred =
        choice(call, "coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == "half_pixel"
        && (call.version() >= 16 || call.hasAttribute("coordinate_transformation_mode"));

    const auto corners = asFloating(call.input(1)) * call.attribute("spatial_scale", 1.0) - (centred ? 0.5 : 0);
    const auto starts = narrow(corners, 1, 0, 2);
    const auto sides = narrow(corners, 1, 2, 2) - starts;
    const auto binSizes =
        (centred ? sides : maximum(sides, 1)) / Tensor::from(Data::of(Integers{bins[1], bins[0]}), call.backend());
    const auto pictures = checkedIndices(call.input(2), x.size(0));
    // The batch counts as one more axis to sample along.
    const Sampler sampler(unsqueeze(transpose(asFloating(x), 0, 1), {0}));
    const auto zeros = [&](std::int64_t count) {
        return full({count, x.size(1), bins[0], bins[1]}, 0, x.dtype(), call.backend());
    };

    expectRoomForTable(call.backend(), {regions, 2});
    std::vector parts{zeros(0)};
    Integers places(regions);
    std::int64_t done = 0;
    for (const auto& [samples, members] : regionsBySamples(call, binSizes)) {
        for (const auto member : members)
            places[member] = done++;
        if (samples[0] == 0 || samples[1] == 0) {
            parts.push_back(zeros(std::ssize(members)));
            continue;
        }
        const auto ids = Tensor::from(Data::of(members), call.backend());
        std::vector<SampleTaps> taps{{{reshape(take(pictures, ids, 0), {1, ids.size(), 1, 1, 1, 1})}}};
        for (const auto side : {0, 1}) {
            taps.push_back(binTaps(take(starts, ids, 0), take(binSizes, ids, 0), side, bins[side], samples[side],
                static_cast<double>(x.size(2 + side))));
        }
        // ONNX's maximum is over the weighted cells, not over their sums.
        const auto values = sampler.at(taps, averages ? BinaryOp::Add : BinaryOp::Maximum);
        const auto pooled = reduce(averages ? ReduceOp::Mean : ReduceOp::Maximum, values, {-2, -1});
        parts.push_back(cast(transpose(squeeze(pooled, {0}), 0, 1), x.dtype()));
    }
    return parts.size() == 2 ? parts[1] : take(concat(parts, 0), Tensor::from(Data::of(places), call.backend()), 0);
}

/// The greatest value in each bin of the cells from first to last along an axis; 0 for a bin outside x.
Tensor binMaxima(const Tensor& x, std::int64_t axis, float first, float last, std::int64_t bins)
{
    const auto size = static_cast<float>(x.size(axis));
    const auto binSize = std::max(last - first + 1, 1.0F) / static_cast<float>(bins);
    const auto within = [&](float cell) { return static_cast<std::int64_t>(std::clamp(first + cell, 0.0F, size)); };
    Integers starts;
    Integers ends;
    std::int64_t longest = 1;
    for (std::int64_t bin = 0; bin < bins; ++bin) {
        starts.push_back(within(std::floor(static_cast<float>(bin) * binSize)));
        ends.push_back(within(std::ceil(static_cast<float>(bin + 1) * binSize)));
        longest = std::max(longest, ends.back() - starts.back());
    }
    // A short bin repeats its last cell.
    Integers cells;
    std::vector<std::uint8_t> filled;
    for (std::int64_t bin = 0; bin < bins; ++bin) {
        filled.push_back(ends[bin] > starts[bin] ? 1 : 0);
        for (std::int64_t i = 0; i < longest; ++i)
            cells.push_back(std::min(starts[bin] + i, ends[bin] - 1));
    }
    const auto picked = take(x, Tensor::from(Data::of(cells, {bins, longest}), x.backend()), axis);
    return where(alignedAt(Tensor::from(Data::of(filled), x.backend()), axis, x.rank()),
        reduce(ReduceOp::Maximum, picked, {axis + 1}), 0);
}

Tensor maxRoiPool(const Call& call)
{
    expectRank(call, 0, 4);
    const auto& x = call.input(0);
    const auto regions = call.input(1).size(0);
    expectShape(call, 1, {regions, 5});
    const auto bins = checkedBins(call.required<Integers>("pooled_shape"));
    if (regions == 0 || wantsOnlyShapes(call))
        return full({regions, x.size(1), bins[0], bins[1]}, 0, x.dtype(), call.backend());
    const auto boxes = call.numbers(1);
    const auto scale = static_cast<float>(call.attribute("spatial_scale", 1.0));
    std::vector<Tensor> parts;
    for (std::int64_t region = 0; region < regions; ++region) {
        const auto box = std::span(boxes).subspan(5 * region, 5);
        const auto cell = [&](int which) { return std::round(static_cast<float>(box[which]) * scale); };
        const auto picture = std::round(box[0]);
        if (!(picture >= 0 && picture < static_cast<double>(x.size(0)))
            || !std::isfinite(std::abs(cell(1)) + std::abs(cell(2)) + std::abs(cell(3)) + std::abs(cell(4))))
            fail("region {} is not finite, or is not in one of the {} pictures", region, x.size(0));
        const auto rows = binMaxima(narrow(x, 0, static_cast<std::int64_t>(picture), 1), 2, cell(2), cell(4), bins[0]);
        parts.push_back(binMaxima(rows, 3, cell(1), cell(3), bins[1]));
    }
    return concat(parts, 0);
}

} // namespace

void addRegions(Table& table)
{
    table.add("MaxRoiPool", maxRoiPool, {.kind = OpKind::Pooling});
    table.add("RoiAlign", roiAlign);
}

} // namespace tensorscope::onnx
