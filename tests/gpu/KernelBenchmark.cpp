// Times the kernels of a backward pass beside their forward kernels, on the layers of well-known networks.
// Usage: bench_kernels [BATCH [DEVICE]]

#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"

#include <algorithm>
#include <random>

using namespace tensorscope;

namespace {

struct Convolution {
    std::int64_t inputs, outputs, side, window, stride;
    int uses = 1; ///< how often the network has it
    std::int64_t groups = 1;
};

constexpr Convolution resNet50[]{{3, 64, 224, 7, 2}, {64, 64, 56, 1, 1}, {64, 64, 56, 3, 1, 3}, {64, 256, 56, 1, 1, 4},
    {256, 64, 56, 1, 1, 2}, {256, 128, 56, 1, 1}, {128, 128, 56, 3, 2}, {256, 512, 56, 1, 2}, {128, 512, 28, 1, 1, 4},
    {512, 128, 28, 1, 1, 3}, {128, 128, 28, 3, 1, 3}, {512, 256, 28, 1, 1}, {256, 256, 28, 3, 2}, {512, 1024, 28, 1, 2},
    {256, 1024, 14, 1, 1, 6}, {1024, 256, 14, 1, 1, 5}, {256, 256, 14, 3, 1, 5}, {1024, 512, 14, 1, 1},
    {512, 512, 14, 3, 2}, {1024, 2048, 14, 1, 2}, {512, 2048, 7, 1, 1, 3}, {2048, 512, 7, 1, 1, 2},
    {512, 512, 7, 3, 1, 2}};
constexpr Convolution mobileNets[]{{3, 32, 224, 3, 2}, {32, 32, 112, 3, 1, 1, 32}, {32, 16, 112, 1, 1},
    {16, 96, 112, 1, 1}, {96, 96, 112, 3, 2, 1, 96}, {144, 144, 56, 3, 1, 1, 144}, {144, 24, 56, 1, 1},
    {120, 120, 28, 5, 1, 1, 120}, {384, 384, 14, 3, 1, 1, 384}, {384, 64, 14, 1, 1}, {672, 672, 14, 5, 2, 1, 672},
    {960, 960, 7, 3, 1, 1, 960}, {960, 160, 7, 1, 1}};
/// ViT's patches, and two of ResNeXt's grouped layers.
constexpr Convolution others[]{{3, 768, 224, 16, 16}, {128, 128, 56, 3, 1, 1, 32}, {512, 512, 14, 3, 1, 1, 32}};

Window squareWindow(std::int64_t size, std::int64_t stride)
{
    const auto padding = size == stride ? 0 : size / 2;
    return {{size, size}, {stride, stride}, {1, 1}, {padding, padding}, {padding, padding}};
}

class Benchmark {
public:
    Benchmark(Backend& backend, std::int64_t batch) : m_backend(backend), m_batch(batch) {}

    void convolutions(std::string_view title, std::span<const Convolution> layers)
    {
        begin(title);
        for (const auto& layer : layers) {
            const auto window = squareWindow(layer.window, layer.stride);
            auto adjoint = window;
            for (auto& padding : adjoint.padAfter)
                padding -= (layer.side + 2 * padding - layer.window) % layer.stride;
            const auto x = random({m_batch, layer.inputs, layer.side, layer.side});
            const auto w = random({layer.outputs, layer.inputs / layer.groups, layer.window, layer.window});
            const auto y = conv(x, w, {}, window, layer.groups);
            row(fmt::format("{}>{} at {}, {}x{}/{}, groups {}", layer.inputs, layer.outputs, layer.side, layer.window,
                    layer.window, layer.stride, layer.groups),
                {[&] { conv(x, w, {}, window, layer.groups); }, [&] { convTranspose(y, w, {}, adjoint, layer.groups); },
                    [&] { convWeightGradient(x, y, window, layer.groups); }},
                layer.uses);
        }
        end();
    }

    void products()
    {
        begin("ViT-B and MiniLM products");
        const std::pair<Shape, Shape> shapes[]{{{m_batch * 197, 768}, {768, 768}}, {{m_batch * 197, 768}, {768, 3072}},
            {{m_batch * 197, 3072}, {3072, 768}}, {{m_batch * 12, 197, 64}, {m_batch * 12, 64, 197}},
            {{m_batch * 12, 197, 197}, {m_batch * 12, 197, 64}}, {{m_batch * 128, 384}, {384, 1536}},
            {{m_batch, 2048}, {2048, 1000}}, {{4096, 4096}, {4096, 4096}}};
        for (const auto& [left, right] : shapes) {
            const auto a = random(left);
            const auto b = random(right);
            const auto y = matmul(a, b);
            row(fmt::format("{} by {}", shapeText(left), shapeText(right)),
                {[&] { matmul(a, b); }, [&] { matmul(y, transpose(b)); }, [&] { matmul(transpose(a), y); }});
        }
        end();
    }

