#include "gpu/kernels/Tiles.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"
#include "gpu/device/Instance.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

using namespace tensorscope;
using namespace tensorscope::gpu;

namespace {

using Tensors = std::vector<Tensor>;
using Function = std::function<Tensor(const Tensors&)>;

/// Any bytes, or for a floating type small whole numbers, whose sums are exact in any order.
Data wholeNumbers(const Shape& shape, DType dtype, unsigned seed)
{
    std::minstd_rand random(seed);
    Data data(DType::Int16, shape);
    std::ranges::generate(
        data.writableValues<std::int16_t>(), [&] { return isFloating(dtype) ? random() % 11 - 2 : random() % 256; });
    return data.converted(dtype);
}

/// A 3 × 3 convolution of a square picture, or the matrix product of the same size.
struct Layer {
    std::int64_t filters = 0;
    std::int64_t side = 0;
    std::int64_t channels = 0;

    ProductSize size() const { return {filters, side * side, 9 * channels}; }
    std::int64_t work() const { return filters * side * side * channels; }
};

/// A small layer for each family of tiles that a device uses, with ragged edges and several stages of terms.
std::vector<Layer> layerForEachFamily(TileArithmetic arithmetic, const Capabilities& device)
{
    std::minstd_rand random(1);
    const auto upTo = [&](double most) {
        return static_cast<std::int64_t>(std::pow(most, static_cast<double>(random() % 1000) / 1000));
    };
    std::map<std::array<unsigned, 3>, Layer> found;
    for (int turn = 0; turn < 50'000; ++turn) {
        const Layer layer{5 + 2 * upTo(1000), 3 + 2 * upTo(40), 8 + 4 * upTo(100)};
        const auto family = tilingFor(layer.size(), arithmetic, device).family;
        auto& smallest = found.try_emplace({family.rows, family.columns, family.depth}, layer).first->second;
        smallest = layer.work() < smallest.work() ? layer : smallest;
    }
    std::vector<Layer> layers;
    for (const auto& [shape, layer] : found)
        layers.push_back(layer);
    return layers;
}

Tensor lessZeroPoint(const Tensor& bytes, const Tensor& zeroPoint)
{
    return cast(bytes, DType::Int32) - cast(zeroPoint, DType::Int32);
}

Window padded(std::int64_t stride = 1)
{
    return {.strides = {stride, stride}, .padBefore = {1, 1}, .padAfter = {1, 1}};
}

} // namespace

/// Every family of tiles, in every arithmetic. The reference is the CPU, which test_kernels holds to the definitions.
class TilesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        if (vulkanDevices().empty())
            QSKIP("There is no Vulkan device.");
        m_device = Instance().adapters().front().capabilities;
    }

    void init() { open(false); }

    void cleanup()
    {
        QCOMPARE(m_gpu->work().delegated, 0);
        m_gpu.reset();
        QCOMPARE(QString::fromStdString(std::exchange(m_validation, {})), QString());
    }

    void tilesOfFloatsAreExact()
    {
        const auto layers = layerForEachFamily(TileArithmetic::Narrow, m_device);
        QCOMPARE(layers.size(), familiesOf(TileArithmetic::Narrow).size());
        for (const auto& layer : layers)
            QCOMPARE(faultsIn(layer, DType::Float32), "");
    }

    void cooperativeMatricesRoundOnce()
    {
        if (m_device.matrices == gpu::MatrixExtension::None)
            QSKIP("The device has no cooperative matrices.");
        const auto layers = layerForEachFamily(TileArithmetic::Cooperative, m_device);
        QCOMPARE(layers.size(), familiesOf(TileArithmetic::Cooperative).size());
        for (const auto& layer : layers)
            QCOMPARE(faultsIn(layer, DType::Float16), "");
        useHalf();
        for (const auto& layer : layers)
            QCOMPARE(faultsIn(layer, DType::Float32), "");
    }

    void plainShadersDoTheSame()
    {
        open(true);
        const auto bytes = Tensor::from(wholeNumbers({8, 8}, DType::Int8, 1), *m_gpu);
        QVERIFY(!byteMatmul(bytes, {}, bytes, {}));
        useHalf();
        QCOMPARE(faultsIn({37, 9, 300}, DType::Float32), "");
    }

    void productsOfBytesAreExact()
    {
        if (!m_device.byteDots)
            QSKIP("The device has no dot products of bytes.");
        auto layers = layerForEachFamily(TileArithmetic::Bytes, m_device);
        QCOMPARE(layers.size(), familiesOf(TileArithmetic::Bytes).size());
        // Terms that are no whole runs, terms in chunks, and too few rows for a tile.
        layers.insert(layers.end(), {{19, 7, 3}, {9, 3, 700}, {2, 5, 41}});
        for (unsigned turn = 0; const auto& [filters, side, channels] : layers) {
            const auto first = turn % 2 == 0 ? DType::Int8 : DType::UInt8;
            const auto second = turn++ / 2 % 2 == 0 ? DType::UInt8 : DType::Int8;
            const auto terms = 9 * channels;
            QVERIFY(multipliesBytes({wholeNumbers({filters, terms}, first, 1), wholeNumbers({filters, 1}, first, 2),
                wholeNumbers({side * side, terms}, second, 3), wholeNumbers({side * side}, second, 4)}));
            QVERIFY(convolvesBytes({wholeNumbers({1, channels, side, side}, second, 1), wholeNumbers({}, second, 2),
                wholeNumbers({filters, channels, 3, 3}, first, 3), wholeNumbers({filters}, first, 4)}));
        }
        constexpr auto byte = DType::UInt8;
        for (const auto& weights : {Shape{3, 21, 10}, Shape{1, 21, 10}}) {
            QVERIFY(multipliesBytes({wholeNumbers({3, 17, 10}, byte, 1), wholeNumbers({3, 17, 1}, byte, 2),
                wholeNumbers(weights, byte, 3), wholeNumbers({21}, byte, 4)}));
        }
        for (const std::int64_t groups : {2, 12}) {
            QVERIFY(convolvesBytes({wholeNumbers({2, 12, 9, 8}, byte, 1), wholeNumbers({}, byte, 2),
                                       wholeNumbers({24, 12 / groups, 3, 3}, byte, 3), wholeNumbers({24}, byte, 4)},
                2));
        }
    }

