#pragma once

#include "core/tensor/Elementwise.h"

/// The fixed-point arithmetic of LiteRT's reference kernels, on int64 tensors that hold numbers of 16 or 32 bits.
namespace tensorscope::tflite {

/// A real factor as fraction / 2³¹ × 2^exponent.
struct Multiplier {
    std::int64_t fraction = 0;
    std::int64_t exponent = 0;

    Multiplier() = default;
    /// Fails unless the factor is finite and below 2³⁰.
    explicit Multiplier(double factor);
    /// The fraction over 2¹⁵.
    std::int64_t shortFraction() const;
};

Tensor shiftedLeft(Operand x, Operand count);
Tensor shiftedRight(const Tensor& x, Operand count);
/// x / 2^count, with halves rounded away from 0.
Tensor roundedShift(const Tensor& x, Operand count);
/// a × b / 2^(bits - 1), with halves rounded up.
Tensor highProduct(const Tensor& a, Operand b, int bits = 32);
Tensor saturated(const Tensor& x, int bits);
/// How many bits a number from 0 to 2³² - 1 takes.
Tensor bitLength(const Tensor& x);
/// For floats: the nearest whole number, and for a half the one further from 0.
Tensor roundedAway(const Tensor& x);

/// x times a multiplier, rounded twice: after the fraction, and after the shift.
Tensor scaled(const Tensor& x, const Multiplier& multiplier);
Tensor scaled(const Tensor& x, const Tensor& fraction, const Tensor& exponent);

/// Functions of numbers with so many bits, of which `whole` lie before the point. Their results have none there.
struct FixedFormat {
    int bits = 32;
    int whole = 0;
};
/// For x ≤ 0.
Tensor fixedExp(const Tensor& x, FixedFormat format);
Tensor fixedSigmoid(const Tensor& x, FixedFormat format);
Tensor fixedTanh(const Tensor& x, FixedFormat format);

/// fraction / 2³¹ × 2^exponent, cell by cell.
struct Multipliers {
    Tensor fraction;
    Tensor exponent;
};
/// Of x > 0, which has 32 bits and so many of them before the point.
Multipliers fixedReciprocal(const Tensor& x, int whole);
/// Of a whole number.
Multipliers fixedInverseRoot(const Tensor& x);

/// A function of int16, from `first` to `last` over the type's range, by 512 straight pieces. It gives steps of `span`
/// / 65,536. Its knots are worked out in float or in double.
template <typename Real>
struct Polyline {
    Real (*function)(Real);
    Real first;
    Real last;
    Real span;

    Tensor at(const Tensor& x) const;
};

} // namespace tensorscope::tflite
