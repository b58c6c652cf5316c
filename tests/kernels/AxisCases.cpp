#include "tests/kernels/Cases.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope::test {
namespace {

using Line = std::vector<double>;

/// Applies a function to the values along some axes, in row-major order. It gives as many values, or one.
Array mapLines(const Array& x, const Axes& axes, DType dtype, bool reduces, const std::function<Line(Line)>& function)
{
    auto outer = x.shape;
    Shape inner(x.shape.size(), 1);
    for (const auto axis : axes)
        std::swap(outer[axis], inner[axis]);
    auto result = filled(dtype, reduces ? outer : x.shape, 0);
    forEachIndex(outer, [&](const Index& start) {
        std::vector<std::size_t> places;
        Line line;
        forEachIndex(inner, [&](const Index& step) {
            places.push_back(x.position(start) + x.position(step));
            line.push_back(x.values[places.back()]);
        });
        line = function(std::move(line));
        for (std::size_t i = 0; i < line.size(); ++i)
            result.values[reduces ? result.position(start) : places[i]] = wrapped(line[i], dtype);
    });
    return result;
}

std::string along(std::string_view what, const Axes& axes, const Array& x)
{
    auto name = fmt::format("{} along ", what);
    for (const auto axis : axes)
        name += std::to_string(axis);
    return caseName(name, x.dtype, x.shape);
}

double total(const Line& line)
{
    return std::accumulate(line.begin(), line.end(), 0.0);
}

double largest(const Line& line)
{
    return std::accumulate(line.begin(), line.end(), -infinity, largerOf);
}

bool below(double a, double b)
{
    return a < b || (std::isnan(b) && !std::isnan(a));
}

struct ReduceRow {
    const char* name;
    ReduceOp op;
    double (*definition)(const Line&);
};

const ReduceRow reduceRows[]{{"sum", ReduceOp::Sum, total},
    {"mean", ReduceOp::Mean, [](const Line& x) { return total(x) / static_cast<double>(x.size()); }},
    {"product", ReduceOp::Product,
        [](const Line& x) { return std::accumulate(x.begin(), x.end(), 1.0, std::multiplies()); }},
    {"maximum", ReduceOp::Maximum, largest}, {"minimum", ReduceOp::Minimum, [](const Line& x) {
                                                  return std::accumulate(x.begin(), x.end(), infinity, smallerOf);
                                              }}};

void addReductions(Cases& cases, const Array& x, const Axes& axes, double magnitude, bool product = false)
{
    for (const auto& row : reduceRows) {
        if ((row.op == ReduceOp::Product && !product) || (x.dtype == DType::Bool && row.op < ReduceOp::Maximum))
            continue;
        cases.push_back(
            {along(row.name, axes, x), {x}, [=](const Tensors& in) { return reduce(row.op, in[0], axes, true); },
                [=](const Arrays& in) {
                    return mapLines(in[0], axes, in[0].dtype, true, [&](const Line& line) {
                        const double value = row.definition(line);
                        return Line{isFloating(in[0].dtype) ? value : std::trunc(value)};
                    });
                },
                row.op == ReduceOp::Sum ? magnitude : (row.op == ReduceOp::Mean ? 1 : 0)});
    }
}

void addArgExtremes(Cases& cases, const Array& x, std::int64_t axis)
{
    for (const bool maximum : {true, false}) {
        for (const bool last : {false, true}) {
            const auto name = fmt::format("{} arg-{}", last ? "last" : "first", maximum ? "maximum" : "minimum");
            cases.push_back({along(name, {axis}, x), {x},
                [=](const Tensors& in) { return (maximum ? argMaximum : argMinimum)(in[0], axis, true, last); },
                [=](const Arrays& in) {
                    return mapLines(in[0], {axis}, DType::Int64, true, [&](Line line) {
                        for (auto& value : line)
                            value = maximum ? value : -value;
                        const auto place = last ? line.rend() - 1 - std::max_element(line.rbegin(), line.rend(), below)
                                                : std::ranges::max_element(line, below) - line.begin();
                        return Line{static_cast<double>(place)};
                    });
                }});
        }
    }
}

void addSorts(Cases& cases, const Array& x, std::int64_t axis)
{
    for (const bool descending : {false, true}) {
        cases.push_back({along(descending ? "sort down" : "sort up", {axis}, x), {x},
            [=](const Tensors& in) { return argSort(in[0], axis, descending); },
            [=](const Arrays& in) {
                return mapLines(in[0], {axis}, DType::Int64, false, [&](const Line& line) {
                    Line places(line.size());
                    for (std::size_t i = 0; i < line.size(); ++i) {
                        std::size_t rank = 0;
                        for (std::size_t j = 0; j < line.size(); ++j) {
                            const auto [a, b] = descending ? std::pair(line[i], line[j]) : std::pair(line[j], line[i]);
                            rank += below(a, b) || (!below(b, a) && j < i) ? 1 : 0;
                        }
                        places[rank] = static_cast<double>(i);
                    }
                    return places;
                });
            }});
    }
}

void addScan(Cases& cases, ReduceOp op, const Array& x, std::int64_t axis, double magnitude)
{
    cases.push_back({along(op == ReduceOp::Sum ? "running sum" : "running product", {axis}, x), {x},
        [=](const Tensors& in) { return scan(op, in[0], axis); },
        [=](const Arrays& in) {
            return mapLines(in[0], {axis}, in[0].dtype, false, [&](Line line) {
                for (std::size_t i = 1; i < line.size(); ++i)
                    line[i] = op == ReduceOp::Sum ? line[i - 1] + line[i] : line[i - 1] * line[i];
                return line;
            });
        },
        magnitude});
}

void addSoftmaxes(Cases& cases, const Array& x, std::int64_t axis)
{
    for (const bool logarithm : {false, true}) {
        cases.push_back({along(logarithm ? "log-softmax" : "softmax", {axis}, x), {x},
            [=](const Tensors& in) { return logarithm ? logSoftmax(in[0], axis) : softmax(in[0], axis); },
            [=](const Arrays& in) {
                return mapLines(in[0], {axis}, in[0].dtype, false, [&](Line line) {
                    const double top = largest(line);
                    double sum = 0;
                    for (const double value : line)
                        sum += std::exp(value - top);
                    for (auto& value : line)
                        value = logarithm ? value - top - std::log(sum) : std::exp(value - top) / sum;
                    return line;
                });
            },
            logarithm ? 1 : 1e-4});
    }
}

void addNormalizations(Cases& cases, const Array& x, std::int64_t firstAxis, double magnitude = 1)
{
    constexpr double epsilon = 1e-3;
    Axes axes(x.shape.size() - firstAxis);
    std::iota(axes.begin(), axes.end(), firstAxis);
    for (const bool centred : {true, false}) {
        cases.push_back({along(centred ? "normalize" : "rms-normalize", axes, x), {x},
            [=](const Tensors& in) { return normalize(in[0], firstAxis, epsilon, centred); },
            [=](const Arrays& in) {
                return mapLines(in[0], axes, in[0].dtype, false, [&](Line line) {
                    const auto count = static_cast<double>(line.size());
                    const double mean = centred ? total(line) / count : 0;
                    double squares = 0;
                    for (const double value : line)
                        squares += (value - mean) * (value - mean);
                    for (auto& value : line)
                        value = (value - mean) / std::sqrt(squares / count + epsilon);
                    return line;
                });
            },
            magnitude});
    }
}

} // namespace

