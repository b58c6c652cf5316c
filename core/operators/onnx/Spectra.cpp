#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Fourier.h"
#include <cmath>
#include <numbers>

namespace tensorscope::onnx {
namespace {

constexpr std::int64_t longestTransform = std::int64_t{1} << 26;

std::int64_t signalLength(std::string_view what, std::int64_t length, std::int64_t least = 1)
{
    if (length < least || length > longestTransform)
        fail("the {} must be from {} to {}, not {}", what, least, longestTransform, length);
    return length;
}

/// The last axis holds a real part, and perhaps an imaginary one.
Complex complexParts(const Tensor& x)
{
    if (x.rank() < 2 || (x.size(-1) != 1 && x.size(-1) != 2) || !isFloating(x.dtype()))
        fail("a signal must be floating, with a last axis of 1 or 2, but is {} {}", nameOf(x.dtype()),
            shapeText(x.shape()));
    const auto part = [&](std::int64_t which) { return widened(squeeze(narrow(x, -1, which, 1), {-1})); };
    const auto real = part(0);
    return {real, x.size(-1) == 2 ? part(1) : fullLike(real, 0)};
}

Tensor joinedParts(const Complex& z)
{
    return concat({unsqueeze(z.real, {-1}), unsqueeze(z.imaginary, {-1})}, -1);
}

/// Cut, or filled with zeros, along the last axis.
Complex withLength(const Complex& z, std::int64_t length)
{
    Shape after(z.real.rank());
    after.back() = length - z.real.size(-1);
    return z.each([&](const Tensor& x) { return pad(x, Shape(x.rank()), after); });
}

/// A real signal's whole spectrum, from its first half.
Complex mirroredSpectrum(const Complex& bins, std::int64_t length)
{
    const auto half = withLength(bins, length / 2 + 1);
    const auto rest = half.each([&](const Tensor& x) { return narrow(x, -1, (length - 1) / 2, (length - 1) / 2, -1); });
    return {concat({half.real, rest.real}, -1), concat({half.imaginary, -rest.imaginary}, -1)};
}

Tensor discreteFourier(const Call& call)
{
    const auto& x = call.input(0);
    const auto parts = complexParts(x);
    const auto stated = call.hasInput(2) ? integerInput(call, 2) : call.attribute("axis", call.version() < 20 ? 1 : -2);
    const auto axis = static_cast<std::int64_t>(resolveAxis(stated, x.rank()));
    if (axis + 1 == std::ssize(x.shape()))
        fail("axis {} holds the real and imaginary parts, and cannot be transformed", stated);
    const bool inverse = call.attribute("inverse", false);
    const bool oneSided = call.attribute("onesided", false);
    const auto usual = inverse && oneSided ? 2 * (x.size(axis) - 1) : x.size(axis);
    const auto length = signalLength("transform's length", call.hasInput(1) ? integerInput(call, 1) : usual);

    const auto z = parts.each([&](const Tensor& part) { return moveAxis(part, axis, -1); });
    Tensor result;
    if (inverse && oneSided)
        result = unsqueeze(inverseFourier(mirroredSpectrum(z, length)).real, {-1});
    else if (inverse)
        result = joinedParts(inverseFourier(withLength(z, length)));
    else
        result = joinedParts(withLength(fourier(withLength(z, length)), oneSided ? length / 2 + 1 : length));
    return cast(moveAxis(result, -2, axis), x.dtype());
}

Tensor shortTimeFourier(const Call& call)
{
    // PyTorch exports a real signal without its last axis.
    const auto x = call.input(0).rank() == 2 ? unsqueeze(call.input(0), {2}) : call.input(0);
    if (x.rank() != 3)
        fail("expected a batch of signals, but got {}", shapeText(x.shape()));
    const auto step = signalLength("frame's step", integerInput(call, 1));
    const auto usual = call.hasInput(2) ? call.input(2).size() : x.size(1);
    const auto length = signalLength("frame's length", call.hasInput(3) ? integerInput(call, 3) : usual);
    if (length > x.size(1))
        fail("a frame of {} does not fit in a signal of {}", length, x.size(1));
    expectShape(call, 2, {length});
    const auto starts =
        arange((x.size(1) - length) / step + 1, DType::Int64, call.backend()) * static_cast<double>(step);
    auto frames = take(widened(x), unsqueeze(starts, {1}) + arange(length, DType::Int64, call.backend()), 1);
    if (call.hasInput(2))
        frames = frames * unsqueeze(call.input(2), {1});
    const auto bins = call.attribute("onesided", true) ? length / 2 + 1 : length;
    return cast(joinedParts(withLength(fourier(complexParts(frames)), bins)), x.dtype());
}

Numbers blankTable(const Call& call, std::int64_t size)
{
    expectRoomForTable(call.backend(), {size});
    return Numbers(size);
}

Tensor tableInOutputType(const Call& call, const Data& table)
{
    return Tensor::from(table.converted(typeAttribute(call, "output_datatype", DType::Float32)), call.backend().host());
}

/// a - b cos(t) + c cos(2t) over one turn.
Tensor cosineWindow(const Call& call, double a, double b, double c = 0)
{
    auto values = blankTable(call, signalLength("window's size", integerInput(call, 0), 0));
    const auto period = static_cast<double>(std::ssize(values) - (call.attribute("periodic", true) ? 0 : 1));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto angle = 2 * std::numbers::pi * static_cast<double>(i) / period;
        values[i] = a - b * std::cos(angle) + c * std::cos(2 * angle);
    }
    return tableInOutputType(call, Data::of(values));
}

Tensor hammingWindow(const Call& call)
{
    return call.version() < 29 ? cosineWindow(call, 25.0 / 46, 21.0 / 46)
                               : cosineWindow(call, call.attribute("alpha", 0.54), call.attribute("beta", 0.46));
}

Tensor melWeightMatrix(const Call& call)
{
    const auto bands = signalLength("number of bands", integerInput(call, 0), 0);
    const auto length = signalLength("transform's length", integerInput(call, 1));
    const auto rate = signalLength("sample rate", integerInput(call, 2));
    const auto bins = length / 2 + 1;
    signalLength("number of weights", bins * bands, 0);
    // The mel scale, but for a factor that cancels.
    const auto low = std::log1p(numberInput(call, 3) / 700);
    const auto high = std::log1p(numberInput(call, 4) / 700);
    const auto corner = [&](std::int64_t index) {
        const auto hertz =
            700 * std::expm1(low + (high - low) * static_cast<double>(index) / static_cast<double>(bands + 2));
        const auto bin = std::floor(static_cast<double>(length + 1) * hertz / static_cast<double>(rate));
        if (!(low <= high && bin >= 0 && bin < static_cast<double>(bins)))
            fail("the edges must rise from 0 to at most half the sample rate of {}", rate);
        return static_cast<std::int64_t>(bin);
    };
    auto weights = blankTable(call, bins * bands);
    for (std::int64_t band = 0; band < bands; ++band) {
        const auto [left, peak, right] = std::array{corner(band), corner(band + 1), corner(band + 2)};
        for (auto bin = left; bin <= right; ++bin) {
            const auto foot = bin < peak ? left : right;
            weights[bin * bands + band] = bin == peak
                ? 1
                : static_cast<double>(std::abs(bin - foot)) / static_cast<double>(std::abs(peak - foot));
        }
    }
    return tableInOutputType(call, Data::of(weights, {bins, bands}));
}

} // namespace

void addSpectra(Table& table)
{
    table.add("BlackmanWindow", [](const Call& call) { return cosineWindow(call, 0.42, 0.5, 0.08); },
        {.hostInputs = {0}, .mapsFloats = false, .onHost = true});
    table.add("DFT", discreteFourier, {.hostInputs = {1, 2}});
    table.add("HammingWindow", hammingWindow, {.hostInputs = {0}, .mapsFloats = false, .onHost = true});
    table.add("HannWindow", [](const Call& call) { return cosineWindow(call, 0.5, 0.5); },
        {.hostInputs = {0}, .mapsFloats = false, .onHost = true});
    table.add("MelWeightMatrix", melWeightMatrix, {.hostInputs = {0, 1, 2, 3, 4}, .mapsFloats = false, .onHost = true});
    table.add("STFT", shortTimeFourier, {.hostInputs = {1, 3}});
}

} // namespace tensorscope::onnx
