#include "core/cpu/CpuBackend.h"
#include "core/cpu/Crowding.h"
#include "core/cpu/HostBuffer.h"
#include "core/cpu/panels/Blocks.h"
#include "core/tensor/Operations.h"
#include "tests/kernels/Array.h"

#include <QTest>

#include <cmath>

using namespace tensorscope;
using namespace tensorscope::test;
using namespace std::chrono_literals;

namespace {

const Window padded{.padBefore = {1, 1}, .padAfter = {1, 1}};

Tensor noise(const Shape& shape, Backend& backend, Layout layout = Layout::RowMajor)
{
    return place(random(DType::Float32, shape, -1, 1), layout, backend);
}

} // namespace

/// What the CPU's quick paths promise beyond the definitions of KernelsTest.
class CpuTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anInputReachesOnlyTheResultsWhoseWindowsHoldIt_data()
    {
        QTest::addColumn<double>("value");
        for (const double value : {1e30, HUGE_VAL, std::nan("")})
            QTest::addRow("%g", value) << value;
    }
    void anInputReachesOnlyTheResultsWhoseWindowsHoldIt()
    {
        QFETCH(double, value);
        constexpr std::int64_t side = 8;
        const auto backend = makeCpuBackend(1);
        const auto weight = place(random(DType::Float32, {32, 32, 3, 3}, 0.5, 1), Layout::Weight, *backend);
        for (const auto spot : {0, 18, 19, 26, 27, 63}) {
            auto x = filled(DType::Float32, {1, 32, side, side}, 0);
            x.values[spot] = value;
            const auto y = conv(place(x, Layout::RowMajor, *backend), weight, {}, padded).toData();
            for (std::int64_t i = 0; i < y.size(); ++i) {
                if (std::abs(i / side % side - spot / side) > 1 || std::abs(i % side - spot % side) > 1)
                    QCOMPARE(y.at(i), 0.0);
                else if (std::isfinite(value))
                    QVERIFY(y.at(i) > 0.49 * value && y.at(i) < 1.01 * value);
                else
                    QCOMPARE(y.at(i), value);
            }
        }
    }

    void productsHaveTheSameBitsOnAnyThreadsAndInAnyBatch()
    {
        if (!cpu::panels::suits(100, 100))
            QSKIP("oneDNN computes these on this processor, and promises no such thing.");
        const auto compute = [](int threads, std::int64_t images, Layout layout) {
            const auto backend = makeCpuBackend(threads);
            auto x = narrow(noise({3, 72, 23, 21}, *backend), 0, 0, images);
            x = conv(x, noise({40, 72, 3, 3}, *backend, layout), noise({40}, *backend), padded);
            x = conv(x, noise({300, 40, 1, 1}, *backend, layout), noise({300}, *backend));
            return narrow(matmul(moveAxis(x, 1, -1), noise({300, 77}, *backend, layout)), 0, 0, 1).toData();
        };
        const auto alone = compute(1, 1, Layout::Weight);
        for (const int threads : {1, 2, 3, 7, 16}) {
            QVERIFY(compute(threads, 1, Layout::RowMajor) == alone);
            QVERIFY(compute(threads, 3, Layout::Weight) == alone);
        }
    }

    static void aFewRowsAreMultipliedByAWeightInPlace_data()
    {
        QTest::addColumn<int>("rows");
        QTest::addColumn<bool>("isTransposed");
        for (const int rows : {1, 3}) {
            QTest::addRow("%d by dense rows", rows) << rows << false;
            QTest::addRow("%d by dense columns", rows) << rows << true;
        }
    }
    static void aFewRowsAreMultipliedByAWeightInPlace()
    {
        QFETCH(int, rows);
        QFETCH(bool, isTransposed);
        constexpr std::int64_t depth = 523;
        constexpr std::int64_t columns = 1030;
        const auto x = random(DType::Float32, {rows, depth}, -1, 1);
        const auto stored =
            random(DType::Float32, isTransposed ? Shape{columns, depth} : Shape{depth, columns}, -1, 1, 2);
        std::vector<Data> results;
        for (const int threads : {1, 3}) {
            const auto backend = makeCpuBackend(threads);
            const auto weight = place(stored, Layout::Weight, *backend);
            results.push_back(
                matmul(place(x, Layout::RowMajor, *backend), isTransposed ? moveAxis(weight, 0, 1) : weight).toData());
            QVERIFY(!cpu::bufferOf(weight).packings());
        }
        QVERIFY(results[0] == results[1]);
        for (std::int64_t i = 0; i < rows * columns; ++i) {
            double sum = 0;
            for (std::int64_t k = 0; k < depth; ++k)
                sum += x[{i / columns, k}] * stored[isTransposed ? Index{i % columns, k} : Index{k, i % columns}];
            QVERIFY(std::abs(results[0].at(i) - sum) < 1e-4);
        }
    }

    void threadsSleepOnlyWhileTheyAreOftenPreempted()
    {
        cpu::Crowding crowding(2);
        auto now = cpu::Crowding::Clock::time_point() + 1h;
        std::int64_t preemptions = 50;
        const auto after = [&](std::chrono::milliseconds time, int more) {
            return crowding.check(now += time, preemptions += more);
        };
        QVERIFY(!after(0ms, 0));
        QVERIFY(!after(5ms, 1));
        QVERIFY(!after(2000ms, 20));
        QVERIFY(!after(10ms, 8));
        QVERIFY(!after(100ms, 0));
        QVERIFY(!after(10ms, 8));
        QVERIFY(after(10ms, 8));
        QVERIFY(after(400ms, 100));
        QVERIFY(!after(200ms, 50));
        QVERIFY(crowding.check(now, preemptions, true));
        QVERIFY(!after(100ms, 0));
    }
};

QTEST_APPLESS_MAIN(CpuTest)
#include "CpuTest.moc"
