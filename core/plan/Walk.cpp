#include "core/plan/Walk.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tensorscope::plan {
namespace {

Operand laidOut(const Operand& operand, const Shape& shape, Strides strides)
{
    const auto& view = operand.view;
    return {operand.slot, {view.buffer(), {view.dtype(), shape}, std::move(strides), view.offset()}};
}

/// The same elements in a shape whose axes are parts of its own.
Operand splitInto(const Operand& operand, const Shape& shape)
{
    const auto& view = operand.view;
    Strides strides(shape.size());
    auto own = view.rank() - 1;
    std::int64_t covered = 1;
    for (auto axis = shape.size(); axis-- > 0; covered *= shape[axis]) {
        if (covered == view.shape()[own] && own > 0)
            std::tie(own, covered) = std::pair(own - 1, 1);
        strides[axis] = covered * view.strides()[own];
    }
    return laidOut(operand, shape, std::move(strides));
}

} // namespace

std::optional<Walk> inMemoryOrderOf(const Walk& walk, std::size_t leader)
{
    const auto& lead = walk[leader].view;
    std::vector<std::size_t> axes(lead.rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::erase_if(axes, [&](std::size_t axis) { return lead.shape()[axis] == 1; });
    std::ranges::sort(axes, std::greater(), [&](std::size_t axis) { return lead.strides()[axis]; });

    Shape shape;
    std::vector<std::size_t> kept;
    for (auto rest = lead.size(); const auto axis : axes) {
        const auto size = lead.shape()[axis];
        rest /= size;
        if (lead.strides()[axis] != rest)
            return {};
        const auto goesOn = [&](const Operand& x) {
            return x.view.strides()[kept.back()] == size * x.view.strides()[axis];
        };
        if (!kept.empty() && std::ranges::all_of(walk, goesOn)) {
            shape.back() *= size;
            kept.back() = axis;
        } else {
            shape.push_back(size);
            kept.push_back(axis);
        }
    }
    if (shape.empty())
        shape.push_back(1);
    Walk ordered;
    for (const auto& operand : walk) {
        Strides strides(shape.size(), 1);
        std::ranges::transform(kept, strides.begin(), [&](std::size_t axis) { return operand.view.strides()[axis]; });
        ordered.push_back(laidOut(operand, shape, std::move(strides)));
    }
    return ordered;
}

std::optional<Walk> inStep(const Walk& first, const Walk& second)
{
    // How many elements lie under each axis of either.
    std::set<std::int64_t> counts;
    for (const auto* walk : {&first, &second}) {
        const auto& sizes = walk->front().view.shape();
        std::partial_sum(sizes.rbegin(), sizes.rend(), std::inserter(counts, counts.end()), std::multiplies());
    }
    Shape shape;
    for (std::int64_t below = 1; const auto count : counts) {
        if (count % below != 0)
            return {};
        shape.insert(shape.begin(), count / std::exchange(below, count));
    }
    Walk both;
    for (const auto* walk : {&first, &second})
        std::ranges::transform(*walk, std::back_inserter(both), [&](const Operand& x) { return splitInto(x, shape); });
    return both;
}

} // namespace tensorscope::plan
