#include "core/train/Targets.h"

#include "core/tensor/Error.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

TargetLayout layoutOf(const Shape& scores, const Shape& targets, std::optional<std::int64_t> statedAxis)
{
    const auto wanted = withoutOnes(targets);
    if (withoutOnes(scores) == wanted) {
        if (elementCount(scores) == scores[0])
            return {true, scores.size() - 1, 1};
        const auto axis = resolveAxis(statedAxis.value_or(1), scores.size());
        return {true, axis, scores[axis]};
    }
    for (const auto candidate : {statedAxis.value_or(1), statedAxis.value_or(-1)}) {
        if (scores.size() < 2)
            break;
        const auto axis = resolveAxis(candidate, scores.size());
        auto rest = scores;
        rest.erase(rest.begin() + static_cast<std::int64_t>(axis));
        if (withoutOnes(rest) == wanted)
            return {false, axis, scores[axis]};
    }
    fail("the scores are {} and the targets {}; cross-entropy needs a class number for each example, or a probability "
         "for each score",
        shapeText(scores), shapeText(targets));
}

void checkTargets(const Data& targets, const TargetLayout& layout)
{
    const auto last = std::max<std::int64_t>(layout.classes, 2) - 1;
    for (std::int64_t cell = 0; cell < targets.size(); ++cell) {
        const auto target = targets.at(cell);
        const bool fits = layout.isDense
            ? target >= 0 && target <= 1
            : target >= 0 && target <= static_cast<double>(last) && target == std::floor(target);
        if (fits || target == ignoredTarget)
            continue;
        if (layout.isDense && layout.classes > 1)
            fail("a target is {}, which is no probability; to fit numbers, choose the mean squared error", target);
        fail("a target is {}, but the model's {} classes are numbered from 0 to {}", target, last + 1, last);
    }
}

bool addUpToOne(const Data& targets, std::size_t axis, bool orZero)
{
    // Probabilities are often stored in half precision, or with two decimals.
    constexpr double tolerance = 0.02;
    const auto length = targets.shape()[axis];
    const auto stride = contiguousStrides(targets.shape())[axis];
    for (std::int64_t line = 0; line * length < targets.size(); ++line) {
        double total = 0;
        for (std::int64_t i = 0; i < length; ++i)
            total += targets.at((line / stride * length + i) * stride + line % stride);
        if (std::abs(total - 1) > tolerance && !(orZero && total == 0))
            return false;
    }
    return true;
}

} // namespace tensorscope
