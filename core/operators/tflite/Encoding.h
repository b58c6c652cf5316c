#pragma once

#include "core/operators/Call.h"

/// The quantised tensors of a call.
namespace tensorscope::tflite {

/// Integers with one scale: real = (integer - zero point) × scale.
struct Encoding {
    DType dtype = DType::Int8;
    /// In the file's type, since LiteRT works out some multipliers in it and others in double.
    float scale = 1;
    double zeroPoint = 0;

    /// How many of its steps make one of these.
    double over(const Encoding& other) const { return double{scale} / other.scale; }
    double least() const;
    double most() const;
    /// The nearest integer, within the type's range.
    double integerFor(float real) const;
    /// Steps from the zero point as integers of the type, saturated.
    Tensor stored(const Tensor& steps) const;
    /// The reverse, as int64.
    Tensor steps(const Tensor& integers) const;
};

/// These fail unless the tensor is int8, uint8 or int16, with one scale above 0 and a zero point within its type.
Encoding inputEncoding(const Call& call, int input = 0);
Encoding outputEncoding(const Call& call);
Encoding encodingNamed(const Call& call, std::string_view slot, DType dtype);

/// The bounds that `fused_activation_function` and its type set to the output's integers.
std::pair<double, double> outputBounds(const Call& call);
/// As Encoding::stored() for the output, within those bounds.
Tensor storedOutput(const Call& call, const Tensor& steps);

/// A tensor's scales and zero points, which may vary along an axis, so that they broadcast to it.
std::pair<Tensor, Tensor> spreadScales(const Call& call, int slot, const Tensor& x);
/// An input's real values; the input itself unless it is quantised.
Tensor realInput(const Call& call, int input);
/// The real values that x has once each block of the axes from `firstAxis` on is rounded to int8 over its own range, as
/// it is before a product with quantised weights.
Tensor dynamicallyRounded(const Tensor& x, std::size_t firstAxis, bool isAsymmetric);

/// Works on int64, and gives values within the result's type.
using IntegerFunction = std::function<Tensor(const Tensor&)>;
using IntegerOperation = std::function<Tensor(const Tensor&, const Tensor&)>;

/// A function of every value of a type of 8 or 16 bits, ascending. It is worked out apart from the backend that gets
/// it, since like the packing of a weight that is no part of a layer's time or FLOPs.
Tensor tableOf(DType dtype, const IntegerFunction& function, Backend& backend);
/// x's entries in a table that has one for each of those.
Tensor lookedUp(const Tensor& table, const Tensor& x);
/// A function of each cell of the first input, or of the first two, in the output's type. It is tabulated where that is
/// quicker.
Tensor mapped(const Call& call, const IntegerFunction& function);
Tensor combined(const Call& call, const IntegerOperation& operation);

} // namespace tensorscope::tflite
