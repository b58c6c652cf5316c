#include "core/cpu/CpuBackend.h"
#include "core/tensor/MetaBackend.h"
#include "core/tensor/Operations.h"
#include "tests/support/Checks.h"

#include <limits>
#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

using Values = std::vector<double>;

class TensorTest : public QObject {
    Q_OBJECT

    Tensor counting(const Shape& shape, DType dtype = DType::Float32) const
    {
        return reshape(arange(elementCount(shape), dtype, *m_cpu), shape);
    }
    Tensor hollow(const Shape& shape) const { return placeholder({DType::Float32, shape}, *m_meta); }
    static Values valuesOf(const Tensor& x) { return x.toData().toDoubles(); }

    double flopsOf(const std::function<void()>& job) const
    {
        const auto before = m_meta->work().flops;
        job();
        return m_meta->work().flops - before;
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(1);
    std::shared_ptr<Backend> m_meta;

private Q_SLOTS:
    void init() { m_meta = makeMetaBackend(m_cpu); }

    void viewsShareTheirBuffer()
    {
        const auto x = counting({2, 3});
        const std::pair<Tensor, Values> views[]{{reshape(x, {3, -1}), {0, 1, 2, 3, 4, 5}},
            {transpose(x), {0, 3, 1, 4, 2, 5}}, {flip(x, 1), {2, 1, 0, 5, 4, 3}}, {narrow(x, 1, 0, 2, 2), {0, 2, 3, 5}},
            {narrow(flip(x, 0), 1, 2, 2, -1), {5, 4, 2, 1}}, {unsqueeze(transpose(x), {1}), {0, 3, 1, 4, 2, 5}},
            {broadcastTo(narrow(x, 1, 1, 1), {2, 2}), {1, 1, 4, 4}}};
        for (const auto& [view, values] : views) {
            QCOMPARE(view.buffer(), x.buffer());
            QCOMPARE(valuesOf(view), values);
        }
        QCOMPARE(moveAxis(counting({2, 3, 4}), 0, -1).shape(), (Shape{3, 4, 2}));
    }

    void reshapeKeepsTheOrderOfAnyView()
    {
        std::mt19937 random(1);
        int copies = 0;
        constexpr int rounds = 400;
        for (int round = 0; round < rounds; ++round) {
            auto x = counting({2, 3, 1, 4});
            const auto axis = [&] { return static_cast<std::int64_t>(random() % 4); };
            const auto first = axis();
            x = transpose(x, first, axis());
            x = random() % 3 == 0 ? flip(x, axis()) : x;
            const Shape shapes[]{{24}, {6, 4}, {2, 12}, {2, 3, 2, 2}, {4, 1, 6}, {3, 8}, {2, 2, 3, 2}};
            const auto reshaped = reshape(x, shapes[random() % std::size(shapes)]);
            QCOMPARE(valuesOf(reshaped), valuesOf(x));
            copies += reshaped.buffer() != x.buffer() ? 1 : 0;
        }
        QVERIFY(copies > 0 && copies < rounds);
    }

    void broadcastsAsNumPy()
    {
        QCOMPARE(broadcastShapes({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
        QCOMPARE(broadcastShapes({1, 3}, {0, 1}), (Shape{0, 3}));
        QCOMPARE(valuesOf(counting({2, 1}) * 10 + counting({3})), (Values{0, 1, 2, 10, 11, 12}));
        QCOMPARE(valuesOf(where(counting({2, 1}), counting({2}), -1)), (Values{-1, -1, 0, 1}));
        QCOMPARE(matmul(counting({5, 1, 2, 3}), counting({4, 3, 6})).shape(), (Shape{5, 4, 2, 6}));
    }

    void promotesAsPyTorch()
    {
        using enum DType;
        const std::array<DType, 3> table[]{{Bool, UInt8, UInt8}, {UInt8, Int8, Int16}, {UInt8, Int32, Int32},
            {Int32, Int64, Int64}, {Int64, Float16, Float16}, {Float16, BFloat16, Float32},
            {BFloat16, Float32, Float32}, {Float32, Float64, Float64}};
        for (const auto& [a, b, both] : table) {
            QCOMPARE(promote(b, a), both);
            QCOMPARE((counting({2}, a) + counting({2}, b)).dtype(), both);
        }
        QCOMPARE((counting({2}, UInt8) + 1).dtype(), UInt8);
        QCOMPARE((counting({2}, Float16) * 0.5).dtype(), Float16);
        VERIFY_NO(difference((counting({2}, Int64) * 0.5).toData(), floats({0, 0.5}, {2})));
        QCOMPARE(sqrt(counting({2}, Int32)).dtype(), Float32);
        QCOMPARE(less(counting({2}), 1).dtype(), Bool);
        QCOMPARE(sum(counting({2}, Bool), {0}).dtype(), Int64);
    }

    void roundsToTheHalvesAsIeee754()
    {
        constexpr auto infinity = std::numeric_limits<double>::infinity();
        const Values given{65504, 65519, 65520, 1 + 0x1p-11, 1 + 0x3p-11, 0x1p-24, 0x1p-25, -0x3p-25};
        QCOMPARE(Data::of(given).converted(DType::Float16).toDoubles(),
            (Values{65504, 65504, infinity, 1, 1 + 0x1p-9, 0x1p-24, 0, -0x1p-23}));
        QCOMPARE(
            Data::of(Values{1 + 0x1p-8, 1 + 0x3p-8}).converted(DType::BFloat16).toDoubles(), (Values{1, 1 + 0x1p-6}));
    }

    void emptyTensorsGoThrough()
    {
        const auto empty = counting({2, 0});
        QCOMPARE(exp(empty).toData().shape(), (Shape{2, 0}));
        QCOMPARE(valuesOf(sum(empty, {1})), (Values{0, 0}));
        QCOMPARE(valuesOf(matmul(empty, transpose(empty))), (Values{0, 0, 0, 0}));
        QCOMPARE(valuesOf(concat({empty, counting({2, 1})}, 1)), (Values{0, 1}));
        QVERIFY(std::isnan(valuesOf(mean(empty, {0, 1}))[0]));
    }

    void errorsNameTheShapes()
    {
        const auto x = counting({2, 3});
        VERIFY_REFUSED(x + counting({4}), "2×3", "4");
        VERIFY_REFUSED(matmul(x, x), "cannot multiply 2×3 by 2×3");
        VERIFY_REFUSED(reshape(x, {4, -1}), "2×3", "4×-1");
        VERIFY_REFUSED(reshape(x, {-1, -1}), "cannot reshape");
        VERIFY_REFUSED(permute(x, {0, 0}), "[0, 0]", "2×3");
        VERIFY_REFUSED(narrow(x, 1, 2, 2), "axis 1 of 2×3");
        VERIFY_REFUSED(squeeze(x, {0}), "axis 0 of 2×3");
        VERIFY_REFUSED(sum(x, {2}), "no axis 2");
        VERIFY_REFUSED(concat({x, transpose(x)}, 0), "2×3", "3×2");
        VERIFY_REFUSED(take(x, counting({4}, DType::Int64), 1), "index 3");
        VERIFY_REFUSED(take(x, x, 1), "integers");
        VERIFY_REFUSED(conv(counting({1, 3, 4, 4}), counting({2, 2, 1, 1}), {}), "1×3×4×4", "2×2×1×1", "channels");
        VERIFY_REFUSED(pool(PoolOp::Maximum, counting({1, 1, 2}), {.size = {3}}), "does not fit", "1×1×2");
        VERIFY_REFUSED(x + arange(3, DType::Float32, *makeCpuBackend(1)), "cannot combine");
        VERIFY_REFUSED(x.toData().values<double>(), "float32", "float64");
    }

    void sizesHaveLimits()
    {
        VERIFY_REFUSED(elementCount(Shape(17, 1)), "at most 16 axes");
        VERIFY_REFUSED(elementCount(Shape{1 << 30, 1 << 30, 1 << 30}), "2^48");
        VERIFY_REFUSED(elementCount(Shape{2, -3}), "negative");
        VERIFY_REFUSED(contiguous(full({1 << 24, 1 << 23}, 1, DType::Float32, *m_cpu)), "memory");
    }

    void metaBackendGivesShapesButNoValues()
    {
        const auto huge = hollow({1 << 20, 1 << 20});
        QCOMPARE(softmax(matmul(huge, huge), -1).shape(), huge.shape());
        QCOMPARE(&(huge + counting({1})).backend(), m_meta.get());
        QVERIFY_THROWS_EXCEPTION(ValuesUnknown, hollow({2}).toData());
        QCOMPARE(valuesOf(Tensor::constant(floats({4, 5}, {2}), *m_meta)), (Values{4, 5}));
    }

    void countsFlopsByDefinition()
    {
        QCOMPARE(flopsOf([&] { matmul(hollow({7, 2, 3}), hollow({3, 5})); }), 2.0 * 7 * 2 * 3 * 5);
        // ResNet's first convolution has 118,013,952 multiply-adds.
        const Window stem{.strides = {2, 2}, .padBefore = {3, 3}, .padAfter = {3, 3}};
        QCOMPARE(flopsOf([&] { conv(hollow({1, 3, 224, 224}), hollow({64, 3, 7, 7}), {}, stem); }), 2.0 * 118'013'952);
        QCOMPARE(flopsOf([&] { conv(hollow({1, 4, 5}), hollow({4, 1, 3}), hollow({4}), {}, 4); }), 12 * (2 * 3 + 1.0));
        QCOMPARE(flopsOf([&] { convTranspose(hollow({1, 2, 5}), hollow({2, 4, 3}), {}); }), 2.0 * 10 * 12);
        QCOMPARE(flopsOf([&] { relu(hollow({3, 1}) + hollow({4})); }), 24.0);
        QCOMPARE(flopsOf([&] { contiguous(transpose(hollow({3, 4}))); }), 0.0);
    }

    void countsTheBytesThatLive()
    {
        const auto cpu = makeCpuBackend(1);
        {
            const auto x = arange(1000, DType::Float32, *cpu);
            const auto view = flip(x, 0);
            const auto y = exp(x);
            QCOMPARE(cpu->liveBytes(), 8000U);
        }
        QCOMPARE(cpu->liveBytes(), 0U);
        QCOMPARE(cpu->peakBytes(), 8000U);
    }

    void mergedStatisticsAreThoseOfTheWhole()
    {
        const auto x = counting({8});
        const auto parts =
            m_cpu->statistics(std::array{narrow(x, 0, 0, 3), narrow(x, 0, 3, 5), log(-narrow(x, 0, 0, 2))});
        const auto whole = merge(merge(parts[2], parts[0]), parts[1]);
        QCOMPARE((Shape{whole.count, whole.zeros, whole.nans, whole.infinities}), (Shape{10, 1, 1, 1}));
        QCOMPARE((Values{whole.minimum, whole.maximum}), (Values{0, 7}));
        QCOMPARE(whole.mean, 3.5);
        QVERIFY(std::abs(whole.deviation - std::sqrt(63.0 / 12)) < 1e-6);
    }
};

QTEST_APPLESS_MAIN(TensorTest)
#include "TensorTest.moc"
