#include "core/autodiff/Walker.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Operations.h"
#include "gpu/VulkanBackend.h"

#include <QTest>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <random>

using namespace tensorscope;

namespace {

using Tensors = std::vector<Tensor>;

/// Small whole numbers, whose sums and products are exact in any order.
Data wholeNumbers(const Shape& shape, unsigned seed = 1, DType dtype = DType::Float32)
{
    std::minstd_rand random(seed);
    Data data(DType::Int8, shape);
    std::ranges::generate(data.writableValues<std::int8_t>(), [&] { return random() % 7 - 3; });
    return data.converted(dtype);
}

Data bellCurve(const Shape& shape, unsigned seed = 1)
{
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    Data data(DType::Float32, shape);
    std::ranges::generate(data.writableValues<float>(), [&] { return normal(random); });
    return data;
}

Window square(std::int64_t size, std::int64_t stride, std::int64_t before, std::int64_t after)
{
    return {{size, size}, {stride, stride}, {1, 1}, {before, before}, {after, after}};
}

/// Many dispatches that free and take each other's memory, among uploads, so that a missing barrier shows.
Data churn(Backend& backend)
{
    std::mt19937 random(1);
    Tensors live(6, Tensor::from(wholeNumbers({48, 48}, 1, DType::Int32), backend));
    for (unsigned turn = 0; turn < 600; ++turn) {
        const auto a = live[random() % live.size()];
        const auto b = live[random() % live.size()];
        const std::array<std::function<Tensor()>, 5> steps{[&] { return a + transpose(b); },
            [&] { return flip(a, 0) * 3 - b; }, [&] { return a - sum(b, {0}, true); },
            [&] { return concat({narrow(a, 1, 20, 28), narrow(b, 1, 0, 20)}, 1); },
            [&] { return a + Tensor::from(wholeNumbers({48, 48}, turn, DType::Int32), backend); }};
        const auto result = steps[random() % steps.size()]();
        live[random() % live.size()] = result;
    }
    return concat(live, 0).toData();
}

} // namespace

