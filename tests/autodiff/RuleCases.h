#pragma once

#include "core/tensor/Operations.h"

#include <functional>

namespace tensorscope::test {

using Inputs = std::vector<Tensor>;

/// A function of random inputs that lie between `low` and `high`.
struct RuleCase {
    std::string name;
    std::vector<Shape> shapes;
    std::function<Tensor(const Inputs&)> compute;
    double low = -2;
    double high = 2;
};

inline Tensor positions(const Tensor& beside, const std::vector<std::int64_t>& values, const Shape& shape)
{
    return Tensor::from(Data::of(values, shape), beside.backend());
}

inline void addMoveCases(std::vector<RuleCase>& cases)
{
    cases.insert(cases.end(),
        {{"reshape", {{2, 3, 4}}, [](const Inputs& x) { return reshape(x[0], {6, 4}); }},
            {"permute", {{2, 3, 4}}, [](const Inputs& x) { return permute(x[0], {1, 2, 0}); }},
            {"broadcast", {{3, 1}}, [](const Inputs& x) { return broadcastTo(x[0], {2, 3, 4}); }},
            {"slice", {{5, 7}}, [](const Inputs& x) { return slice(x[0], {1, 6}, {2, 3}, {3, -2}); }},
            {"transfer", {{3}}, [](const Inputs& x) { return x[0].to(x[0].backend().host()); }},
            {"concat", {{2, 3}, {2, 0}, {2, 1}}, [](const Inputs& x) { return concat({x[0], x[1], x[2], x[0]}, 1); }},
            {"pad", {{2, 3}, {}}, [](const Inputs& x) { return pad(x[0], {1, -1}, {0, 2}, x[1]); }},
            {"take", {{3, 4}}, [](const Inputs& x) { return take(x[0], positions(x[0], {1, -1, 1, 0}, {2, 2}), 1); }},
            {"sort", {{2, 5}}, [](const Inputs& x) { return gather(x[0], argSort(x[0], 1), 1); }}});
    for (const auto op :
        {ScatterOp::Replace, ScatterOp::Add, ScatterOp::Multiply, ScatterOp::Maximum, ScatterOp::Minimum}) {
        cases.push_back({fmt::format("scatter {}", static_cast<int>(op)), {{2, 4}, {2, 3}}, [op](const Inputs& x) {
                             return scatter(x[0], positions(x[0], {1, 3, 1, -1, 0, 2}, {2, 3}), x[1], 1, op);
                         }});
    }
}

inline void addElementwiseCases(std::vector<RuleCase>& cases)
{
    for (auto op = UnaryOp::Negate; op <= UnaryOp::Atanh; op = static_cast<UnaryOp>(static_cast<int>(op) + 1)) {
        if (op >= UnaryOp::Not && op <= UnaryOp::IsInf)
            continue;
        const bool needsPositive =
            op == UnaryOp::Sqrt || op == UnaryOp::Log || op == UnaryOp::Reciprocal || op == UnaryOp::Acosh;
        cases.push_back({fmt::format("unary {}", static_cast<int>(op)), {{2, 4}},
            [op](const Inputs& x) { return unary(op, x[0]); }, needsPositive ? 1.2 : -0.9, needsPositive ? 3 : 0.9});
    }
    for (auto op = BinaryOp::Add; op <= BinaryOp::Minimum; op = static_cast<BinaryOp>(static_cast<int>(op) + 1)) {
        cases.push_back({fmt::format("binary {}", static_cast<int>(op)), {{2, 1, 3}, {4, 1}},
            [op](const Inputs& x) { return binary(op, op == BinaryOp::Power ? x[0] : 3 * x[0] - 4, x[1]); }, 0.5, 2});
    }
    cases.insert(cases.end(),
        {{"square of a negative", {{5}}, [](const Inputs& x) { return pow(x[0], 2); }},
            {"where", {{3, 4}, {4}}, [](const Inputs& x) { return where(less(x[0], 0), x[0], x[1]); }},
            {"multiplyAdd", {{2, 3}, {3}, {2, 1}}, [](const Inputs& x) { return multiplyAdd(x[0], x[1], x[2]); }},
            {"gate", {{4, 3}, {3}, {4, 1}}, [](const Inputs& x) { return gate(x[0], x[1], x[2]); }},
            {"clip", {{4, 6}, {6}, {4, 1}}, [](const Inputs& x) { return clip(x[0], x[1] - 1, x[2] + 1); }}});
}

inline void addAxisCases(std::vector<RuleCase>& cases)
{
    for (const auto op : {ReduceOp::Sum, ReduceOp::Mean, ReduceOp::Product, ReduceOp::Maximum, ReduceOp::Minimum}) {
        cases.push_back({fmt::format("reduce {}", static_cast<int>(op)), {{2, 3, 2}},
            [op](const Inputs& x) { return reduce(op, x[0], {0, 2}); }});
    }
    cases.insert(cases.end(),
        {{"running sum", {{3, 4}}, [](const Inputs& x) { return scan(ReduceOp::Sum, x[0], 0); }},
            {"running product", {{3, 4}}, [](const Inputs& x) { return scan(ReduceOp::Product, x[0], 1); }},
            {"softmax", {{2, 4, 2}}, [](const Inputs& x) { return softmax(x[0], 1); }},
            {"logSoftmax", {{3, 4}}, [](const Inputs& x) { return logSoftmax(x[0], -1); }},
            {"normalize", {{2, 3, 2}}, [](const Inputs& x) { return normalize(x[0], 1, 0.1); }},
            {"normalize uncentred", {{3, 4}}, [](const Inputs& x) { return normalize(x[0], 1, 0.1, false); }}});
}

inline void addProductCases(std::vector<RuleCase>& cases)
{
    const Window uneven{
        .size = {3, 2}, .strides = {2, 3}, .dilations = {1, 2}, .padBefore = {1, 0}, .padAfter = {0, 2}};
    const Window rimmed{.strides = {2}, .padBefore = {1}, .padAfter = {-1}};
    cases.insert(cases.end(),
        {{"matmul", {{2, 1, 2, 3}, {3, 3, 2}}, [](const Inputs& x) { return matmul(x[0], x[1]); }},
            {"matrix times vector", {{2, 3}, {3}}, [](const Inputs& x) { return matmul(x[0], x[1]); }},
            {"conv", {{2, 4, 5, 5}, {2, 2, 3, 2}, {2}},
                [=](const Inputs& x) { return conv(x[0], x[1], x[2], uneven, 2); }},
            {"depthwise conv", {{1, 2, 6}, {4, 1, 3}},
                [](const Inputs& x) { return conv(x[0], x[1], {}, {.strides = {2}}, 2); }},
            {"conv 3-D", {{1, 2, 3, 3, 3}, {2, 2, 2, 1, 2}}, [](const Inputs& x) { return conv(x[0], x[1], {}); }},
            {"convTranspose", {{2, 2, 2, 3}, {2, 2, 3, 2}, {4}},
                [=](const Inputs& x) { return convTranspose(x[0], x[1], x[2], uneven, 2); }},
            {"convTranspose with a rim", {{1, 2, 3}, {2, 3, 3}, {3}},
                [=](const Inputs& x) { return convTranspose(x[0], x[1], x[2], rimmed); }},
            {"convWeightGradient", {{2, 2, 5, 5}, {2, 2, 2, 2}},
                [=](const Inputs& x) { return convWeightGradient(x[0], x[1], uneven, 2); }},
            {"sum pool", {{1, 2, 5, 5}}, [=](const Inputs& x) { return pool(PoolOp::Sum, x[0], uneven); }},
            {"max pool", {{1, 2, 5, 5}}, [=](const Inputs& x) { return pool(PoolOp::Maximum, x[0], uneven); }},
            {"poolGradient", {{1, 2, 2, 2}},
                [=](const Inputs& x) { return poolGradient(x[0], {}, {1, 2, 5, 5}, uneven); }}});
}

inline std::vector<RuleCase> ruleCases()
{
    std::vector<RuleCase> cases;
    for (const auto add : {addMoveCases, addElementwiseCases, addAxisCases, addProductCases})
        add(cases);
    return cases;
}

} // namespace tensorscope::test
