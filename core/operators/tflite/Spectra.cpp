#include "core/operators/onnx/Fourier.h"
#include "core/operators/tflite/Families.h"

// A complex tensor has one more axis, for the real and the imaginary part.
namespace tensorscope::tflite {
namespace {

Tensor partOf(const Call& call, std::int64_t part)
{
    if (call.input(0).size(-1) != 2)
        fail("its input of {} is not complex", shapeText(call.input(0).shape()));
    return squeeze(narrow(call.input(0), -1, part, 1), {-1});
}

Tensor realFourier(const Call& call)
{
    const auto& x = call.input(0);
    const auto lengths = call.integers(1);
    if (lengths.size() != 2 || elementCount(lengths) == 0)
        fail("its lengths must be a height and a width, not {}", shapeText(lengths));
    Shape after(x.rank());
    after[resolveAxis(-2, x.rank())] = lengths[0] - x.size(-2);
    after.back() = lengths[1] - x.size(-1);
    const auto signal = pad(x, Shape(x.rank()), after);
    const auto rows = onnx::fourier({signal, fullLike(signal, 0)}).each([&](const Tensor& part) {
        return transpose(narrow(part, -1, 0, lengths[1] / 2 + 1));
    });
    const auto both = onnx::fourier(rows).each([](const Tensor& part) { return unsqueeze(transpose(part), {-1}); });
    return concat({both.real, both.imaginary}, -1);
}

Tensor modulus(const Call& call)
{
    const auto [real, imaginary] = std::pair(partOf(call, 0), partOf(call, 1));
    const auto square = real * real + imaginary * imaginary;
    // At 0 the root has no slope, and TensorFlow takes 0 for it.
    const auto isZero = equal(square, 0);
    return where(isZero, 0, sqrt(where(isZero, 1, square)));
}

} // namespace

void addSpectra(Table& table)
{
    table.add("COMPLEX_ABS", modulus);
    table.add("IMAG", [](const Call& call) { return partOf(call, 1); });
    table.add("REAL", [](const Call& call) { return partOf(call, 0); });
    table.add("RFFT2D", realFourier, {.hostInputs = {1}});
}

} // namespace tensorscope::tflite