/// What the table of kernels leaves out. The reference is the CPU backend, which that table holds to the definitions.
class BackendTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<std::size_t>("device");
        const auto devices = vulkanDevices();
        if (devices.empty())
            QSKIP("There is no Vulkan device.");
        for (std::size_t device = 0; device < devices.size(); ++device)
            QTest::newRow(devices[device].id.c_str()) << device;
    }

    void init() { m_gpu = open(); }

    void cleanup()
    {
        QCOMPARE(m_gpu->liveBytes(), 0U);
        m_gpu.reset();
        QCOMPARE(QString::fromStdString(std::exchange(m_validation, {})), QString());
    }

    void gridsPast65535GroupsAreFolded()
    {
        const auto bytes = wholeNumbers({4099}, 1, DType::Int8);
        QVERIFY(agrees({bytes}, [](const Tensors& in) { return unsqueeze(in[0], {1}) + in[0]; }));
        QVERIFY(agrees({wholeNumbers({66001, 5, 1}), wholeNumbers({66001, 1, 5}, 2)},
            [](const Tensors& in) { return matmul(in[0], in[1]); }));
        // Lines that overlap, each with a team of its own.
        QVERIFY(agrees({wholeNumbers({530'200})}, [](const Tensors& in) {
            return sum(Tensor(in[0].buffer(), {DType::Float32, {530'001, 128}}, {1, 1}, 0), {1});
        }));
    }

    void largeProductsAreExact_data()
    {
        QTest::addColumn<Shape>("left");
        QTest::addColumn<Shape>("right");
        QTest::newRow("many tiles") << Shape{2100, 19} << Shape{19, 2050};
        QTest::newRow("few tiles, many terms") << Shape{70, 20'001} << Shape{20'001, 70};
        QTest::newRow("more terms than a loop has turns") << Shape{5, 1'100'000} << Shape{1'100'000, 5};
        QTest::newRow("attention") << Shape{12, 197, 64} << Shape{12, 64, 197};
    }
    void largeProductsAreExact()
    {
        QFETCH(Shape, left);
        QFETCH(Shape, right);
        const std::vector arrays{wholeNumbers(left), wholeNumbers(right, 2)};
        QVERIFY(agrees(arrays, [](const Tensors& in) { return matmul(in[0], in[1]); }));
        QVERIFY(agrees(arrays, [](const Tensors& in) { return matmul(transpose(in[1]), transpose(in[0])); }));
    }

    void largeConvolutionsAreExact_data()
    {
        QTest::addColumn<Shape>("input");
        QTest::addColumn<Shape>("weight");
        QTest::addColumn<int>("stride");
        QTest::newRow("many tiles") << Shape{3, 2, 111, 113} << Shape{125, 2, 3, 3} << 1;
        QTest::newRow("stem") << Shape{1, 3, 130, 130} << Shape{18, 3, 7, 7} << 2;
        QTest::newRow("deep") << Shape{1, 200, 7, 7} << Shape{130, 200, 3, 3} << 1;
        QTest::newRow("deep and strided") << Shape{2, 130, 14, 14} << Shape{140, 130, 3, 3} << 2;
        QTest::newRow("depthwise") << Shape{3, 24, 112, 112} << Shape{24, 1, 3, 3} << 2;
        QTest::newRow("wide depthwise") << Shape{1, 8, 50, 50} << Shape{8, 1, 13, 13} << 1;
        QTest::newRow("grouped") << Shape{1, 128, 28, 28} << Shape{128, 4, 3, 3} << 1;
    }
    void largeConvolutionsAreExact()
    {
        QFETCH(Shape, input);
        QFETCH(Shape, weight);
        QFETCH(int, stride);
        const auto groups = input[1] / weight[1];
        const auto padding = weight[2] / 2;
        const auto window = square(weight[2], stride, padding, padding);
        const Shape output{input[0], weight[0], (input[2] - 1) / stride + 1, (input[3] - 1) / stride + 1};
        const std::vector arrays{wholeNumbers(input), wholeNumbers(weight, 2), wholeNumbers(output, 3)};
        QVERIFY(agrees(arrays, [&](const Tensors& in) { return conv(in[0], in[1], {}, window, groups); }));
        QVERIFY(agrees(arrays, [&](const Tensors& in) { return convTranspose(in[2], in[1], {}, window, groups); }));
        QVERIFY(agrees(arrays, [&](const Tensors& in) { return convWeightGradient(in[0], in[2], window, groups); }));
    }

    void dispatchesWaitForWhatTheyNeed() { QVERIFY(churn(*m_gpu) == churn(*m_cpu)); }

    void twoBackendsWorkOnTwoThreads()
    {
        const auto other = open();
        auto first = std::async(std::launch::async, churn, std::ref(*m_gpu));
        auto second = std::async(std::launch::async, churn, std::ref(*other));
        const auto want = churn(*m_cpu);
        QVERIFY(first.get() == want);
        QVERIFY(second.get() == want);
    }

    void moreShapesThanTheGeometryCacheHolds()
    {
        QVERIFY(agrees({wholeNumbers({4500})}, [](const Tensors& in) {
            auto total = narrow(in[0], 0, 0, 2);
            for (std::int64_t step = 1; step < in[0].size(); ++step)
                total = total + narrow(in[0], 0, 0, 2, step);
            return total;
        }));
    }

    void largeTransfersArriveWhole()
    {
        const auto data = wholeNumbers({70'000'001}, 1, DType::Int8);
        const auto x = Tensor::from(data, *m_gpu);
        const auto back = toData(Tensors{narrow(x, 0, 3, 0), x, narrow(x, 0, 69'999'999, 2)});
        QCOMPARE(back[0].size(), 0);
        QVERIFY(back[1] == data);
        QCOMPARE(back[2].at(1), data.at(70'000'000));
    }

    void tensorOutlivesItsBackendsOtherOwners()
    {
        const auto x = arange(4, DType::Float32, *open()) * 2;
        QCOMPARE(x.toData().toDoubles(), std::vector<double>({0, 2, 4, 6}));
    }

    void runningOutOfMemoryIsAnErrorThatPasses()
    {
        if (m_gpu->info().kind != DeviceKind::Software)
            QSKIP("A GPU may have the 16 GB.");
        try {
            contiguous(full({2'000'000'000}, 1, DType::Float64, *m_gpu));
            QFAIL("it was allocated");
        } catch (const Error& error) {
            QVERIFY2(QString(error.what()).contains("out of memory: it cannot allocate 16000.0 MB"), error.what());
        }
        QCOMPARE(sum(arange(5, DType::Float32, *m_gpu), {0}).toData().at(0), 10.0);
    }

    void whatHasNoShaderGoesToTheHost()
    {
        const auto x = Tensor::from(Data::of(std::vector{1.0, 2.0}), *m_gpu);
        const auto y = exp(flip(x, 0));
        QCOMPARE(m_gpu->work().delegated, 1);
        QCOMPARE(&y.backend(), m_gpu.get());
        QCOMPARE(y.toData().at(0), std::exp(2.0));
    }

    void summariesAgreeWithTheCpu()
    {
        auto data = bellCurve({3, 64, 57, 57});
        const auto values = data.writableValues<float>();
        for (std::size_t i = 0; i < values.size(); i += 1009)
            values[i] = std::array{0.0F, -0.0F, NAN, INFINITY, -INFINITY}[i % 5];
        const auto viewsOn = [&](Backend& backend) {
            const auto x = Tensor::from(data, backend);
            return Tensors{x, permute(x, {0, 2, 3, 1}), narrow(x, 0, 1, 2), narrow(x, 3, 50, 9, -2), narrow(x, 2, 0, 9),
                narrow(x, 3, 0, 9), transpose(narrow(x, 3, 0, 9)), broadcastTo(narrow(x, 1, 5, 1), x.shape()),
                cast(x, DType::Float16), less(x, 1)};
        };
        const auto here = viewsOn(*m_gpu);
        const auto there = viewsOn(*m_cpu);
        const auto got = m_gpu->statistics(here);
        const auto want = m_cpu->statistics(there);
        const auto exactParts = [](const Statistics& s) {
            return std::tuple(s.count, s.zeros, s.nans, s.infinities, s.minimum, s.maximum);
        };
        for (std::size_t i = 0; i < here.size(); ++i) {
            QCOMPARE(exactParts(got[i]), exactParts(want[i]));
            QCOMPARE_LT(std::abs(got[i].mean - want[i].mean), 1e-6);
            QCOMPARE_LT(std::abs(got[i].deviation - want[i].deviation), 1e-6);
            for (const int bins : {1, 61, 3001})
                QCOMPARE(m_gpu->histogram(here[i], -2.7, 3.1, bins), m_cpu->histogram(there[i], -2.7, 3.1, bins));
        }
    }

    void aHostFactorsGradientIsSummedOnTheDevice()
    {
        const auto before = m_cpu->work().kernels;
        const auto factor = Tensor::from(Data::of(std::vector{2.0F}), *m_cpu).requiringGradient();
        const auto product = full({40, 50}, 3, DType::Float32, *m_gpu) * factor;
        QCOMPARE(&backward(product).wrt(factor).backend(), m_cpu.get());
        const auto gradient = backward(product, {.staysOnDevice = true}).wrt(factor);
        QCOMPARE(&gradient.backend(), m_gpu.get());
        QCOMPARE(gradient.toData().at(0), 6000.0);
        QCOMPARE(m_cpu->work().kernels, before);
    }

    void anIndexThatTheHostKnowsTakesAView()
    {
        const auto x = reshape(arange(6, DType::Float32, *m_gpu), {2, 3});
        const auto index = [&](double value) { return Tensor::constant(Data::scalar(value, DType::Int64), *m_gpu); };
        QCOMPARE(take(x, index(-1), 1).buffer(), x.buffer());
        QCOMPARE(take(x, index(-1), 1).toData().toDoubles(), std::vector<double>({2, 5}));
        QCOMPARE(take(x, index(1), 0).shape(), Shape{3});
        QVERIFY_THROWS_EXCEPTION(Error, take(x, index(3), 1).toData());
    }

    void timingChangesNoBitsAndFitsTheClock()
    {
        const auto x = Tensor::from(bellCurve({16, 64}), *m_gpu);
        const auto layers = [&](bool timed) {
            auto y = x;
            // The second is longer than a batch, and the third is empty.
            for (const int dispatches : {3, 300, 0}) {
                m_gpu->beginInterval(dispatches, timed);
                for (int i = 0; i < dispatches; ++i)
                    y = tanh(y);
                m_gpu->endInterval();
            }
            return matmul(y, transpose(x)).toData();
        };
        const auto untimed = layers(false);
        QVERIFY(m_gpu->takeIntervals().empty());
        const auto start = std::chrono::steady_clock::now();
        QVERIFY(layers(true) == untimed);
        const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;
        const auto intervals = m_gpu->takeIntervals();
        QCOMPARE(intervals.size(), 3U);
        QCOMPARE(intervals[1].tag, 300);
        QCOMPARE_GT(intervals[0].milliseconds, 0);
        QCOMPARE_GT(intervals[1].milliseconds, 0);
        QCOMPARE(intervals[2].milliseconds, 0.0);
        QCOMPARE_LT(intervals[0].milliseconds + intervals[1].milliseconds, wall.count());
    }

    void indexOutOfRangeBlamesItsInterval()
    {
        const auto x = arange(5, DType::Float32, *m_gpu);
        for (const std::string_view operation : {"gather", "scatter"}) {
            // The first fault is the one to report, however many batches follow.
            for (std::int64_t tag = 0; tag < 200; ++tag) {
                const std::int64_t index = tag < 40 ? -5 : -tag * 1'000'000'000;
                const auto indices = Tensor::from(Data::of(std::vector<std::int64_t>{4, index}), *m_gpu);
                m_gpu->beginInterval(tag, false);
                operation == "gather" ? gather(x, indices, 0) : scatter(x, indices, narrow(x, 0, 0, 2), 0);
                m_gpu->endInterval();
            }
            try {
                m_gpu->synchronize();
                QFAIL("nothing was reported");
            } catch (const DeferredError& error) {
                QCOMPARE(error.tag(), 40);
                QCOMPARE(error.what(),
                    fmt::format("{}: index -40000000000 is out of range for an axis of size 5", operation));
            }
            QCOMPARE(sum(x, {0}).toData().at(0), 10.0);
        }
    }

    void scatterAddsInOrder()
    {
        const auto indices = wholeNumbers({3000, 1}, 1, DType::Int64);
        QVERIFY(agrees({bellCurve({4, 33}), indices, bellCurve({3000, 33}, 2)}, [](const Tensors& in) {
            return scatter(in[0], broadcastTo(in[1], in[2].shape()), in[2], 0, ScatterOp::Add);
        }));
    }

private:
    std::shared_ptr<Backend> open()
    {
        QFETCH_GLOBAL(std::size_t, device);
        const auto report = [this](std::string_view message) {
            const std::scoped_lock lock(m_mutex);
            m_validation += std::string(message) + '\n';
        };
        return makeVulkanBackend({device, report}, m_cpu);
    }

    /// Whether the device computes the CPU's values, all by itself.
    bool agrees(const std::vector<Data>& arrays, const std::function<Tensor(const Tensors&)>& compute) const
    {
        const auto on = [&](Backend& backend) {
            Tensors inputs;
            for (const auto& array : arrays)
                inputs.push_back(Tensor::from(array, backend));
            return compute(inputs).toData();
        };
        const auto got = on(*m_gpu);
        const auto want = on(*m_cpu);
        // By value, since a sum of products may be either zero.
        return m_gpu->work().delegated == 0 && got.shape() == want.shape()
            && (got == want || got.toDoubles() == want.toDoubles());
    }

    std::mutex m_mutex;
    std::string m_validation;
    std::shared_ptr<Backend> m_cpu = makeCpuBackend();
    std::shared_ptr<Backend> m_gpu;
};

QTEST_APPLESS_MAIN(BackendTest)
#include "BackendTest.moc"
