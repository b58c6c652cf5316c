#pragma once

#include "core/tensor/Data.h"

#include <optional>

/// How the targets of a cross-entropy stand to the scores.
namespace tensorscope {

/// A target that does not count, as in PyTorch.
constexpr double ignoredTarget = -100;

struct TargetLayout {
    /// Whether there is a target for each score, and not a class number for each line of them.
    bool isDense = false;
    std::size_t classAxis = 0;
    std::int64_t classes = 0; ///< 1 for a score that is a yes or no
};

/// The classes lie along the stated axis, or else the second or the last. Fails if the shapes do not fit.
TargetLayout layoutOf(const Shape& scores, const Shape& targets, std::optional<std::int64_t> statedAxis);

/// Fails for a target that is no class of the layout, or no probability if it is dense.
void checkTargets(const Data& targets, const TargetLayout& layout);

/// Whether the targets add up to 1 along an axis. With `orZero`, a line may be all zeros, as padding is.
bool addUpToOne(const Data& targets, std::size_t axis, bool orZero);

} // namespace tensorscope
