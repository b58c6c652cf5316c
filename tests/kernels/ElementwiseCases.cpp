#include "tests/kernels/Cases.h"

#include <cmath>

namespace tensorscope::test {
namespace {

struct UnaryRow {
    const char* name;
    UnaryOp op;
    double (*definition)(double);
};

const UnaryRow unaryRows[]{
    {"negate", UnaryOp::Negate, [](double x) { return -x; }},
    {"sign", UnaryOp::Sign, [](double x) { return x > 0 ? 1 : (x < 0 ? -1 : x); }},
    {"relu", UnaryOp::Relu, [](double x) { return largerOf(x, 0); }},
    {"isnan", UnaryOp::IsNan, [](double x) { return std::isnan(x) ? 1.0 : 0.0; }},
    {"isinf", UnaryOp::IsInf, [](double x) { return std::isinf(x) ? 1.0 : 0.0; }},
    {"round", UnaryOp::Round, [](double x) { return std::nearbyint(x); }},
    {"reciprocal", UnaryOp::Reciprocal, [](double x) { return 1 / x; }},
    {"sigmoid", UnaryOp::Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"softplus", UnaryOp::Softplus, [](double x) { return std::log1p(std::exp(x)); }},
    {"gelu", UnaryOp::Gelu, [](double x) { return x * (1 + std::erf(x / std::sqrt(2))) / 2; }},
    {"abs", UnaryOp::Abs, [](double x) { return std::abs(x); }},
    {"floor", UnaryOp::Floor, [](double x) { return std::floor(x); }},
    {"ceil", UnaryOp::Ceil, [](double x) { return std::ceil(x); }},
    {"sqrt", UnaryOp::Sqrt, [](double x) { return std::sqrt(x); }},
    {"exp", UnaryOp::Exp, [](double x) { return std::exp(x); }},
    {"log", UnaryOp::Log, [](double x) { return std::log(x); }},
    {"erf", UnaryOp::Erf, [](double x) { return std::erf(x); }},
    {"sin", UnaryOp::Sin, [](double x) { return std::sin(x); }},
    {"cos", UnaryOp::Cos, [](double x) { return std::cos(x); }},
    {"tan", UnaryOp::Tan, [](double x) { return std::tan(x); }},
    {"asin", UnaryOp::Asin, [](double x) { return std::asin(x); }},
    {"acos", UnaryOp::Acos, [](double x) { return std::acos(x); }},
    {"atan", UnaryOp::Atan, [](double x) { return std::atan(x); }},
    {"sinh", UnaryOp::Sinh, [](double x) { return std::sinh(x); }},
    {"cosh", UnaryOp::Cosh, [](double x) { return std::cosh(x); }},
    {"tanh", UnaryOp::Tanh, [](double x) { return std::tanh(x); }},
    {"asinh", UnaryOp::Asinh, [](double x) { return std::asinh(x); }},
    {"acosh", UnaryOp::Acosh, [](double x) { return std::acosh(x); }},
    {"atanh", UnaryOp::Atanh, [](double x) { return std::atanh(x); }},
};

std::int64_t whole(double x)
{
    return static_cast<std::int64_t>(x);
}

struct BinaryRow {
    const char* name;
    BinaryOp op;
    double (*definition)(double, double);
};

const BinaryRow binaryRows[]{
    {"add", BinaryOp::Add, [](double a, double b) { return a + b; }},
    {"subtract", BinaryOp::Subtract, [](double a, double b) { return a - b; }},
    {"multiply", BinaryOp::Multiply, [](double a, double b) { return a * b; }},
    {"divide", BinaryOp::Divide, [](double a, double b) { return a / b; }},
    {"modulo", BinaryOp::Modulo,
        [](double a, double b) { return std::fmod(a, b) + (std::fmod(a, b) * b < 0 ? b : 0); }},
    {"remainder", BinaryOp::Remainder, [](double a, double b) { return std::fmod(a, b); }},
    {"power", BinaryOp::Power, [](double a, double b) { return std::pow(a, b); }},
    {"maximum", BinaryOp::Maximum, largerOf},
    {"minimum", BinaryOp::Minimum, smallerOf},
    {"and", BinaryOp::And, [](double a, double b) -> double { return whole(a) & whole(b); }},
    {"or", BinaryOp::Or, [](double a, double b) -> double { return whole(a) | whole(b); }},
    {"xor", BinaryOp::Xor, [](double a, double b) -> double { return whole(a) ^ whole(b); }},
    {"shift-left", BinaryOp::ShiftLeft, [](double a, double b) { return a * std::exp2(b); }},
    {"shift-right", BinaryOp::ShiftRight, [](double a, double b) { return std::floor(a / std::exp2(b)); }},
    {"equal", BinaryOp::Equal, [](double a, double b) { return a == b ? 1.0 : 0.0; }},
    {"less", BinaryOp::Less, [](double a, double b) { return a < b ? 1.0 : 0.0; }},
    {"less-equal", BinaryOp::LessEqual, [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
};

Array specialValues(DType dtype)
{
    return listOf(
        dtype, {0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, 3, -3, 1e-3, 150, -150, infinity, -infinity, notANumber});
}

void addUnary(Cases& cases, const UnaryRow& row, std::string_view variant, const Array& input)
{
    const auto dtype = row.op == UnaryOp::IsNan || row.op == UnaryOp::IsInf ? DType::Bool : input.dtype;
    cases.push_back({caseName(fmt::format("{} {}", row.name, variant), input.dtype, input.shape), {input},
        [row](const Tensors& in) { return unary(row.op, in[0]); },
        [row, dtype](const Arrays& in) {
            return tabulate(
                dtype, in[0].shape, [&](const Index& i) { return wrapped(row.definition(in[0][i]), dtype); });
        },
        0.05});
}

void addBinary(Cases& cases, const BinaryRow& row, std::string_view variant, const Array& a, const Array& b)
{
    const auto shape = broadcastShapes(a.shape, b.shape);
    cases.push_back({caseName(fmt::format("{} {}", row.name, variant), a.dtype, shape), {a, b},
        [row](const Tensors& in) { return binary(row.op, in[0], in[1]); },
        [row, shape](const Arrays& in) {
            const auto dtype = row.op >= BinaryOp::Equal ? DType::Bool : in[0].dtype;
            return tabulate(dtype, shape, [&](const Index& i) {
                const double value = row.definition(in[0][i], in[1][i]);
                return isFloating(dtype) ? value : (std::isfinite(value) ? wrapped(std::trunc(value), dtype) : 0);
            });
        },
        row.op == BinaryOp::Modulo || row.op == BinaryOp::Remainder ? 1.0 : 0.0});
}

void addUnaryCases(Cases& cases)
{
    for (const auto& row : unaryRows) {
        addUnary(cases, row, "wide", random(DType::Float32, {3, 5, 67}, -150, 150));
        for (const auto dtype : floatingTypes) {
            addUnary(cases, row, "narrow", random(dtype, {2, 3, 41}, -4, 4));
            addUnary(cases, row, "special", specialValues(dtype));
        }
        for (const auto dtype : integerTypes) {
            // uint64's negatives do not fit a double.
            if (row.op <= UnaryOp::Relu && (dtype != DType::UInt64 || row.op != UnaryOp::Negate))
                addUnary(cases, row, "whole", random(dtype, {3, 37}, -128, 127));
        }
    }
    for (const auto dtype : {DType::Int8, DType::UInt8, DType::Int16, DType::UInt32, DType::Int32, DType::Int64})
        addUnary(cases, {"not", UnaryOp::Not, [](double x) { return -1 - x; }}, "bits", random(dtype, {37}, -99, 99));
    addUnary(cases, {"not", UnaryOp::Not, [](double x) { return 1 - x; }}, "logic", random(DType::Bool, {3, 7}, 0, 1));
    for (const Shape& shape : {Shape{}, Shape{3, 0, 2}, Shape{2, 35, 33, 31}, Shape{2, 1, 3, 2, 2, 3, 2, 2}})
        addUnary(cases, unaryRows[0], "sized", random(DType::Float32, shape, -1, 1));
}

void addBinaryCasesOf(Cases& cases, const BinaryRow& row, DType dtype)
{
    const bool logical = row.op >= BinaryOp::And && row.op <= BinaryOp::Xor;
    const bool shifts = row.op == BinaryOp::ShiftLeft || row.op == BinaryOp::ShiftRight;
    if ((isFloating(dtype) && (logical || shifts)) || (dtype == DType::Bool && !logical && row.op < BinaryOp::Equal))
        return;
    if (row.op == BinaryOp::Power || shifts)
        addBinary(cases, row, "small", random(dtype, {5, 37}, -5, 5), random(dtype, {37}, shifts ? 0 : -3, 6, 2));
    else
        addBinary(cases, row, "broadcast", random(dtype, {3, 1, 37}, -120, 120), random(dtype, {5, 37}, -9, 9, 2));
    if (isFloating(dtype)) {
        auto column = specialValues(dtype);
        column.shape.push_back(1);
        addBinary(cases, row, "special", column, specialValues(dtype));
    }
}

void addBinaryCases(Cases& cases)
{
    for (const auto& row : binaryRows) {
        for (const auto dtype : allTypes())
            addBinaryCasesOf(cases, row, dtype);
    }
    const auto& add = binaryRows[0];
    const auto image = random(DType::Float32, {2, 19, 37, 35}, -150, 150);
    addBinary(cases, add, "same", image, random(DType::Float32, image.shape, -150, 150, 2));
    addBinary(cases, add, "channels", image, random(DType::Float32, {19, 1, 1}, -1, 1));
    addBinary(cases, add, "scalar", random(DType::Float32, {}, 1, 2), image);
    addBinary(cases, add, "empty", filled(DType::Float32, {0, 3}, 0), filled(DType::Float32, {3}, 1));
    addBinary(cases, add, "past 32 bits", random(DType::Int64, {33}, -1e15, 1e15), random(DType::Int64, {33}, 0, 1e12));
    for (const double exponent : {2.0, 3.0, 0.5}) {
        addBinary(cases, {"power", BinaryOp::Power, [](double a, double b) { return std::pow(a, b); }},
            fmt::format("of {}", exponent), random(DType::Float32, {99}, -150, 150),
            filled(DType::Float32, {}, exponent));
    }
}

void addTernaryCases(Cases& cases)
{
    const Shape shape{3, 5, 17};
    for (const auto dtype : allTypes()) {
        const auto a = random(dtype, shape, -100, 100);
        const auto b = isFloating(dtype) ? specialValues(dtype) : random(dtype, {17}, -50, 50, 2);
        const auto c = random(dtype, {5, 1}, -10, 90, 3);
        const auto expect = [=](double (*definition)(double, double, double)) {
            return [=](const Arrays& in) {
                return tabulate(dtype, shape, [&](const Index& i) { return definition(in[0][i], in[1][i], in[2][i]); });
            };
        };
        cases.push_back({caseName("select", dtype, shape), {random(DType::Bool, {3, 1, 17}, 0, 1), b, c},
            [](const Tensors& in) { return where(in[0], in[1], in[2]); },
            expect([](double x, double y, double z) { return x != 0 ? y : z; })});
        if (dtype != DType::Bool) {
            cases.push_back({caseName("clamp", dtype, shape), {a, b, c},
                [](const Tensors& in) { return clip(in[0], in[1], in[2]); },
                expect([](double x, double y, double z) { return smallerOf(largerOf(x, y), z); })});
        }
        if (isFloating(dtype)) {
            cases.push_back(
                {caseName("gate", dtype, shape), {a, b, c}, [](const Tensors& in) { return gate(in[0], in[1], in[2]); },
                    expect([](double x, double y, double z) { return y <= z ? 0 : x; })});
            cases.push_back({caseName("multiply-add", dtype, shape), {a, b, c},
                [](const Tensors& in) { return multiplyAdd(in[0], in[1], in[2]); },
                expect([](double x, double y, double z) { return x * y + z; }), 1});
        }
    }
}

} // namespace

void addElementwiseCases(Cases& cases)
{
    addUnaryCases(cases);
    addBinaryCases(cases);
    addTernaryCases(cases);
}

} // namespace tensorscope::test