void addAxisCases(Cases& cases)
{
    for (const auto dtype : allTypes())
        addReductions(cases, random(dtype, {3, 7, 5}, -3, 3), {1}, 3, true);
    for (const auto dtype : numericTypes()) {
        const auto ties = random(dtype, {3, 37}, -4, 4);
        addArgExtremes(cases, ties, 1);
        addSorts(cases, ties, 1);
        addScan(cases, ReduceOp::Sum, ties, 1, 4);
        addScan(cases, ReduceOp::Product, random(dtype, {5, 3}, -3, 3), 0, 1e-3);
    }
    for (const auto dtype : floatingTypes) {
        addSoftmaxes(cases, random(dtype, {3, 37}, -5, 5), 1);
        addNormalizations(cases, random(dtype, {3, 37}, -5, 5), 1);
    }

    const auto image = random(DType::Float32, {3, 37, 5, 19}, -150, 150);
    for (const Axes& axes : {Axes{0}, Axes{1}, Axes{3}, Axes{2, 3}, Axes{0, 2}, Axes{0, 2, 3}, Axes{0, 1, 2, 3}})
        addReductions(cases, image, axes, 300);
    const Array special{DType::Float32, {6, 4},
        {1, notANumber, 3, notANumber, infinity, 2, infinity, -1, -infinity, 0, 5, 5, infinity, -infinity, 1, 1,
            -infinity, -infinity, -infinity, -infinity, 2, 2, 2, 2}};
    for (const auto& x : {image, special}) {
        for (const auto axis : {std::int64_t{0}, std::ssize(x.shape) - 1}) {
            addArgExtremes(cases, x, axis);
            addSorts(cases, x, axis);
            addScan(cases, ReduceOp::Sum, x, axis, 150);
            addSoftmaxes(cases, x, axis);
            addNormalizations(cases, x, axis);
        }
    }
    addReductions(cases, special, {1}, 0, true);
    addReductions(cases, filled(DType::Float32, {3, 0}, 0), {1}, 0, true);
    addSoftmaxes(cases, image, 1);
    addSoftmaxes(cases, filled(DType::Float32, {0, 3}, 0), 1);
    addNormalizations(cases, image, 2);
    // A variance taken as mean(x²) - mean(x)² would be lost here.
    addNormalizations(cases, random(DType::Float32, {2, 515}, 999, 1001), 1, 20);
    addSorts(cases, random(DType::Float32, {1, 2100}, -150, 150), 1);

    // Longer than the 65,535 turns after which some drivers end a loop.
    const auto longRows = random(DType::Float32, {2, 70001}, 0, 1);
    addReductions(cases, longRows, {1}, 0);
    addReductions(cases, random(DType::Float32, {70001, 3}, 0, 1), {0}, 0);
    addReductions(cases, random(DType::Int32, {70001}, -9, 99), {0}, 0);
    addArgExtremes(cases, longRows, 1);
    addScan(cases, ReduceOp::Sum, random(DType::Int32, {70001}, -9, 99), 0, 0);
    addSoftmaxes(cases, longRows, 1);
    addNormalizations(cases, longRows, 1);
}

} // namespace tensorscope::test
