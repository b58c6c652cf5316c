#pragma once

#include "core/tensor/DType.h"
#include "core/tensor/Shape.h"

#include <variant>

/// The operations that everything else is made of, as data. The functions of Operations.h validate, promote and
/// broadcast, so each comment states what a backend may rely on. Any input may have any strides and offset.
/// Results are the same bits on every run. float16 and bfloat16 are computed in float32 and rounded once.
namespace tensorscope::primitive {

/// Same elements in row-major order, under the result's shape. A view.
struct Reshape {};
/// Axis i of the result is axis order[i] of the input. A view.
struct Permute {
    Axes order;
};
/// Repeats the input to the result's shape, by NumPy's rules. A view.
struct Broadcast {};
/// Element i along each axis is the input's start + i * step. A view.
struct Slice {
    Shape starts;
    Shape steps;
};
/// The same values on another backend.
struct Transfer {};

/// (x): a row-major copy in the result's type, converted as by convertElement().
struct Copy {};
/// (x, …): inputs of one type, whose shapes differ only along the axis. Some may be empty.
struct Concat {
    std::size_t axis;
};
/// (x, fill): x, which may be empty, begins at `before`; the rest of the result is the scalar fill, of the same type.
struct Pad {
    Shape before;
};
/// (x, indices): result[…, i, …] = x[…, indices[…, i, …], …]. The indices are int32 or int64, have the result's
/// shape (often by broadcasting), and match x off the axis. Negative ones count from the end; one out of range is an
/// Error.
struct Gather {
    std::size_t axis;
};

enum class ScatterOp : std::uint8_t { Replace, Add, Multiply, Maximum, Minimum };
/// (x, indices, updates): a copy of x in which updates are combined at the places that Gather would read, in order
/// along the axis. Indices and updates have one shape.
struct Scatter {
    std::size_t axis;
    ScatterOp op;
};

enum class UnaryOp : std::uint8_t {
    Negate,
    Abs,
    Sign,
    Relu, // any number; NaN stays NaN
    Not, // logical for bool, bitwise for integers
    IsNan,
    IsInf, // floating, giving bool
    Floor,
    Ceil,
    Round, // floating, as are all that follow; halves round to even
    Reciprocal,
    Sqrt,
    Exp,
    Log,
    Erf,
    Sigmoid,
    Softplus,
    Gelu,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh
};
/// (x): elementwise.
struct Unary {
    UnaryOp op;
};

enum class BinaryOp : std::uint8_t {
    Add,
    Subtract,
    Multiply, // integers wrap round
    Divide, // integers truncate, and give 0 for a divisor of 0
    Modulo, // takes the divisor's sign; integers give 0 for a divisor of 0
    Remainder, // takes the dividend's sign, likewise
    Power, // as std::pow; integers with a negative exponent truncate
    Maximum,
    Minimum, // NaN wins
    And,
    Or,
    Xor, // logical for bool, bitwise for integers
    ShiftLeft,
    ShiftRight, // integers
    Equal,
    Less,
    LessEqual // any type, giving bool
};
/// (a, b): elementwise; both have one type and the result's shape.
struct Binary {
    BinaryOp op;
};

enum class TernaryOp : std::uint8_t {
    Select, // (condition, a, b), with a bool condition
    MultiplyAdd, // a * b + c, floating
    Clamp, // min(max(a, b), c); NaN wins
    Gate // 0 where b <= c, else a; floating
};
/// (a, b, c): elementwise; all have the result's shape and, but for a condition, its type.
struct Ternary {
    TernaryOp op;
};

enum class ReduceOp : std::uint8_t { Sum, Mean, Product, Maximum, Minimum };
/// (x): over ascending, distinct, non-empty axes, which the result keeps with size 1. NaN wins. Only Maximum and
/// Minimum get bool.
struct Reduce {
    ReduceOp op;
    Axes axes;
};
/// (x): the int64 position of the first (or last) extreme along an axis, kept with size 1. NaN is the extreme.
struct ArgReduce {
    std::size_t axis;
    bool largest;
    bool last;
};
/// (x): the inclusive running Sum or Product along an axis.
struct Scan {
    std::size_t axis;
    ReduceOp op;
};
/// (x): the int64 positions that sort each line. Equal values keep their order, and NaN is the largest value.
struct Sort {
    std::size_t axis;
    bool descending;
};
/// (x): floating.
struct Softmax {
    std::size_t axis;
    bool logarithm;
};
/// (x): (x - mean) / sqrt(variance + epsilon) over all axes from firstAxis on; floating. If not centred, the mean
/// counts as 0.
struct Normalize {
    std::size_t firstAxis;
    double epsilon;
    bool centred;
};

/// (a, b): […, M, K] times […, K, N], of one numeric type and with the same leading sizes. K is at least 1.
struct MatMul {
    bool unrounded = false; ///< computed in Precision::Full on any backend
};

/// A window that slides over 1 to 3 spatial axes; each member has one entry per axis. Tap k of output position o
/// lies at o * stride + k * dilation - padBefore, and taps outside the input are left out.
struct Window {
    Shape size;
    Shape strides;
    Shape dilations;
    Shape padBefore;
    Shape padAfter;

