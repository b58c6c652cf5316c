#include "core/cpu/CpuBackend.h"
#include "gpu/VulkanBackend.h"
#include "tests/kernels/Cases.h"
#if TENSORSCOPE_VULKAN
#include "gpu/device/Instance.h"
#endif

#include <QTest>

#include <algorithm>
#include <cmath>
#include <future>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

const std::pair<Layout, const char*> layouts[]{{Layout::RowMajor, "row-major"}, {Layout::Weight, "weight"},
    {Layout::ChannelsLast, "channels-last"}, {Layout::ColumnMajor, "column-major"}, {Layout::Scattered, "scattered"}};

/// The types that every device must compute by itself.
bool isCommon(DType dtype)
{
    return dtype == DType::Float32 || dtype == DType::Int64 || dtype == DType::Int32 || dtype == DType::UInt8
        || dtype == DType::Bool;
}

bool isClose(double got, double want, DType dtype, double magnitude)
{
    if (got == want || (std::isnan(got) && std::isnan(want)))
        return true;
    if (!isFloating(dtype) || !std::isfinite(want))
        return false;
    if (std::isinf(got))
        return got == Data::scalar(want, dtype).at(0);
    // The halves get float32's error and one rounding. Devices may flush the denormal numbers to zero.
    const double precision = dtype == DType::Float64 ? 1e-12 : 2e-5;
    const double rounding = dtype == DType::Float16 ? 0x1p-11 : (dtype == DType::BFloat16 ? 0x1p-8 : 0);
    const double smallest = dtype == DType::Float16 ? 0x1p-24 : 0x1p-126;
    return std::abs(got - want) <= precision * (std::abs(want) + magnitude) + rounding * std::abs(want) + smallest;
}

/// Empty if they agree.
std::string difference(const Data& got, const Array& want, double magnitude)
{
    if (got.dtype() != want.dtype || got.shape() != want.shape) {
        return fmt::format("got {} {}, not {} {}", nameOf(got.dtype()), shapeText(got.shape()), nameOf(want.dtype),
            shapeText(want.shape));
    }
    const auto values = got.toDoubles();
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!isClose(values[i], want.values[i], want.dtype, magnitude))
            return fmt::format("element {} is {}, not {}", i, values[i], want.values[i]);
    }
    return {};
}

Statistics statisticsByDefinition(const Array& x)
{
    Statistics result{.count = std::ssize(x.values)};
    std::vector<double> finite;
    for (const double value : x.values) {
        result.zeros += value == 0 ? 1 : 0;
        result.nans += std::isnan(value) ? 1 : 0;
        result.infinities += std::isinf(value) ? 1 : 0;
        if (std::isfinite(value))
            finite.push_back(value);
    }
    if (finite.empty())
        return result;
    const auto count = static_cast<double>(finite.size());
    result.minimum = std::ranges::min(finite);
    result.maximum = std::ranges::max(finite);
    result.mean = std::accumulate(finite.begin(), finite.end(), 0.0) / count;
    double squares = 0;
    for (const double value : finite)
        squares += (value - result.mean) * (value - result.mean);
    result.deviation = std::sqrt(squares / count);
    return result;
}

Arrays arraysToSummarise()
{
    auto spoilt = random(DType::Float32, {3, 5, 701}, -150, 150);
    spoilt.values[0] = spoilt.values[5000] = notANumber;
    spoilt.values[77] = infinity;
    spoilt.values.back() = -infinity;
    Arrays arrays{spoilt, random(DType::Float32, {2, 67, 33, 35}, 999, 1001),
        random(DType::Float32, {999}, -3e38, 3e38), filled(DType::Float32, {}, 3), filled(DType::Float32, {2, 0}, 0),
        listOf(DType::Float32, {notANumber, infinity})};
    for (const auto dtype : allTypes())
        arrays.push_back(random(dtype, {7, 41}, -9, 9));
    return arrays;
}

} // namespace

class KernelsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        for (const auto add : {addElementwiseCases, addMoveCases, addAxisCases, addProductCases})
            add(m_cases);
        m_backends.push_back(makeCpuBackend());
        // "none" for the shaders that do without, or the size that the first device has been told to have.
        const auto subgroups = qEnvironmentVariable("TENSORSCOPE_SUBGROUPS");
        m_firstTested = subgroups.isEmpty() ? 0 : 1;
        if (!subgroups.isEmpty() && vulkanDevices().empty())
            QSKIP("There is no Vulkan device.");
#if TENSORSCOPE_VULKAN
        if (subgroups.toUInt() > 0 && gpu::Instance().adapters()[0].capabilities.subgroupSize != subgroups.toUInt())
            QSKIP("The first device cannot have subgroups of that size.");
