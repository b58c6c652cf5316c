#include "core/cpu/Summaries.h"

#include "core/cpu/Arithmetic.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Tiling.h"
#include "core/cpu/Vectorised.h"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace tensorscope::cpu {
namespace {

/// Right if every value is finite; else the mean is not finite. A tile is read from memory once and then from the
/// cache, so the deviation can be measured from the true mean.
template <typename T>
Statistics summariseFinite(const T* x, std::int64_t count)
{
    const auto value = [=](std::int64_t i) { return x[i]; };
    // Dividing first keeps the sum of the largest doubles finite.
    constexpr double scale = std::is_same_v<T, double> ? 1.0 / Tiling::tileSize : 1;
    const auto size = static_cast<double>(count);
    Statistics result{.count = count};
    result.zeros = fold(count, 0, [=](auto i) { return x[i] == 0 ? 1 : 0; }, std::plus<>{});
    result.minimum = fold(count, top<T>, value, [](T a, T b) { return b < a ? b : a; });
    result.maximum = fold(count, bottom<T>, value, [](T a, T b) { return b > a ? b : a; });
    const double mean = sumOf(count, [=](auto i) { return x[i] * scale; }) / size / scale;
    result.mean = mean;
    result.deviation = std::sqrt(sumOf(count, [=](auto i) { return (x[i] - mean) * (x[i] - mean); }) / size);
    return result;
}

template <typename T>
Statistics summariseTile(const T* x, std::int64_t count)
{
    auto result = vectorisedFor<T>([=] { return summariseFinite(x, count); });
    if (std::isfinite(result.mean))
        return result;
    std::array<T, Tiling::tileSize> finite{};
    const auto kept = std::copy_if(x, x + count, finite.begin(), [](T v) { return std::isfinite(v); }) - finite.begin();
    result = kept > 0 ? summariseFinite(finite.data(), kept) : Statistics{};
    result.count = count;
    result.nans = std::count_if(x, x + count, isNan<T>);
    result.infinities = count - kept - result.nans;
    return result;
}

template <typename T>
Statistics summarise(const Tiling& tiling)
{
    // Batches of a fixed size make the rounding independent of the number of threads.
    constexpr std::int64_t batchSize = 16;
    std::vector<Statistics> batches(divideUp(tiling.count(), batchSize));
    parallelFor(std::ssize(batches), batchSize * Tiling::tileSize, [&](std::int64_t begin, std::int64_t end) {
        TileReader reader;
        for (auto i = begin * batchSize; i < std::min(end * batchSize, tiling.count()); ++i) {
            const auto plane = tiling[i][0];
            const auto* values = reinterpret_cast<const T*>(reader.read(plane, dtypeOf<T>()));
            batches[i / batchSize] = merge(batches[i / batchSize], summariseTile(values, plane.size()));
        }
    });
    return std::accumulate(batches.begin(), batches.end(), Statistics{}, merge);
}

} // namespace

Statistics statisticsOf(const Tensor& tensor)
{
    const Tiling tiling({&tensor, 1});
    return computeType(tensor.dtype()) == DType::Float32 ? summarise<float>(tiling) : summarise<double>(tiling);
}

std::vector<std::int64_t> histogramOf(const Tensor& tensor, double low, double high, int bins)
{
    if (bins < 1)
        return {};
    // Halves keep the range of the largest doubles finite.
    const double halfRange = high / 2 - low / 2;
    const Tiling tiling({&tensor, 1});
    std::vector<std::int64_t> counts(bins);
    std::mutex mutex;
    parallelFor(tiling.count(), Tiling::tileSize, [&](std::int64_t begin, std::int64_t end) {
        TileReader reader;
        std::vector<std::int64_t> share(bins);
        for (auto i = begin; i < end; ++i) {
            const auto plane = tiling[i][0];
            const auto* values = reinterpret_cast<const double*>(reader.read(plane, DType::Float64));
            for (const double value : std::span(values, plane.size())) {
                const double place = halfRange > 0 ? (value / 2 - low / 2) / halfRange * bins : 0;
                if (std::isfinite(value))
                    ++share[place > 0 ? static_cast<std::size_t>(std::min(place, bins - 1.0)) : 0];
            }
        }
        const std::scoped_lock lock(mutex);
        std::ranges::transform(counts, share, counts.begin(), std::plus<>{});
    });
    return counts;
}

} // namespace tensorscope::cpu
