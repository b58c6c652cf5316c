#include "tests/kernels/Cases.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::test {
namespace {

double converted(double value, DType from, DType to)
{
    if (to == DType::Bool)
        return value != 0 ? 1 : 0;
    if (isFloating(to) || !isFloating(from))
        return wrapped(value, to);
    const double range = std::ldexp(1, static_cast<int>(8 * sizeOf(to)));
    const double lowest = isSigned(to) ? -range / 2 : 0;
    return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowest, lowest + range - 1);
}

void addCopy(Cases& cases, std::string_view what, const Array& input, DType to)
{
    cases.push_back({caseName(fmt::format("{} to {} from", what, nameOf(to)), input.dtype, input.shape), {input},
        [to](const Tensors& in) { return contiguous(cast(in[0], to)); },
        [to](const Arrays& in) {
            return tabulate(to, in[0].shape, [&](const Index& i) { return converted(in[0][i], in[0].dtype, to); });
        }});
}

void addConcat(Cases& cases, DType dtype, std::size_t axis)
{
    Arrays parts;
    Shape shape{3, 5, 7};
    for (const auto size : {2, 0, 33, 1}) {
        shape[axis] = size;
        parts.push_back(random(dtype, shape, -100, 100, size));
    }
    shape[axis] = 36;
    cases.push_back({caseName("concat", dtype, shape), parts, [axis](const Tensors& in) { return concat(in, axis); },
        [=](const Arrays& in) {
            return tabulate(dtype, shape, [&](Index i) {
                auto part = in.begin();
                for (; i[axis] >= part->shape[axis]; ++part)
                    i[axis] -= part->shape[axis];
                return (*part)[i];
            });
        }});
}

void addPad(Cases& cases, DType dtype, const Shape& shape, const Shape& before, const Shape& after)
{
    cases.push_back({caseName("pad", dtype, shape), {random(dtype, shape, -100, 100), filled(dtype, {}, 1)},
        [=](const Tensors& in) { return pad(in[0], before, after, in[1]); },
        [=](const Arrays& in) {
            auto padded = shape;
            for (std::size_t axis = 0; axis < shape.size(); ++axis)
                padded[axis] += before[axis] + after[axis];
            return tabulate(dtype, padded, [&](Index i) {
                for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                    i[axis] -= before[axis];
                    if (i[axis] < 0 || i[axis] >= shape[axis])
                        return in[1].values[0];
                }
                return in[0][i];
            });
        }});
}

Index picked(Index index, const Array& indices, const Array& x, std::size_t axis)
{
    index[axis] = (static_cast<std::int64_t>(indices[index]) + x.shape[axis]) % x.shape[axis];
    return index;
}

void addGather(Cases& cases, DType dtype, DType indexType, std::size_t axis, bool broadcast)
{
    const auto x = random(dtype, {4, 9, 35}, -100, 100);
    auto shape = x.shape;
    shape[axis] = 41;
    auto indexShape = broadcast ? Shape(3, 1) : shape;
    indexShape[axis] = 41;
    cases.push_back(
        {caseName(fmt::format("gather by {}{}", broadcast ? "a line of " : "", nameOf(indexType)), dtype, shape),
            {x, random(indexType, indexShape, -x.shape[axis], x.shape[axis] - 1)},
            [=](const Tensors& in) { return gather(in[0], broadcastTo(in[1], shape), axis); },
            [=](const Arrays& in) {
                return tabulate(dtype, shape, [&](const Index& i) { return in[0][picked(i, in[1], in[0], axis)]; });
            }});
}

struct ScatterRow {
    const char* name;
    ScatterOp op;
    double (*combine)(double, double);
};

const ScatterRow scatterRows[]{{"replace", ScatterOp::Replace, [](double, double b) { return b; }},
    {"add", ScatterOp::Add, [](double a, double b) { return a + b; }},
    {"multiply", ScatterOp::Multiply, [](double a, double b) { return a * b; }},
    {"maximum", ScatterOp::Maximum, largerOf}, {"minimum", ScatterOp::Minimum, smallerOf}};

void addScatter(Cases& cases, const ScatterRow& row, DType dtype, std::size_t axis, const Shape& target = {4, 5, 35},
    const Shape& indexShape = {})
{
    const auto x = random(dtype, target, -3, 3);
    auto shape = x.shape;
    shape[axis] = indexShape.empty() ? 9 : indexShape[axis];
    const auto indexType = axis == 0 ? DType::Int32 : DType::Int64;
    const auto reach = static_cast<double>(std::min<std::int64_t>(target[axis], 4));
    const auto name = fmt::format("scatter {}{}", row.name, indexShape.empty() ? "" : " by shared indices");
    cases.push_back({caseName(name, dtype, shape),
        {x, random(indexType, indexShape.empty() ? shape : indexShape, -reach, reach - 1),
            random(dtype, shape, -3, 3, 2)},
        [=](const Tensors& in) { return scatter(in[0], broadcastTo(in[1], shape), in[2], axis, row.op); },
        [=](const Arrays& in) {
            auto result = in[0];
            forEachIndex(shape, [&](const Index& i) {
                auto& target = result[picked(i, in[1], in[0], axis)];
                target = wrapped(row.combine(target, in[2][i]), dtype);
            });
            return result;
        },
        1});
}

} // namespace

void addMoveCases(Cases& cases)
{
    for (const auto dtype : allTypes()) {
        for (const auto to : allTypes())
            addCopy(cases, "copy", random(dtype, {3, 11}, to == DType::UInt64 ? 0 : -300, 300), to);
        addCopy(cases, "extremes", listOf(DType::Float32, {0, -0.9, 0.9, infinity, -infinity, notANumber}), dtype);
        addConcat(cases, dtype, 1);
        addPad(cases, dtype, {2, 3, 5}, {0, 2, 1}, {1, 0, 3});
        addGather(cases, dtype, DType::Int64, 1, false);
        addScatter(cases, scatterRows[0], dtype, 1);
    }
    addCopy(cases, "copy", random(DType::Float32, {2, 67, 33, 35}, -1, 1), DType::Float32);
    addCopy(cases, "copy", random(DType::UInt8, {1, 3, 65, 67}, 0, 255), DType::Float32);
    addPad(cases, DType::Float32, {2, 5, 37, 33}, {0, 0, -2, 3}, {0, 1, 4, -5});
    addPad(cases, DType::Float32, {2, 0}, {1, 2}, {0, 1});
    for (const std::size_t axis : {0, 2}) {
        addConcat(cases, DType::Float32, axis);
        addGather(cases, DType::Float32, DType::Int32, axis, false);
        addGather(cases, DType::Float32, DType::Int64, axis, true);
        for (const auto& row : scatterRows) {
            for (const auto dtype : {DType::Float32, DType::Float64, DType::Int32, DType::Int64, DType::UInt8})
                addScatter(cases, row, dtype, axis);
        }
    }
    for (const auto& row : {scatterRows[0], scatterRows[1]}) {
        addScatter(cases, row, DType::Float32, 1, {4, 5, 35}, {4, 41, 1});
        // More updates of one place than the 65,535 turns after which some drivers end a loop.
        addScatter(cases, row, DType::Int32, 0, {1, 2}, {70001, 1});
    }
}

} // namespace tensorscope::test