    /// Widened bytes are what a device without dot products computes.
    void arithmetics()
    {
        fmt::print("\n{:<38}{:>10}{:>10}{:>10}{:>10}\n", "Arithmetics", "f32", "f16", "bytes", "widened");
        const auto window = squareWindow(3, 1);
        for (const auto& [left, right] : {std::pair<Shape, Shape>{{4096, 4096}, {4096, 4096}},
                 {{m_batch * 197, 768}, {768, 3072}}, {{m_batch, 256, 14, 14}, {256, 256, 3, 3}}}) {
            const auto a = random(left);
            const auto b = random(right);
            const auto x = cast(a * 255, DType::UInt8);
            const auto y = cast(b * 255, DType::UInt8);
            const auto product = [&](const Tensor& first, const Tensor& second) {
                return a.rank() == 2 ? matmul(first, second) : conv(first, second, {}, window);
            };
            fmt::print("{:<38}", fmt::format("{} by {}", shapeText(left), shapeText(right)));
            for (const auto precision : {Precision::Full, Precision::Half}) {
                m_backend.setPrecision(precision);
                fmt::print("{:>10.1f}", microseconds([&] { product(a, b); }));
            }
            m_backend.setPrecision(Precision::Full);
            fmt::print("{:>10.1f}{:>10.1f}\n",
                microseconds([&] { a.rank() == 2 ? byteMatmul(x, {}, y, {}) : byteConv(x, {}, y, {}, window); }),
                microseconds([&] { product(cast(x, DType::Int32) - 1, cast(y, DType::Int32) - 1); }));
        }
    }

    void lightLayers()
    {
        begin("Pools, biases and embeddings");
        const auto x = random({m_batch, 64, 112, 112});
        const auto window = squareWindow(3, 2);
        const auto y = pool(PoolOp::Maximum, x, window);
        row("maximum pool",
            {[&] { pool(PoolOp::Maximum, x, window); },
                [&] { poolGradient(y, pool(PoolOp::ArgMaximum, x, window), x.shape(), window); }});
        row("sum pool", {[&] { pool(PoolOp::Sum, x, window); }, [&] { poolGradient(y, {}, x.shape(), window); }});
        for (const Shape& shape : {Shape{m_batch, 64, 112, 112}, Shape{m_batch, 2048, 7, 7}})
            addBias(random(shape), random({shape[1], 1, 1}), {0, 2, 3});
        addBias(random({m_batch, 197, 3072}), random({3072}), {0, 1});
        lookUp({30522, 384}, m_batch * 128);
        lookUp({2, 384}, m_batch * 128);
        lookUp({1 << 20, 1}, 1 << 20);
        end();
    }

private:
    using Kernels = std::vector<std::function<void()>>;

    void addBias(const Tensor& x, const Tensor& bias, const Axes& axes)
    {
        row("bias of " + shapeText(x.shape()), {[&] { x + bias; }, nullptr, [&] { sum(x, axes); }});
    }

    void lookUp(const Shape& shape, std::int64_t count)
    {
        const auto table = random(shape);
        const auto rows = cast(random({count, 1}) * static_cast<double>(shape[0] - 1) + 0.5, DType::Int64);
        const auto indices = broadcastTo(rows, {count, shape[1]});
        const auto y = gather(table, indices, 0);
        const auto zeros = fullLike(table, 0);
        row(fmt::format("{} rows of {}", count, shapeText(shape)),
            {[&] { gather(table, indices, 0); }, nullptr, [&] { scatter(zeros, indices, y, 0, ScatterOp::Add); }});
    }

    Tensor random(const Shape& shape)
    {
        Data data(DType::Float32, shape);
        std::ranges::generate(
            data.writableValues<float>(), [&] { return static_cast<float>(m_generator()) * 0x1p-31F; });
        return Tensor::from(data, m_backend);
    }

    /// The median of the device's own times.
    double microseconds(const std::function<void()>& kernel)
    {
        constexpr int runs = 15;
        kernel();
        for (int run = 0; run < runs; ++run) {
            m_backend.beginInterval(run, true);
            kernel();
            m_backend.endInterval();
        }
        auto intervals = m_backend.takeIntervals();
        std::ranges::sort(intervals, {}, &Interval::milliseconds);
        return 1000 * intervals[runs / 2].milliseconds;
    }

    void begin(std::string_view title)
    {
        fmt::print("\n{:<38}{:>10}{:>10}{:>10}\n", title, "forward", "input", "weight");
        m_totals = {};
    }

    void row(std::string_view name, const Kernels& kernels, int uses = 1)
    {
        fmt::print("{:<38}", name);
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            const double time = kernels[i] ? microseconds(kernels[i]) : 0;
            m_totals.at(i) += uses * time;
            fmt::print("{:>10}", kernels[i] ? fmt::format("{:.1f}", time) : "");
        }
        fmt::print("\n");
    }

    void end() const
    {
        fmt::print("{:<38}{:>10.1f}{:>10.1f}{:>10.1f}  all three: {:.2f} times forward\n", "total", m_totals[0],
            m_totals[1], m_totals[2], (m_totals[0] + m_totals[1] + m_totals[2]) / m_totals[0]);
    }

    Backend& m_backend;
    std::int64_t m_batch;
    std::minstd_rand m_generator;
    std::array<double, 3> m_totals{};
};

} // namespace

int main(int argc, char** argv)
{
    try {
        const std::int64_t batch = argc > 1 ? std::stoi(argv[1]) : 1;
        if (batch < 1)
            fail("the batch must be at least 1");
        const auto backend = makeVulkanBackend({.device = argc > 2 ? std::stoul(argv[2]) : 0}, makeCpuBackend());
        fmt::print("{}, batch {}: microseconds for each kernel and its gradients\n", backend->info().name, batch);
        Benchmark benchmark(*backend, batch);
        benchmark.convolutions("ResNet-50, totalled by use", resNet50);
        benchmark.convolutions("MobileNet", mobileNets);
        benchmark.convolutions("ViT and ResNeXt", others);
        benchmark.products();
        benchmark.arithmetics();
        benchmark.lightLayers();
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "bench_kernels [BATCH [DEVICE]]: {}\n", error.what());
        return 2;
    }
}
