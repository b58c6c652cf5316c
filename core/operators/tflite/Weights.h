#pragma once

#include "core/operators/Call.h"

/// The weights of products, which may be floats or integers.
namespace tensorscope::tflite {

/// The real values of a weight that floats are multiplied by.
Tensor realWeight(const Call& call, int input);
/// Floating rows times a weight [outputs, inputs]. If that is quantised, each row is first rounded to 8 bits.
Tensor timesWeights(const Call& call, const Tensor& rows, int input);

/// Fails unless the weight is int8 or uint8, with one zero point.
double weightZeroPoint(const Call& call, int input);
/// Integers less their zero point as float64, in which their products and sums are exact.
Tensor exactSteps(const Tensor& integers, double zeroPoint);
/// Integer rows times a weight [outputs, inputs], each less its zero point, plus a bias that may be left out.
Tensor exactProduct(const Call& call, const Tensor& rows, double zeroPoint, int input, const Tensor& bias);
/// For each of so many channels, what turns a product of the input `data` and the second into steps of the output.
std::vector<double> factorsOf(const Call& call, int data, std::int64_t channels);

} // namespace tensorscope::tflite
