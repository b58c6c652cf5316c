#pragma once

#include "core/operators/aten/Arguments.h"
#include "core/tensor/Node.h"

/// What several of PyTorch's operators do alike, in their values and in their gradients.
namespace tensorscope::aten {

/// The type in which a result of this type is worked out: float32 for the halves.
DType workingType(DType dtype);
/// The type of a function's result that is real: float32 for integers.
DType realType(DType dtype);

/// Rounded towards zero.
Tensor truncated(const Tensor& x);
/// Refuses integers, for an operator that rounds them in a way of its own in PyTorch.
Tensor expectFloating(const Tensor& x);

Tensor isNan(const Tensor& x);
Tensor isFinite(const Tensor& x);
/// Of truth values.
Tensor both(const Tensor& a, const Tensor& b);
Tensor either(const Tensor& a, const Tensor& b);
Tensor negated(const Tensor& x);

/// A value whose gradient reaches the inputs, which have its shape, by a formula of PyTorch's.
Tensor withRule(const Tensor& value, const std::vector<Tensor>& inputs, OwnRule rule);
/// A value whose gradient goes, unchanged, to another tensor of its shape.
Tensor withGradientOf(const Tensor& value, const Tensor& other);

/// As torch.clamp, whose gradient passes on the bounds too. Either may be empty.
Tensor clamped(const Tensor& x, const Tensor& low, const Tensor& high);
Tensor atLeast(const Tensor& x, double low);
/// ln(1 + x), without losing a small x.
Tensor logOfOnePlus(const Tensor& x);
/// x ln y, which is 0 where x is.
Tensor timesLog(const Tensor& x, const Tensor& y);
Tensor logOfSum(const Tensor& a, const Tensor& b);
/// x to the power 1/p, with a gradient of zero at zero.
Tensor rootWithFlatZero(const Tensor& x, double p);
Tensor vectorNorm(const Tensor& x, double p, const Axes& axes, bool keepAxes = false);
/// The distance along the last axis, as pairwise_distance has it.
Tensor distanceBetween(const Tensor& a, const Tensor& b, double p, double epsilon, bool keepAxis = false);

/// A tensor without axes takes the axis 0 or −1, and so counts as a vector.
Tensor withAnAxis(const Tensor& x);
/// Those of `dim`, or all if it is None or empty.
Axes reducedAxes(const Arguments& a, const Tensor& x);
/// The positions 0…size−1 of an axis, for broadcasting against x.
Tensor positionsAlong(const Tensor& x, std::int64_t axis);
/// For operators that do not count from the end: a negative index is moved out of range, so that reading it fails.
Tensor countedFromStart(const Tensor& indices, std::int64_t size);
/// A tensor of so many axes, which gets a batch of one if it has none; and a result as it then has to be.
Tensor batched(const Tensor& x, std::size_t rank);
Tensor unbatchedLike(const Tensor& result, const Tensor& x);
/// What dropout multiplies by: 0 for a share p of the cells, and else 1/(1−p). The argument `kept` says which stay, if
/// the masks were recorded.
Tensor dropoutFactors(const Arguments& a, const Shape& shape, double p, DType dtype);

} // namespace tensorscope::aten
