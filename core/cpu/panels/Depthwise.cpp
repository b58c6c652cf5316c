#include "core/cpu/panels/Depthwise.h"

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/panels/Vectors.h"

#include <algorithm>
#include <array>
#include <vector>

namespace tensorscope::cpu::panels {
namespace {

constexpr int positionsAtOnce = 7;

/// One row of results. Its taps are those of the window's rows that lie inside the input.
struct Row {
    const float* x; ///< the first of those rows
    const float* taps;
    const float* bias;
    float* y;
    std::int64_t height;
    std::int64_t channels;
    std::int64_t inputWidth;
    std::int64_t resultWidth;
    std::int64_t padBefore;
};

/// Neighbouring results share their inputs, so each is loaded once, and meets its taps in registers.
template <typename Set, int Width, int Stride, int Count>
void convolvePositions(const Row& row, std::int64_t first)
{
    constexpr int reach = (Count - 1) * Stride + Width;
    const auto channels = row.channels;
    const auto pitch = row.inputWidth * channels;
    const auto start = first * Stride - row.padBefore;
    const auto [inside, beyond] = std::pair(-start, row.inputWidth - start);
    // The last vector may overlap the one before.
    for (std::int64_t next = 0; next < channels; next += Set::lanes) {
        const auto channel = std::min(next, channels - Set::lanes);
        typename Set::Vector sums[Count];
#pragma GCC unroll 8
        for (int i = 0; i < Count; ++i)
            sums[i] = *Set::at(row.bias + channel);
        for (std::int64_t line = 0; line < row.height; ++line) {
            const auto origin = line * pitch + start * channels + channel;
            typename Set::Vector taps[Width];
#pragma GCC unroll 8
            for (int tap = 0; tap < Width; ++tap)
                taps[tap] = *Set::at(row.taps + (line * Width + tap) * channels + channel);
#pragma GCC unroll 32
            for (int place = 0; place < reach; ++place) {
                if (place < inside || place >= beyond)
                    continue;
                const typename Set::Vector x = *Set::at(row.x + (origin + place * channels));
#pragma GCC unroll 8
                for (int i = 0; i < Count; ++i) {
                    if (const int tap = place - i * Stride; tap >= 0 && tap < Width)
                        sums[i] += x * taps[tap];
                }
            }
        }
#pragma GCC unroll 8
        for (int i = 0; i < Count; ++i)
            *Set::at(row.y + (first + i) * channels + channel) = sums[i];
    }
}

template <int Width, int Stride>
void convolveRow(const Row& row)
{
    withVectors([&]<typename Set>(Set) {
        const auto own = row;
        // So may the last positions.
        for (std::int64_t first = 0; first < own.resultWidth; first += positionsAtOnce)
            convolvePositions<Set, Width, Stride, positionsAtOnce>(
                own, std::min(first, own.resultWidth - positionsAtOnce));
    });
}

using RowLoop = void (*)(const Row&);

/// Null for any but the common windows.
RowLoop loopFor(const Convolution& convolution)
{
    const auto& [window, groups, x, weight, y] = convolution;
    if (!areAvailable() || x.dtype() != DType::Float32 || x.rank() != 4 || groups != x.size(1) || groups != y.size(1)
        || groups < Avx512::lanes || y.size(3) < positionsAtOnce || window.dilations != Shape{1, 1})
        return nullptr;
    const auto is = [&, &own = window](
                        int width, int stride) { return own.size[1] == width && own.strides[1] == stride; };
    return is(3, 1) ? convolveRow<3, 1>
        : is(3, 2)  ? convolveRow<3, 2>
        : is(5, 1)  ? convolveRow<5, 1>
        : is(5, 2)  ? convolveRow<5, 2>
        : is(7, 1)  ? convolveRow<7, 1>
                    : nullptr;
}

} // namespace

bool convolveDepthwise(
    const Convolution& convolution, const Tensor& bias, Workspace& work, const InPlaceChain* epilogue)
{
    const auto loop = loopFor(convolution);
    if (loop == nullptr)
        return false;
    const auto& window = convolution.window;
    const auto& x = convolution.x;
    const auto& y = convolution.y;
    const auto taps = packedOnce<std::shared_ptr<std::byte>>(
        convolution.weight, work, [](const auto&) { return true; },
        [&] { return bufferOf(work.copy(convolution.weight, DType::Float32, {1, 2, 3, 0})).bytes(); });
    const auto channels = x.size(1);
    const auto [inputHeight, inputWidth, height, width] = std::array{x.size(2), x.size(3), y.size(2), y.size(3)};
    const std::vector<float> zeros(bias ? 0 : channels);
    parallelFor(y.size(0) * height, width * convolution.weight.size(), [&](std::int64_t begin, std::int64_t end) {
        for (auto index = begin; index < end; ++index) {
            const auto top = index % height * window.strides[0] - window.padBefore[0];
            const auto first = std::clamp<std::int64_t>(top, 0, inputHeight);
            const auto lines = std::min(top + window.size[0], inputHeight) - first;
            loop({elementsOf<float>(x) + (index / height * inputHeight + first) * inputWidth * channels,
                reinterpret_cast<const float*>(taps.get()) + (lines > 0 ? first - top : 0) * window.size[1] * channels,
                bias ? elementsOf<float>(bias) : zeros.data(), elementsOf<float>(y) + index * width * channels, lines,
                channels, inputWidth, width, window.padBefore[1]});
            if (epilogue != nullptr)
                epilogue->apply(elementsOf<float>(y), index * width * channels, width * channels);
        }
    });
    return true;
}

} // namespace tensorscope::cpu::panels
