#include "core/cpu/panels/Winograd.h"

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/panels/Blocks.h"
#include "core/cpu/panels/Vectors.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

// A patch of 4×4 inputs and a filter each become 16 terms. For each term the channels are summed by a matrix product,
// and the 16 sums give 2×2 results.
namespace tensorscope::cpu::panels {
namespace {

constexpr int termCount = 16;
/// Channels are taken eight at a time on every processor, as these loops wait for memory.
using Channels = Avx2;

bool isQuickerInTiles(const Convolution& convolution)
{
    const auto& [window, groups, x, weight, y] = convolution;
    const Shape ones{1, 1};
    if (!areAvailable() || x.dtype() != DType::Float32 || groups != 1 || window.size != Shape{3, 3}
        || window.strides != ones || window.dilations != ones || x.size() == 0)
        return false;
    const auto fills = [](std::int64_t channels) { return channels >= 32 && channels % Channels::lanes == 0; };
    // Patches that overhang are partly wasted, and too few do not pay for reading a larger weight.
    const auto patches = divideUp(y.size(2), 2) * divideUp(y.size(3), 2);
    return fills(x.size(1)) && fills(y.size(1)) && patches >= 12 && patches * termCount <= 6 * y.size(2) * y.size(3);
}

/// For each term, a packed matrix of channels × filters.
std::shared_ptr<std::byte> termsOfWeight(const Tensor& weight, const Workspace& work)
{
    const auto filters = weight.size(0);
    const auto channels = weight.size(1);
    const auto area = filters * channels;
    const auto taps = work.dense(weight, DType::Float32, {2, 3, 0, 1});
    const auto size = packedSize(channels, filters);
    auto bytes = work.allocateBytes(termCount * size * sizeof(float));
    parallelFor(termCount, area, [&](std::int64_t begin, std::int64_t end) {
        constexpr float shares[4][3]{{1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}};
        const auto plain = work.allocate({DType::Float32, {area}}, {0});
        for (auto term = begin; term < end; ++term) {
            std::array<float, 9> factors{};
            for (int tap = 0; tap < 9; ++tap)
                factors[tap] = shares[term / 4][tap / 3] * shares[term % 4][tap % 3];
            vectorised([=, from = elementsOf<float>(taps), to = elementsOf<float>(plain)] {
#pragma omp simd
                for (std::int64_t i = 0; i < area; ++i) {
                    float sum = 0;
#pragma GCC unroll 9
                    for (int tap = 0; tap < 9; ++tap)
                        sum += factors[tap] * from[tap * area + i];
                    to[i] = sum;
                }
            });
            packWhole({elementsOf<float>(plain), channels, true}, channels, filters,
                reinterpret_cast<float*>(bytes.get()) + term * size);
        }
    });
    return bytes;
}

/// Writes the terms of a patch, given by its 16 positions, `stride` apart.
void splitPatch(const std::array<const float*, 16>& patch, std::int64_t channels, float* terms, std::int64_t stride)
{
    for (std::int64_t c = 0; c < channels; c += Channels::lanes) {
        Channels::Vector rows[4][4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const auto place = [&](int column) { return patch[4 * i + column] + c; };
            rows[i][0] = *Channels::at(place(0)) - *Channels::at(place(2));
            rows[i][1] = *Channels::at(place(1)) + *Channels::at(place(2));
            rows[i][2] = *Channels::at(place(2)) - *Channels::at(place(1));
            rows[i][3] = *Channels::at(place(1)) - *Channels::at(place(3));
        }
#pragma GCC unroll 4
        for (int j = 0; j < 4; ++j) {
            const auto place = [&](int row) { return terms + (4 * row + j) * stride + c; };
            *Channels::at(place(0)) = rows[0][j] - rows[2][j];
            *Channels::at(place(1)) = rows[1][j] + rows[2][j];
            *Channels::at(place(2)) = rows[2][j] - rows[1][j];
            *Channels::at(place(3)) = rows[1][j] - rows[3][j];
        }
    }
}

/// Writes the four results of a patch's sums, and says whether all are finite.
bool joinSums(const float* sums, std::int64_t stride, const float* bias, std::int64_t filters,
    const std::array<float*, 4>& results)
{
    Channels::Vector poison{};
    for (std::int64_t c = 0; c < filters; c += Channels::lanes) {
        Channels::Vector rows[2][4];
#pragma GCC unroll 4
        for (int j = 0; j < 4; ++j) {
            const auto place = [&](int row) { return sums + (4 * row + j) * stride + c; };
            rows[0][j] = *Channels::at(place(0)) + *Channels::at(place(1)) + *Channels::at(place(2));
            rows[1][j] = *Channels::at(place(1)) - *Channels::at(place(2)) - *Channels::at(place(3));
        }
#pragma GCC unroll 2
        for (int i = 0; i < 2; ++i) {
            const Channels::Vector left = rows[i][0] + rows[i][1] + rows[i][2] + *Channels::at(bias + c);
            const Channels::Vector right = rows[i][1] - rows[i][2] - rows[i][3] + *Channels::at(bias + c);
            *Channels::at(results[2 * i] + c) = left;
            *Channels::at(results[2 * i + 1] + c) = right;
            poison += left * 0 + right * 0;
        }
    }
    float total = 0;
    for (int lane = 0; lane < Channels::lanes; ++lane)
        total += poison[lane];
    return total == 0;
}

class Patches {
public:
    Patches(const Convolution& convolution, const Tensor& bias, const float* weight, const Workspace& work)
        : m_work(work), m_padBefore(convolution.window.padBefore), m_x(convolution.x), m_y(convolution.y),
          m_weight(weight), m_channels(m_x.size(1)), m_filters(m_y.size(1)), m_across(divideUp(m_y.size(3), 2)),
          m_down(divideUp(m_y.size(2), 2)), m_zeros(std::max(m_channels, m_filters)),
          m_bias(bias ? elementsOf<float>(bias) : m_zeros.data())
    {
    }

