#pragma once

#include "core/tensor/Tensor.h"

/// Whole layers on 8-bit integers, in one kernel each. The results are empty where the tensors are of other types, or
/// the backend has no such kernel; the caller then computes the same from primitives.
namespace tensorscope {

/// int8 or uint8 integers, with the one that stands for 0.
struct CentredBytes {
    Tensor values;
    double zeroPoint = 0;
};

/// How int32 sums become bytes. Each is doubled as often as a positive exponent says, multiplied by the fraction over
/// 2³¹ with halves rounded up, and halved as often as a negative one says with halves rounded away from 0. Then the
/// zero point is added, and it is kept within the bounds. With the defaults, the sums stay as they are.
struct Requantisation {
    DType dtype = DType::Int32;
    double zeroPoint = 0;
    double least = 0;
    double most = 0;
    std::vector<std::int32_t> fractions; ///< for each filter
    std::vector<std::int32_t> exponents;
};

/// The inputs of the Conv that Backend::runOnBytes() gets for it.
enum RequantisedInput : std::uint8_t { RequantisedX, RequantisedWeight, Biases, Fractions, Exponents, Levels };
/// The int32 entries of the last of those.
enum RequantisedLevel : std::uint8_t { XZeroPoint, WeightZeroPoint, ResultZeroPoint, LeastResult, MostResult };

/// conv() over two axes, with a complete window and an int32 bias that may be left out.
Tensor requantisedConv(const CentredBytes& x, const CentredBytes& weight, const Tensor& bias, const Window& window,
    std::int64_t groups, const Requantisation& how);

/// The entries of a table of bytes, which has one for each value of a or, with b, for each pair, in ascending order. It
/// is a Gather of (table, a, b) to Backend::runOnBytes().
Tensor byteLookup(const Tensor& table, const Tensor& a, const Tensor& b = {});

} // namespace tensorscope
