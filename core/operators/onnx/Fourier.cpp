#include "core/operators/onnx/Fourier.h"

#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace tensorscope::onnx {
namespace {

/// Up to this length, one product with the whole matrix beats splitting.
constexpr std::int64_t longestDirectTransform = 64;

/// exp(-2πi × turns(position) / period) at each position of a shape, in the type and on the backend of `like`.
template <typename Turns>
Complex rootsOfUnity(const Shape& shape, std::int64_t period, const Tensor& like, const Turns& turns)
{
    // Quarter turns must be exact, so that a real signal's first and middle bins are real.
    const auto snapped = [](double value) { return std::abs(value) < 1e-15 ? 0 : value; };
    expectRoomForTable(like.backend(), shape);
    std::vector<double> real(elementCount(shape));
    std::vector<double> imaginary(real.size());
    for (std::int64_t i = 0; i < std::ssize(real); ++i) {
        const auto angle = -2 * std::numbers::pi * static_cast<double>(turns(i) % period) / static_cast<double>(period);
        real[i] = snapped(std::cos(angle));
        imaginary[i] = snapped(std::sin(angle));
    }
    return {Tensor::from(Data::of(real, shape).converted(like.dtype()), like.backend()),
        Tensor::from(Data::of(imaginary, shape).converted(like.dtype()), like.backend())};
}

Complex twiddles(std::int64_t rows, std::int64_t columns, std::int64_t period, const Tensor& like)
{
    return rootsOfUnity({rows, columns}, period, like, [&](std::int64_t i) { return (i / columns) * (i % columns); });
}

Complex complexProduct(const Complex& a, const Complex& b)
{
    return {a.real * b.real - a.imaginary * b.imaginary, multiplyAdd(a.real, b.imaginary, a.imaginary * b.real)};
}

Complex directTransform(const Complex& z)
{
    const auto n = z.real.size(-1);
    const auto [real, imaginary] = twiddles(n, n, n, z.real);
    return {unroundedMatmul(z.real, real) - unroundedMatmul(z.imaginary, imaginary),
        unroundedMatmul(z.real, imaginary) + unroundedMatmul(z.imaginary, real)};
}

/// Cooley and Tukey's: the signal as a table, transformed down its columns and then along its rows.
Complex splitTransform(const Complex& z, std::int64_t rows)
{
    const auto n = z.real.size(-1);
    const auto turned = [](const Tensor& x) { return transpose(x); };
    const auto table = z.each([&](const Tensor& x) { return reshape(x, {x.size() / n, rows, n / rows}); });
    const auto columns = complexProduct(fourier(table.each(turned)), twiddles(n / rows, rows, n, z.real));
    return fourier(columns.each(turned)).each([&](const Tensor& x) { return reshape(transpose(x), z.real.shape()); });
}

/// Bluestein's, for a prime length: a convolution with a chirp, done by transforms of a power of two.
Complex chirpTransform(const Complex& z)
{
    const auto n = z.real.size(-1);
    const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * n - 1)));
    const auto chirp = rootsOfUnity({n}, 2 * n, z.real, [](std::int64_t i) { return i * i; });
    const auto filter = Complex{chirp.real, -chirp.imaginary}.each([&](const Tensor& x) {
        return concat({pad(x, {0}, {padded - 2 * n + 1}), flip(narrow(x, 0, 1, n - 1), 0)}, 0);
    });
    const auto signal = complexProduct(z, chirp).each(
        [&](const Tensor& x) { return pad(reshape(x, {x.size() / n, n}), {0, 0}, {0, padded - n}); });
    const auto filtered = inverseFourier(complexProduct(fourier(signal), fourier(filter)));
    return complexProduct(
        filtered.each([&](const Tensor& x) { return reshape(narrow(x, 1, 0, n), z.real.shape()); }), chirp);
}

} // namespace

Complex fourier(const Complex& signal)
{
    const auto n = signal.real.size(-1);
    if (n <= longestDirectTransform)
        return directTransform(signal);
    for (auto rows = static_cast<std::int64_t>(std::sqrt(n)); rows > 1; --rows) {
        if (n % rows == 0)
            return splitTransform(signal, rows);
    }
    return chirpTransform(signal);
}

Complex inverseFourier(const Complex& spectrum)
{
    // Swapping the parts conjugates, but for a factor that swapping them back removes.
    const auto [imaginary, real] = fourier({spectrum.imaginary, spectrum.real});
    return Complex{real, imaginary}.each([](const Tensor& x) { return x / static_cast<double>(x.size(-1)); });
}

} // namespace tensorscope::onnx