#endif
        for (std::size_t device = 0; device < vulkanDevices().size(); ++device) {
            const auto report = [this](std::string_view message) { m_validation += std::string(message) + '\n'; };
            m_backends.push_back(makeVulkanBackend({device, report, {}, subgroups == "none"}, m_backends[0]));
        }
        for (const auto& backend : m_backends)
            qInfo("%s: %s", backend->info().id.c_str(), backend->info().name.c_str());
    }

    void cleanup() { QCOMPARE(QString::fromStdString(std::exchange(m_validation, {})), QString()); }

    void cleanupTestCase()
    {
        m_backends.clear();
        cleanup();
    }

    void vulkanIsAmongTheBackends()
    {
        if (m_backends.size() == 1)
            QSKIP("There is no Vulkan device, so only the CPU is tested.");
        QCOMPARE(m_backends[1]->info().id, "vulkan:0");
    }

    void kernelMatchesItsDefinition_data()
    {
        QTest::addColumn<int>("backend");
        QTest::addColumn<int>("row");
        for (int backend = m_firstTested; backend < std::ssize(m_backends); ++backend) {
            for (int row = 0; row < std::ssize(m_cases); ++row)
                QTest::addRow("%s %s", m_backends[backend]->info().id.c_str(), m_cases[row].name.c_str())
                    << backend << row;
        }
    }

    void kernelMatchesItsDefinition()
    {
        QFETCH(int, row);
        auto& backend = currentBackend();
        const auto& each = m_cases[row];
        const auto want = each.expect(each.inputs);
        const auto delegated = backend.work().delegated;
        for (const auto& [layout, layoutName] : layouts) {
            Tensors inputs;
            for (const auto& input : each.inputs)
                inputs.push_back(place(input, layout, backend));
            try {
                const auto got = each.compute(inputs).toData();
                const auto problem = difference(got, want, each.magnitude);
                QVERIFY2(problem.empty(), fmt::format("{}: {}", layoutName, problem).c_str());
                QVERIFY2(layout != Layout::Weight || each.compute(inputs).toData() == got, "a second run differs");
            } catch (const Error& error) {
                QFAIL(fmt::format("{}: {}", layoutName, error.what()).c_str());
            }
        }
        if (isCommon(want.dtype) && std::ranges::all_of(each.inputs, isCommon, &Array::dtype))
            QCOMPARE(backend.work().delegated, delegated);
    }

    void statisticsMatchTheirDefinition_data() { addBackendRows(); }
    void statisticsMatchTheirDefinition()
    {
        const auto arrays = arraysToSummarise();
        for (const auto& [layout, layoutName] : layouts) {
            Tensors tensors;
            for (const auto& array : arrays)
                tensors.push_back(place(array, layout, currentBackend()));
            const auto summaries = currentBackend().statistics(tensors);
            QCOMPARE(summaries.size(), arrays.size());
            for (std::size_t i = 0; i < arrays.size(); ++i) {
                const auto& got = summaries[i];
                const auto want = statisticsByDefinition(arrays[i]);
                const auto where = fmt::format("{}: mean {}, deviation {}",
                    caseName(layoutName, arrays[i].dtype, arrays[i].shape), got.mean, got.deviation);
                QVERIFY2(got.count == want.count && got.zeros == want.zeros, where.c_str());
                QVERIFY2(got.nans == want.nans && got.infinities == want.infinities, where.c_str());
                QVERIFY2(isClose(got.minimum, want.minimum, DType::Float64, 0), where.c_str());
                QVERIFY2(isClose(got.maximum, want.maximum, DType::Float64, 0), where.c_str());
                QVERIFY2(isClose(got.mean, want.mean, DType::Float32, want.deviation), where.c_str());
                QVERIFY2(
                    isClose(got.deviation, want.deviation, DType::Float32, std::abs(want.mean) / 100), where.c_str());
            }
        }
    }

    void histogramCountsTheFiniteValues_data() { addBackendRows(); }
    void histogramCountsTheFiniteValues()
    {
        using Counts = std::vector<std::int64_t>;
        auto& backend = currentBackend();
        const auto few = listOf(DType::Float32, {-9, 0, 0.5, 1, 2.5, 4, 9, notANumber, infinity, -infinity});
        QCOMPARE(backend.histogram(place(few, Layout::Scattered, backend), 0, 4, 4), Counts({3, 1, 1, 2}));
        QCOMPARE(backend.histogram(place(few, Layout::RowMajor, backend), 1, 1, 3), Counts({7, 0, 0}));
        QCOMPARE(backend.histogram(full({0}, 0, DType::Float32, backend), 0, 1, 2), Counts({0, 0}));
        QCOMPARE(backend.histogram(full({300, 300}, 0.75, DType::Float32, backend), 0, 1, 2), Counts({0, 90000}));
        for (const auto dtype : allTypes()) {
            const auto x = random(dtype, {3, 37, 701}, 0, 64);
            Counts want(32);
            for (const double value : x.values)
                ++want[std::min(static_cast<int>(value / 2), 31)];
            QCOMPARE(backend.histogram(place(x, Layout::ChannelsLast, backend), 0, 64, 32), want);
        }
    }

    void activationsGiveNoSubnormalNumberWhereOtherEnginesGiveZero_data() { addBackendRows(); }
    void activationsGiveNoSubnormalNumberWhereOtherEnginesGiveZero()
    {
        // PyTorch's GELU is 0 from -5.6 down, and its sigmoid from -88.73.
        const auto x = arange(200'000, DType::Float32, currentBackend()) * -1e-3;
        const auto subnormalsIn = [](const Tensor& y) {
            const auto data = y.toData();
            return std::ranges::count(
                data.values<float>(), FP_SUBNORMAL, [](float value) { return std::fpclassify(value); });
        };
        QCOMPARE(subnormalsIn(unary(UnaryOp::Gelu, x)), 0);
        QCOMPARE(subnormalsIn(sigmoid(x - 88.73)), 0);
        QCOMPARE(subnormalsIn(x * sigmoid(x)), 0);
    }

    void indexOutOfRangeIsAnError_data() { addBackendRows(); }
    void indexOutOfRangeIsAnError()
    {
        const auto x = arange(5, DType::Float32, currentBackend());
        for (const double index : {5.0, -6.0, 0x1p32}) {
            const auto indices = place(listOf(DType::Int64, {0, index}), Layout::RowMajor, currentBackend());
            QVERIFY_THROWS_EXCEPTION(Error, gather(x, indices, 0).toData());
            QVERIFY_THROWS_EXCEPTION(Error, scatter(x, indices, narrow(x, 0, 0, 2), 0).toData());
        }
        QCOMPARE(sum(x, {0}).toData().at(0), 10.0);
    }

    void extremeIntegersStayExact_data() { addBackendRows(); }
    void extremeIntegersStayExact()
    {
        using Integers = std::vector<std::int64_t>;
        constexpr auto most = std::numeric_limits<std::int64_t>::max();
        const auto a = Tensor::from(Data::of(Integers{most, -most - 1, most - 1}), currentBackend());
        const auto b = Tensor::from(Data::of(Integers{1, -1, most}), currentBackend());
        QCOMPARE((a + b).toData().toIntegers(), Integers({-most - 1, most, -3}));
        QCOMPARE((a / b).toData().toIntegers(), Integers({most, -most - 1, 0}));
        QCOMPARE(binary(BinaryOp::Remainder, a, b).toData().toIntegers(), Integers({0, 0, most - 1}));
        QCOMPARE(less(a, b).toData().toIntegers(), Integers({0, 1, 1}));
    }

    void onlyTimedIntervalsAreReported_data() { addBackendRows(); }
    void onlyTimedIntervalsAreReported()
    {
        auto& backend = currentBackend();
        const auto x = place(random(DType::Float32, {64, 64}, -1, 1), Layout::RowMajor, backend);
        for (const auto tag : {7, 8, 9}) {
            backend.beginInterval(tag, tag != 8);
            matmul(x, x);
            backend.endInterval();
        }
        const auto intervals = backend.takeIntervals();
        QCOMPARE(intervals.size(), 2U);
        QCOMPARE(intervals[0].tag, 7);
        QCOMPARE(intervals[1].tag, 9);
        QVERIFY(intervals[0].milliseconds > 0);
        QVERIFY(backend.takeIntervals().empty());
    }

    void threadsShareABackend_data() { addBackendRows(); }
    void threadsShareABackend()
    {
        const auto x = place(random(DType::Float32, {1, 16, 12, 12}, -1, 1), Layout::RowMajor, currentBackend());
        const auto w = place(random(DType::Float32, {16, 16, 3, 3}, -1, 1), Layout::Weight, currentBackend());
        const auto compute = [&] { return softmax(conv(relu(conv(x, w, {})), w, {}), 1).toData(); };
        std::vector<std::future<Data>> results;
        for (int i = 0; i < 4; ++i)
            results.push_back(std::async(std::launch::async, compute));
        for (auto& result : results)
            QVERIFY(result.get() == compute());
    }

private:
    void addBackendRows() const
    {
        QTest::addColumn<int>("backend");
        for (int backend = m_firstTested; backend < std::ssize(m_backends); ++backend)
            QTest::newRow(m_backends[backend]->info().id.c_str()) << backend;
    }

    Backend& currentBackend() const
    {
        QFETCH(int, backend);
        return *m_backends[backend];
    }

    int m_firstTested = 0;
    Cases m_cases;
    std::string m_validation;
    std::vector<std::shared_ptr<Backend>> m_backends;
};

QTEST_APPLESS_MAIN(KernelsTest)
#include "KernelsTest.moc"
