#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Boxes.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

// How many results these give depends on the values, so they work on the host.
namespace tensorscope::onnx {
namespace {

Tensor nonMaxSuppression(const Call& call)
{
    expectRank(call, 1, 3);
    const auto& shape = call.input(1).shape();
    const auto [batch, classes, count] = std::array{shape[0], shape[1], shape[2]};
    expectShape(call, 0, {batch, count, 4});
    const auto most = call.hasInput(2) ? integerInput(call, 2) : 0;
    const auto overlap = static_cast<float>(call.hasInput(3) ? numberInput(call, 3) : 0);
    const auto least = call.hasInput(4) ? numberInput(call, 4) : 0;
    const bool byCentre = call.attribute("center_point_box", false);
    const auto corners = call.input(0).toData().converted(DType::Float32);
    const auto allScores = call.numbers(1);

    Integers selected;
    for (std::int64_t line = 0; count > 0 && line < batch * classes; ++line) {
        const auto scores = std::span(allScores).subspan(line * count, count);
        Integers candidates;
        for (std::int64_t i = 0; i < count; ++i) {
            if (call.hasInput(4) ? scores[i] > least : !std::isnan(scores[i]))
                candidates.push_back(i);
        }
        std::ranges::stable_sort(candidates, std::greater(), [&](std::int64_t i) { return scores[i]; });
        std::vector<DetectionBox> kept;
        for (auto next = candidates.begin(); next != candidates.end() && std::ssize(kept) < most; ++next) {
            const auto box =
                detectionBox(corners.values<float>().subspan((line / classes * count + *next) * 4), byCentre);
            if (std::ranges::any_of(
                    kept, [&](const auto& other) { return intersectionOverUnion(box, other) > overlap; }))
                continue;
            kept.push_back(box);
            selected.insert(selected.end(), {line / classes, line % classes, *next});
        }
    }
    return Tensor::from(Data::of(selected, {std::ssize(selected) / 3, 3}), call.backend().host());
}

/// Integers that order as the values do. Both zeros are one value, and so are all NaNs, which come last.
Integers sortingKeys(const Data& data)
{
    using Limits = std::numeric_limits<std::int64_t>;
    Integers keys;
    if (isFloating(data.dtype())) {
        for (const double value : data.toDoubles()) {
            const auto size = std::bit_cast<std::int64_t>(std::abs(value));
            keys.push_back(std::isnan(value) ? Limits::max() : value < 0 ? -size : size);
        }
    } else if (data.dtype() == DType::UInt64) {
        for (const auto value : data.values<std::uint64_t>())
            keys.push_back(std::bit_cast<std::int64_t>(value) ^ Limits::min());
    } else {
        keys = data.toIntegers();
    }
    return keys;
}

Results uniqueSlices(const Call& call)
{
    const auto x = call.hasAttribute("axis") ? call.input(0) : reshape(call.input(0), {call.input(0).size()});
    const auto axis = call.attribute("axis", 0);
    const auto slices = flattened(moveAxis(x, axis, 0), 1);
    expectRoomForTable(call.backend(), {slices.size(0)});
    const auto keys = sortingKeys(slices.toData());
    const auto width = slices.size(1);
    const auto precedes = [&](std::int64_t a, std::int64_t b) {
        return std::ranges::lexicographical_compare(
            std::span(keys).subspan(a * width, width), std::span(keys).subspan(b * width, width));
    };
    Integers order(slices.size(0));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, precedes);
    std::vector<std::span<const std::int64_t>> runs;
    for (auto start = order.begin(); start != order.end();) {
        const auto end = std::find_if(start, order.end(), [&](std::int64_t other) { return precedes(*start, other); });
        runs.emplace_back(std::exchange(start, end), end);
    }
    if (!call.attribute("sorted", true))
        std::ranges::sort(runs, {}, [](const auto& run) { return run.front(); });

    Integers firsts;
    Integers counts;
    Integers inverse(order.size());
    for (const auto& run : runs) {
        for (const auto member : run)
            inverse[member] = std::ssize(firsts);
        firsts.push_back(run.front());
        counts.push_back(std::ssize(run));
    }
    const auto list = [&](const Integers& values) { return Tensor::from(Data::of(values), call.backend().host()); };
    return {take(x, list(firsts), axis), list(firsts), list(inverse), list(counts)};
}

} // namespace

void addSelections(Table& table)
{
    table.add(
        "NonMaxSuppression", nonMaxSuppression, {.hostInputs = {0, 1, 2, 3, 4}, .mapsFloats = false, .onHost = true});
    table.add("Unique", uniqueSlices, {.hostInputs = {0}, .onHost = true});
}

} // namespace tensorscope::onnx