    std::int64_t count() const { return m_y.size(0) * m_down * m_across; }
    bool wereFinite() const { return m_finite; }

    /// Shares each of the three stages among the threads, unless it is itself one thread's share.
    void convolve(std::int64_t first, std::int64_t count)
    {
        // One more cache line keeps the terms of a patch out of each other's way in the cache.
        const auto termStride = count * m_channels + 16;
        const auto sumStride = count * m_filters + 16;
        const auto room = m_work.allocateBytes(termCount * (termStride + sumStride) * sizeof(float));
        auto* terms = reinterpret_cast<float*>(room.get());
        auto* sums = terms + termCount * termStride;
        parallelFor(count, termCount * m_channels, [&](std::int64_t begin, std::int64_t end) {
            withVectors([&](auto) {
                for (auto i = begin; i < end; ++i)
                    splitPatch(inputsOf(first + i), m_channels, terms + i * m_channels, termStride);
            });
        });
        parallelFor(termCount, count * m_channels * m_filters, [&](std::int64_t begin, std::int64_t end) {
            for (auto term = begin; term < end; ++term) {
                multiplyPacked({count, m_filters, m_channels, {terms + term * termStride, m_channels},
                    {m_weight + term * packedSize(m_channels, m_filters)}, {sums + term * sumStride, m_filters}});
            }
        });
        parallelFor(count, termCount * m_filters, [&](std::int64_t begin, std::int64_t end) {
            std::vector<float> overhang(m_filters);
            withVectors([&](auto) {
                for (auto i = begin; i < end; ++i) {
                    if (!joinSums(
                            sums + i * m_filters, sumStride, m_bias, m_filters, resultsOf(first + i, overhang.data())))
                        m_finite = false;
                }
            });
        });
    }

private:
    /// The channels at each position of a square of an image, or `outside`.
    template <int Side, typename T>
    std::array<T*, Side * Side> squareOf(
        const Tensor& images, std::int64_t patch, std::int64_t up, std::int64_t left, T* outside) const
    {
        const auto [channels, height, width] = std::array{images.shape()[1], images.shape()[2], images.shape()[3]};
        T* image = elementsOf<float>(images) + patch / (m_down * m_across) * height * width * channels;
        const auto top = patch / m_across % m_down * 2 - up;
        const auto start = patch % m_across * 2 - left;
        std::array<T*, Side * Side> places{};
        for (int i = 0; i < Side * Side; ++i) {
            const auto row = top + i / Side;
            const auto column = start + i % Side;
            const bool isInside = row >= 0 && row < height && column >= 0 && column < width;
            places[i] = isInside ? image + (row * width + column) * channels : outside;
        }
        return places;
    }
    std::array<const float*, 16> inputsOf(std::int64_t patch) const
    {
        return squareOf<4>(m_x, patch, m_padBefore[0], m_padBefore[1], m_zeros.data());
    }
    std::array<float*, 4> resultsOf(std::int64_t patch, float* overhang) const
    {
        return squareOf<2>(m_y, patch, 0, 0, overhang);
    }

    const Workspace& m_work;
    Shape m_padBefore;
    Tensor m_x;
    Tensor m_y;
    const float* m_weight;
    std::int64_t m_channels;
    std::int64_t m_filters;
    std::int64_t m_across;
    std::int64_t m_down;
    std::vector<float> m_zeros;
    const float* m_bias;
    std::atomic<bool> m_finite = true;
};

} // namespace

bool convolveInTiles(const Convolution& convolution, const Tensor& bias, Workspace& work)
{
    if (!isQuickerInTiles(convolution))
        return false;
    const auto weight = packedOnce<std::shared_ptr<std::byte>>(
        convolution.weight, work, [](const auto&) { return true; },
        [&] { return termsOfWeight(convolution.weight, work); });
    Patches patches(convolution, bias, reinterpret_cast<const float*>(weight.get()), work);

    // A batch of patches should stay in the caches, and yet be worth reading the whole weight for.
    const auto most = std::clamp<std::int64_t>(convolution.x.size(1) / 2 / tileRows, 4, 24) * tileRows;
    const auto count = patches.count();
    const std::int64_t threads = threadCount();
    const bool oneThreadEach = count >= most * threads;
    const auto batches = oneThreadEach ? divideUp(count, most * threads) * threads : divideUp(count, most);
    const auto convolveSome = [&](std::int64_t begin, std::int64_t end) {
        for (auto batch = begin; batch < end && patches.wereFinite(); ++batch) {
            const auto firstOf = [&](auto each) {
                return std::min(divideUp(count, tileRows) * each / batches * tileRows, count);
            };
            patches.convolve(firstOf(batch), firstOf(batch + 1) - firstOf(batch));
        }
    };
    if (oneThreadEach)
        parallelFor(batches, most * convolution.weight.size(), convolveSome);
    else
        convolveSome(0, batches);
    return patches.wereFinite();
}

} // namespace tensorscope::cpu::panels