private:
    void open(bool plain)
    {
        m_cpu = makeCpuBackend();
        const auto report = [this](std::string_view message) { m_validation += std::string(message) + '\n'; };
        m_gpu = makeVulkanBackend({.onValidationMessage = report, .plainShaders = plain}, m_cpu);
    }

    void useHalf() const
    {
        m_cpu->setPrecision(Precision::Half);
        m_gpu->setPrecision(Precision::Half);
    }

    bool agrees(const std::vector<Data>& arrays, const Function& onDevice, const Function& onCpu = {}) const
    {
        const auto valuesOf = [&](const Function& function, Backend& backend) {
            Tensors inputs;
            for (const auto& array : arrays)
                inputs.push_back(Tensor::from(array, backend));
            const auto result = function(inputs);
            return result ? result.toData().toDoubles() : std::vector<double>();
        };
        return valuesOf(onDevice, *m_gpu) == valuesOf(onCpu ? onCpu : onDevice, *m_cpu);
    }

    /// With each order of fetching: terms that take one load, terms that take four, and lines side by side.
    std::string faultsIn(const Layer& layer, DType dtype) const
    {
        const auto [filters, side, channels] = layer;
        const auto [rows, columns, terms, batches] = layer.size();
        std::string faults;
        if (!agrees({wholeNumbers({terms, rows}, dtype, 1), wholeNumbers({columns, terms + 1}, dtype, 2)},
                [](const Tensors& in) {
                    return matmul(transpose(in[0]), transpose(narrow(in[1], 1, 1, in[0].size(0))));
                }))
            faults += fmt::format("{} × {} × {}; ", rows, terms, columns);
        if (!agrees({wholeNumbers({1, channels, side, side}, dtype, 1),
                        wholeNumbers({filters, channels, 3, 3}, dtype, 2), wholeNumbers({filters}, dtype, 3)},
                [](const Tensors& in) { return conv(in[0], in[1], in[2], padded()); }))
            faults += fmt::format("{} to {} channels at {}; ", channels, filters, side);
        return faults;
    }

    /// Each factor is followed by its zero points, and the second is transposed.
    bool multipliesBytes(const std::vector<Data>& arrays) const
    {
        return agrees(
            arrays, [](const Tensors& in) { return byteMatmul(in[0], in[1], transpose(in[2]), in[3]); },
            [](const Tensors& in) {
                return matmul(lessZeroPoint(in[0], in[1]), lessZeroPoint(transpose(in[2]), in[3]));
            });
    }

    bool convolvesBytes(const std::vector<Data>& arrays, std::int64_t stride = 1) const
    {
        const auto groups = arrays[0].shape()[1] / arrays[2].shape()[1];
        return agrees(
            arrays, [&](const Tensors& in) { return byteConv(in[0], in[1], in[2], in[3], padded(stride), groups); },
            [&](const Tensors& in) {
                const auto filters = lessZeroPoint(in[2], reshape(in[3], {-1, 1, 1, 1}));
                return conv(lessZeroPoint(in[0], in[1]), filters, {}, padded(stride), groups);
            });
    }

    Capabilities m_device;
    std::string m_validation;
    std::shared_ptr<Backend> m_cpu;
    std::shared_ptr<Backend> m_gpu;
};

QTEST_APPLESS_MAIN(TilesTest)
#include "TilesTest.moc"