    /// The limit on each of these, which keeps their products far from overflow.
    static constexpr std::int64_t largestNumber = std::int64_t{1} << 24;
    /// From its first cell to its last, along an axis.
    std::int64_t span(std::size_t axis) const { return (size[axis] - 1) * dilations[axis] + 1; }
    bool operator==(const Window&) const = default;
};
/// (x [N, C, …], weight [M, C/groups, …], optional bias [M]) gives [N, M, …]. Floating, or int32.
struct Conv {
    Window window;
    std::int64_t groups;
};
/// (y [N, M, …], weight [M, C/groups, …], optional bias [C]) gives [N, C, …]: the adjoint of Conv in x. The result's
/// shape decides where it ends, and the padding may be negative. Floating.
struct ConvTranspose {
    Window window;
    std::int64_t groups;
};
/// (x [N, C, …], y [N, M, …]) gives [M, C/groups, …]: the adjoint of Conv in its weight. Floating.
struct ConvWeightGradient {
    Window window;
    std::int64_t groups;
};

enum class PoolOp : std::uint8_t {
    Sum, // floating
    Maximum, // any number; NaN wins; a window without taps gives the type's lowest value, or -infinity
    ArgMaximum // the first maximum's int64 row-major position among the spatial axes, or -1 without taps
};
/// (x [N, C, …]) gives [N, C, …].
struct Pool {
    Window window;
    PoolOp op;
};
/// (y [N, C, …], optional positions from ArgMaximum) gives Pool's input shape: each element of y is added to every
/// tap of its window, or only at its position. Floating.
struct PoolGradient {
    Window window;
};

} // namespace tensorscope::primitive

namespace tensorscope {

using primitive::BinaryOp;
using primitive::PoolOp;
using primitive::ReduceOp;
using primitive::ScatterOp;
using primitive::TernaryOp;
using primitive::UnaryOp;
using primitive::Window;

/// A primitive that a backend computes.
using Kernel = std::variant<primitive::Copy, primitive::Concat, primitive::Pad, primitive::Gather, primitive::Scatter,
    primitive::Unary, primitive::Binary, primitive::Ternary, primitive::Reduce, primitive::ArgReduce, primitive::Scan,
    primitive::Sort, primitive::Softmax, primitive::Normalize, primitive::MatMul, primitive::Conv,
    primitive::ConvTranspose, primitive::ConvWeightGradient, primitive::Pool, primitive::PoolGradient>;

/// Any primitive: one that only changes how or where the values are seen, or a kernel.
using Primitive = std::variant<primitive::Reshape, primitive::Permute, primitive::Broadcast, primitive::Slice,
    primitive::Transfer, Kernel>;

/// What a primitive gives.
struct TensorType {
    DType dtype = DType::Float32;
    Shape shape;

    /// What a dense tensor of this type takes.
    std::size_t byteCount() const { return static_cast<std::size_t>(elementCount(shape)) * sizeOf(dtype); }
    bool operator==(const TensorType&) const = default;
};

} // namespace tensorscope
