#include "core/tensor/Requantising.h"

#include "core/cpu/CpuBackend.h"
#include "tests/kernels/Array.h"

#include <QTest>

#include <cmath>
#include <random>

using namespace tensorscope;
using namespace tensorscope::test;

namespace {

struct Convolution {
    Array x, weight, bias;
    double xZeroPoint = 0;
    double weightZeroPoint = 0;
    Window window;
    std::int64_t groups = 1;
    Requantisation how;
};

/// Sizes on both sides of every vector's and tile's edge, and bytes over their whole range.
Convolution drawnConvolution(unsigned seed)
{
    std::mt19937 generator(seed);
    const auto upTo = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(generator() % most); };
    const auto byteType = [&] { return upTo(2) == 1 ? DType::Int8 : DType::UInt8; };
    const auto leastOf = [](DType dtype) { return dtype == DType::Int8 ? -128.0 : 0.0; };
    const auto byteOf = [&](DType dtype) { return leastOf(dtype) + static_cast<double>(upTo(256) - 1); };
    const auto bytes = [&](const Shape& shape) {
        const auto dtype = byteType();
        return tabulate(dtype, shape, [&](const Index&) { return byteOf(dtype); });
    };

    Convolution drawn;
    const auto channels = upTo(upTo(2) == 1 ? 4 : 70);
    drawn.groups = upTo(3) == 1 ? channels : 1;
    const auto filters = drawn.groups > 1 ? channels : upTo(90);
    auto& window = drawn.window;
    window = {upTo(3) == 1 ? Shape{3, 3} : Shape{upTo(4), upTo(4)}, {upTo(2), upTo(2)}, {upTo(2), upTo(2)},
        {upTo(3) - 1, upTo(3) - 1}, {upTo(3) - 1, upTo(3) - 1}};
    drawn.x = bytes({upTo(2), channels, window.span(0) + upTo(7) - 1, window.span(1) + upTo(16) - 1});
    drawn.weight = bytes({filters, channels / drawn.groups, window.size[0], window.size[1]});
    drawn.bias = random(DType::Int32, {filters}, -9999, 9999, seed);
    drawn.xZeroPoint = byteOf(drawn.x.dtype);
    drawn.weightZeroPoint = upTo(2) == 1 ? byteOf(drawn.weight.dtype) : leastOf(drawn.weight.dtype) + 128;
    if (upTo(4) > 1) {
        const auto dtype = byteType();
        drawn.how = {dtype, byteOf(dtype), leastOf(dtype) + 3, leastOf(dtype) + 250, {}, {}};
        for (std::int64_t filter = 0; filter < filters; ++filter) {
            drawn.how.fractions.push_back(static_cast<std::int32_t>((1 << 30) - 1 + upTo(1 << 30)));
            drawn.how.exponents.push_back(static_cast<std::int32_t>(2 - upTo(16)));
        }
    }
    return drawn;
}

/// One result, by the words of Requantising.h.
double definedResult(const Convolution& given, const Index& at)
{
    const auto& [x, weight, bias, xZeroPoint, weightZeroPoint, window, groups, how] = given;
    const auto filter = at[1];
    auto sum = bias[{filter}];
    forEachIndex({weight.shape[1], window.size[0], window.size[1]}, [&](const Index& tap) {
        const auto row = at[2] * window.strides[0] + tap[1] * window.dilations[0] - window.padBefore[0];
        const auto column = at[3] * window.strides[1] + tap[2] * window.dilations[1] - window.padBefore[1];
        if (row >= 0 && row < x.shape[2] && column >= 0 && column < x.shape[3]) {
            sum += (x[{at[0], groups > 1 ? filter : tap[0], row, column}] - xZeroPoint)
                * (weight[{filter, tap[0], tap[1], tap[2]}] - weightZeroPoint);
        }
    });
    if (how.dtype == DType::Int32)
        return sum;
    const auto exponent = how.exponents[filter];
    const auto doubled = static_cast<std::int64_t>(std::ldexp(sum, std::max(exponent, 0)));
    const auto scaled = (doubled * how.fractions[filter] + (1 << 30)) >> 31;
    const auto halved = std::round(std::ldexp(static_cast<double>(scaled), std::min(exponent, 0)));
    return std::clamp(halved + how.zeroPoint, how.least, how.most);
}

} // namespace

class RequantisingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    static void aConvolutionOfBytesIsExact()
    {
#ifdef __x86_64__
        if (!__builtin_cpu_supports("avx2"))
#endif
            QSKIP("this processor has no fused 8-bit kernels");
        const auto backend = makeCpuBackend(2);
        for (unsigned seed = 0; seed < 120; ++seed) {
            const auto given = drawnConvolution(seed);
            const auto y = requantisedConv({place(given.x, Layout::RowMajor, *backend), given.xZeroPoint},
                {place(given.weight, Layout::Weight, *backend), given.weightZeroPoint},
                place(given.bias, Layout::RowMajor, *backend), given.window, given.groups, given.how)
                               .toData();
            const auto expected =
                tabulate(given.how.dtype, y.shape(), [&](const Index& at) { return definedResult(given, at); });
            QVERIFY(y.size() > 0);
            for (std::int64_t i = 0; i < y.size(); ++i)
                QVERIFY2(y.at(i) == expected.values[i], fmt::format("seed {}, result {}", seed, i).c_str());
        }
    }
};

QTEST_APPLESS_MAIN(RequantisingTest)
#include "RequantisingTest.moc"
