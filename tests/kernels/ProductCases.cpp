#include "tests/kernels/Cases.h"

#include <cmath>

namespace tensorscope::test {
namespace {

void addMatMul(Cases& cases, DType dtype, const Shape& left, const Shape& right)
{
    auto shape = broadcastShapes({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    shape.insert(shape.end(), {left[left.size() - 2], right.back()});
    const auto depth = left.back();
    cases.push_back({caseName(fmt::format("matmul over {} of rank {}", depth, right.size()), dtype, shape),
        {random(dtype, left, -3, 3), random(dtype, right, -3, 3, 2)},
        [](const Tensors& in) { return matmul(in[0], in[1]); },
        [=](const Arrays& in) {
            return tabulate(dtype, shape, [&](const Index& index) {
                auto row = index;
                auto column = index;
                double sum = 0;
                for (std::int64_t k = 0; k < depth; ++k) {
                    row.back() = column[column.size() - 2] = k;
                    sum += in[0][row] * in[1][column];
                }
                return wrapped(sum, dtype);
            });
        },
        3 * std::sqrt(depth)});
}

/// A window over an input [N, C, …] that gives so many channels.
struct Sweep {
    const char* name;
    Shape input;
    std::int64_t channels;
    Window window;
    std::int64_t groups = 1;

    Shape output() const
    {
        Shape shape{input[0], channels};
        for (std::size_t i = 0; i < window.size.size(); ++i)
            shape.push_back(room(i) / window.strides[i] + 1);
        return shape;
    }
    Shape weight() const
    {
        auto shape = window.size;
        shape.insert(shape.begin(), {channels, input[1] / groups});
        return shape;
    }
    std::int64_t room(std::size_t i) const
    {
        return input[i + 2] + window.padBefore[i] + window.padAfter[i] - (window.size[i] - 1) * window.dilations[i] - 1;
    }

    /// Calls visit(x, weight, y) with the row-major positions of each product that a convolution adds up.
    void forEachTerm(const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) const
    {
        const Array x{.shape = input};
        const Array w{.shape = weight()};
        const Array y{.shape = output()};
        forEachIndex(y.shape, [&](const Index& out) {
            auto in = out;
            auto taps = w.shape;
            taps[0] = 1;
            auto tap = out[1] * elementCount(taps) - 1;
            forEachIndex(taps, [&](const Index& k) {
                ++tap;
                in[1] = out[1] / (channels / groups) * w.shape[1] + k[1];
                for (std::size_t i = 0; i < window.size.size(); ++i) {
                    in[i + 2] = out[i + 2] * window.strides[i] + k[i + 2] * window.dilations[i] - window.padBefore[i];
                    if (in[i + 2] < 0 || in[i + 2] >= input[i + 2])
                        return;
                }
                visit(x.position(in), tap, y.position(out));
            });
        });
    }
};

Window square(std::int64_t size, std::int64_t stride, std::int64_t padding, std::int64_t dilation = 1)
{
    return {{size, size}, {stride, stride}, {dilation, dilation}, {padding, padding}, {padding, padding}};
}

Array biases(const Arrays& in, const Shape& shape)
{
    return tabulate(in[0].dtype, shape, [&](const Index& i) { return in.size() > 2 ? in[2].values[i[1]] : 0; });
}

void addConvolutions(Cases& cases, const Sweep& sweep, DType dtype, bool biased)
{
    const auto x = random(dtype, sweep.input, -2, 2);
    const auto w = random(dtype, sweep.weight(), -2, 2, 2);
    const auto y = random(dtype, sweep.output(), -2, 2, 3);
    const auto name = [&](const char* what) {
        return caseName(fmt::format("{} {}", what, sweep.name), dtype, x.shape);
    };
    const auto withBias = [&](Arrays arrays, std::int64_t channels) {
        if (biased)
            arrays.push_back(random(dtype, {channels}, -9, 9));
        return arrays;
    };
    const auto bias = [](const Tensors& in) { return in.size() > 2 ? in[2] : Tensor(); };
    const double magnitude = std::sqrt(w.values.size() / sweep.channels) + 2;

    cases.push_back({name("conv"), withBias({x, w}, sweep.channels),
        [=](const Tensors& in) { return conv(in[0], in[1], bias(in), sweep.window, sweep.groups); },
        [=](const Arrays& in) {
            auto result = biases(in, sweep.output());
            sweep.forEachTerm([&](auto i, auto k, auto o) { result.values[o] += in[0].values[i] * in[1].values[k]; });
            return result;
        },
        magnitude});
    if (!isFloating(dtype))
        return;

    // The end of x that no window reaches comes back as negative padding.
    auto adjoint = sweep.window;
    for (std::size_t i = 0; i < adjoint.size.size(); ++i)
        adjoint.padAfter[i] -= sweep.room(i) % adjoint.strides[i];
    cases.push_back({name("conv-transpose"), withBias({y, w}, sweep.input[1]),
        [=](const Tensors& in) { return convTranspose(in[0], in[1], bias(in), adjoint, sweep.groups); },
        [=](const Arrays& in) {
            auto result = biases(in, sweep.input);
            sweep.forEachTerm([&](auto i, auto k, auto o) { result.values[i] += in[0].values[o] * in[1].values[k]; });
            return result;
        },
        magnitude});
    cases.push_back({name("conv-weight-gradient"), {x, y},
        [=](const Tensors& in) { return convWeightGradient(in[0], in[1], sweep.window, sweep.groups); },
        [=](const Arrays& in) {
            auto result = filled(dtype, sweep.weight(), 0);
            sweep.forEachTerm([&](auto i, auto k, auto o) { result.values[k] += in[0].values[i] * in[1].values[o]; });
            return result;
        },
        std::sqrt(y.values.size() / sweep.channels)});
}

/// The first maximum's position within its channel, for each window.
Array positionsOfMaxima(const Sweep& sweep, const Array& x)
{
    const auto area = elementCount(std::span(sweep.input).subspan(2));
    auto result = filled(DType::Int64, sweep.output(), -1);
    sweep.forEachTerm([&](std::size_t i, std::size_t, std::size_t o) {
        auto& held = result.values[o];
        const double best = held < 0 ? 0 : x.values[i / area * area + static_cast<std::size_t>(held)];
        if (held < 0 || x.values[i] > best || (std::isnan(x.values[i]) && !std::isnan(best)))
            held = static_cast<double>(i % area);
    });
    return result;
}

void addPools(Cases& cases, const char* variant, const Array& x, const Window& window)
{
    const Sweep sweep{variant, x.shape, x.shape[1], window, x.shape[1]};
    const auto dtype = x.dtype;
    const auto name = [&](const char* what) { return caseName(fmt::format("{} {}", what, variant), dtype, x.shape); };
    const auto pooling = [=](PoolOp op) { return [=](const Tensors& in) { return pool(op, in[0], window); }; };
    cases.push_back({name("maximum-pool"), {x}, pooling(PoolOp::Maximum), [=](const Arrays& in) {
                         auto result = filled(dtype, sweep.output(), Data::scalar(-infinity, dtype).at(0));
                         sweep.forEachTerm([&](auto i, auto, auto o) {
                             result.values[o] = largerOf(result.values[o], in[0].values[i]);
                         });
                         return result;
                     }});
    cases.push_back({name("arg-maximum-pool"), {x}, pooling(PoolOp::ArgMaximum),
        [=](const Arrays& in) { return positionsOfMaxima(sweep, in[0]); }});
    if (!isFloating(dtype))
        return;
    cases.push_back({name("sum-pool"), {x}, pooling(PoolOp::Sum),
        [=](const Arrays& in) {
            auto result = filled(dtype, sweep.output(), 0);
            sweep.forEachTerm([&](auto i, auto, auto o) { result.values[o] += in[0].values[i]; });
            return result;
        },
        10});
    const auto y = random(dtype, sweep.output(), -2, 2);
    for (const auto& inputs : {Arrays{y}, Arrays{y, positionsOfMaxima(sweep, x)}}) {
        cases.push_back({name(inputs.size() > 1 ? "maximum-pool-gradient" : "sum-pool-gradient"), inputs,
            [=](const Tensors& in) {
                return poolGradient(in[0], in.size() > 1 ? in[1] : Tensor(), sweep.input, window);
            },
            [=](const Arrays& in) {
                const auto area = elementCount(std::span(sweep.input).subspan(2));
                auto result = filled(dtype, sweep.input, 0);
                sweep.forEachTerm([&](auto i, auto, auto o) {
                    if (in.size() == 1 || in[1].values[o] == static_cast<double>(i % area))
                        result.values[i] += in[0].values[o];
                });
                return result;
            },
            2});
    }
}

} // namespace

void addProductCases(Cases& cases)
{
    for (const auto dtype : numericTypes())
        addMatMul(cases, dtype, {2, 5, 19}, {2, 19, 7});
    const std::pair<Shape, Shape> products[]{{{1, 1}, {1, 1}}, {{1, 515}, {515, 131}}, {{131, 67}, {67, 1}},
        {{33, 1}, {1, 35}}, {{65, 33}, {33, 31}}, {{129, 71}, {71, 133}}, {{132, 64}, {64, 136}},
        {{3, 17, 20}, {20, 36}}, {{17, 20}, {3, 20, 36}}, {{2, 1, 9, 33}, {1, 3, 33, 11}}, {{2, 9, 5}, {1, 5, 3}},
        {{2, 70001}, {70001, 3}}, {{4, 5}, {5, 8}}, {{13, 530}, {530, 150}}, {{790, 9}, {9, 24}}, {{7, 20}, {20, 1100}},
        {{0, 4}, {4, 3}}, {{3, 0}, {0, 2}}};
    for (const auto& [left, right] : products)
        addMatMul(cases, DType::Float32, left, right);
    addMatMul(cases, DType::Float64, {131, 35}, {35, 33});

    const Window line{{4}, {3}, {2}, {3}, {1}};
    const Window volume{{2, 3, 2}, {1, 2, 2}, {2, 1, 1}, {1, 1, 0}, {0, 1, 1}};
    const Window uneven{{3, 2}, {2, 1}, {1, 3}, {0, 2}, {2, 1}};
    const Sweep sweeps[]{{"plain", {2, 17, 9, 11}, 19, square(3, 1, 1)}, {"stem", {1, 3, 23, 22}, 16, square(7, 2, 3)},
        {"pointwise", {2, 35, 7, 9}, 67, square(1, 1, 0)}, {"strided pointwise", {1, 32, 8, 8}, 132, square(1, 2, 0)},
        {"patches", {1, 3, 16, 17}, 20, square(4, 4, 0)}, {"dilated", {1, 16, 11, 12}, 16, square(3, 1, 2, 2)},
        {"depthwise", {2, 19, 9, 10}, 19, square(3, 1, 1), 19},
        {"strided depthwise", {1, 32, 12, 12}, 32, square(5, 2, 2), 32},
        {"multiplied depthwise", {1, 5, 8, 7}, 15, square(3, 2, 1), 5}, {"grouped", {3, 12, 7, 9}, 18, uneven, 3},
        {"line", {2, 6, 301}, 10, line, 2}, {"volume", {2, 4, 5, 6, 7}, 6, volume, 2},
        {"in patches", {2, 32, 7, 9}, 40, square(3, 1, 1)}, {"in many patches", {1, 32, 19, 16}, 32, square(3, 1, 0)},
        {"in deep patches", {1, 264, 5, 6}, 32, {{3, 3}, {1, 1}, {1, 1}, {2, 0}, {1, 4}}},
        {"mostly padding", {1, 2, 2, 3}, 3, square(2, 1, 3)},
        {"wider than the input", {1, 16, 2, 2}, 16, square(5, 1, 2)}, {"no images", {0, 2, 5, 5}, 3, square(3, 1, 0)}};
    for (const auto& sweep : sweeps) {
        addConvolutions(cases, sweep, DType::Float32, sweep.channels % 2 == 1 || sweep.groups == 2);
        addConvolutions(cases, sweep, DType::Float64, true);
    }
    for (const auto& window : {square(3, 2, 0), square(5, 1, 2), square(5, 2, 6), square(7, 1, 3)}) {
        const auto name = fmt::format("wide depthwise {}/{}", window.size[0], window.strides[0]);
        addConvolutions(cases, {name.c_str(), {1, 21, 5, 18}, 21, window, 21}, DType::Float32, window.strides[0] == 1);
    }
    addConvolutions(cases, {"in biased patches", {1, 32, 8, 8}, 32, square(3, 1, 1)}, DType::Float32, true);
    addConvolutions(cases, {"in biased patches", {1, 32, 8, 8}, 32, square(3, 1, 1)}, DType::Float16, true);
    for (const auto dtype : {DType::Float16, DType::BFloat16, DType::Int32})
        addConvolutions(cases, {"grouped", {2, 4, 7, 9}, 6, uneven, 2}, dtype, true);

    for (const auto dtype : numericTypes())
        addPools(cases, "overlapping", random(dtype, {2, 35, 9, 8}, -5, 5), square(3, 2, 1));
    for (const auto dtype : {DType::Float32, DType::Int8})
        addPools(cases, "mostly padding", random(dtype, {1, 2, 2, 3}, -5, 5), square(2, 1, 3));
    addPools(cases, "uneven", random(DType::Float32, {1, 3, 7, 9}, -5, 5), uneven);
    addPools(cases, "line", random(DType::Float32, {2, 3, 301}, -5, 5), line);
    addPools(cases, "volume", random(DType::Float32, {2, 3, 5, 6, 7}, -5, 5), volume);
    addPools(cases, "special", {DType::Float32, {1, 1, 8}, {1, notANumber, 2, infinity, -infinity, -infinity, 3, 3}},
        {{2}, {1}, {1}, {0}, {0}});
}

} // namespace tensorscope::test
