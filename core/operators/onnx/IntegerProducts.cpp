#include "core/operators/onnx/IntegerProducts.h"

#include "core/operators/onnx/Quantised.h"
#include "core/tensor/Operations.h"

namespace tensorscope::onnx {
namespace {

/// float32 holds every sum of so many products of numbers up to 255: 256 × 255² < 2²⁴. A run of a 3×3
/// convolution then has too few channels for Winograd's method, whose terms are larger.
constexpr std::int64_t exactTerms = 256;

/// The CPU multiplies float32 many times faster than integers, so it takes bytes as floats, in runs that stay exact.
bool goesAsFloats(const Tensor& integers, const Tensor& zeroPoint)
{
    return integers.backend().info().kind == DeviceKind::Cpu && integers.size() > 0 && sizeOf(integers.dtype()) == 1
        && (!zeroPoint || zeroPoint.dtype() == integers.dtype());
}

/// Adds up `part(start, size)` over the runs of a depth.
template <typename Part>
Tensor sumOfRuns(std::int64_t depth, std::int64_t run, const Part& part)
{
    auto total = cast(part(0, std::min(run, depth)), DType::Int32);
    for (auto start = run; start < depth; start += run)
        total = total + cast(part(start, std::min(run, depth - start)), DType::Int32);
    return total;
}

} // namespace

Tensor integerProduct(const Tensor& a, const Tensor& aZeroPoint, const Tensor& b, const Tensor& bZeroPoint)
{
    if (auto sums = byteMatmul(a, perRow(a, aZeroPoint), b, perColumn(b, bZeroPoint)))
        return sums;
    const bool inRuns = goesAsFloats(a, aZeroPoint) && goesAsFloats(b, bZeroPoint) && a.rank() > 0 && b.rank() > 1
        && a.size(-1) == b.size(-2);
    const auto dtype = inRuns ? DType::Float32 : DType::Int32;
    const auto left = centred(a, perRow(a, aZeroPoint), dtype);
    const auto right = centred(b, perColumn(b, bZeroPoint), dtype);
    if (!inRuns)
        return matmul(left, right);
    return sumOfRuns(a.size(-1), exactTerms, [&](std::int64_t start, std::int64_t size) {
        return unroundedMatmul(narrow(left, -1, start, size), narrow(right, -2, start, size));
    });
}

Tensor integerConvolution(const Tensor& x, const Tensor& xZeroPoint, const Tensor& weight,
    const Tensor& weightZeroPoint, const Window& window, std::int64_t groups)
{
    if (auto sums = byteConv(x, xZeroPoint, weight, spreadOver(weight, weightZeroPoint, 0), window, groups))
        return sums;
    const auto channels = exactTerms / elementCount(window.size);
    const bool asFloats = goesAsFloats(x, xZeroPoint) && goesAsFloats(weight, weightZeroPoint);
    const bool inOneRun = asFloats && weight.size(1) <= channels;
    const bool inRuns = asFloats && !inOneRun && channels > 0 && groups == 1 && x.size(1) == weight.size(1);
    const auto dtype = inOneRun || inRuns ? DType::Float32 : DType::Int32;
    const auto input = centred(x, xZeroPoint, dtype);
    const auto filters = centred(weight, spreadOver(weight, weightZeroPoint, 0), dtype);
    if (!inRuns)
        return cast(unroundedConv(input, filters, window, groups), DType::Int32);
    return sumOfRuns(x.size(1), channels, [&](std::int64_t start, std::int64_t size) {
        return unroundedConv(narrow(input, 1, start, size), narrow(filters, 1, start, size), window);
    });
}

} // namespace tensorscope::onnx
