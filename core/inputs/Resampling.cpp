#include "core/inputs/Resampling.h"

#include "core/tensor/Error.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tensorscope {
namespace {

constexpr std::int64_t rgba = 4;
/// One step of 8 bits, in 16.
constexpr int byteLevel = 257;

double sinc(double x)
{
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double radiusOf(Filter filter)
{
    return filter == Filter::Lanczos ? 3 : filter == Filter::Bicubic ? 2 : filter == Filter::Box ? 0.5 : 1;
}

double filterAt(Filter filter, double offset)
{
    const auto x = std::abs(offset);
    if (filter == Filter::Box)
        return offset > -0.5 && offset <= 0.5 ? 1 : 0;
    if (x >= radiusOf(filter))
        return 0;
    switch (filter) {
    case Filter::Lanczos:
        return sinc(x) * sinc(x / 3);
    case Filter::Hamming:
        return sinc(x) * (0.54 + 0.46 * std::cos(std::numbers::pi * x));
    case Filter::Bicubic: // Keys's, with a = −0.5.
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
    default:
        return 1 - x;
    }
}

/// The weights of the pixels that make one, from the first on. None for padding.
struct Taps {
    std::int64_t first = 0;
    std::vector<double> weights;
};

/// For `count` pixels of a line that is scaled from one length to another, from `start` on.
std::vector<Taps> tapsOf(Filter filter, std::int64_t from, std::int64_t to, std::int64_t start, std::int64_t count)
{
    const auto scale = static_cast<double>(from) / static_cast<double>(to);
    const auto width = filter == Filter::PlainBilinear ? 1 : std::max(scale, 1.0);
    const auto reach = radiusOf(filter) * width;
    std::vector<Taps> all(count);
    for (auto i = std::max<std::int64_t>(start, 0); i < std::min(start + count, to); ++i) {
        const auto centre = (static_cast<double>(i) + 0.5) * scale;
        auto& [first, weights] = all[i - start];
        if (filter == Filter::Nearest || from == to) {
            all[i - start] = {std::min(static_cast<std::int64_t>(centre), from - 1), {1}};
            continue;
        }
        first = std::max<std::int64_t>(std::llround(centre - reach), 0);
        double total = 0;
        for (auto x = first; x < std::min<std::int64_t>(std::llround(centre + reach), from); ++x)
            total += weights.emplace_back(filterAt(filter, (static_cast<double>(x) + 0.5 - centre) / width));
        // Pillow's have 22 bits, which decides the ties.
        for (auto& weight : weights)
            weight = std::round(weight / total * 0x1p22) * 0x1p-22;
    }
    return all;
}

/// Resamples each row, and gives the result transposed. Levels are rounded to multiples of `step`.
Data resampledRows(
    const Data& pixels, const std::vector<Taps>& taps, std::int64_t firstRow, std::int64_t rows, int step)
{
    const auto columns = pixels.shape()[1];
    Data result(DType::UInt16, {std::ssize(taps), rows, rgba});
    const auto from = pixels.values<std::uint16_t>();
    const auto to = result.writableValues<std::uint16_t>();
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t column = 0; column < std::ssize(taps); ++column) {
            std::array<double, rgba> sums{};
            for (auto at = ((firstRow + row) * columns + taps[column].first) * rgba;
                const auto weight : taps[column].weights) {
                for (auto& sum : sums)
                    sum += weight * from[at++];
            }
            for (auto at = (column * rows + row) * rgba; const auto sum : sums)
                to[at++] = static_cast<std::uint16_t>(std::clamp(std::floor(sum / step + 0.5) * step, 0.0, 65535.0));
        }
    }
    return result;
}

PixelSize targetOf(const Resizing& resizing, PixelSize size)
{
    for (const std::size_t axis : {0, 1})
        size[axis] =
            static_cast<std::int64_t>(std::max(static_cast<double>(size[axis]) / resizing.share[axis] + 1e-9, 1.0));
    return size;
}

PixelSize scaledSize(const Resizing& resizing, PixelSize own, PixelSize target)
{
    if (resizing.mode == Resizing::Mode::Stretch)
        return target;
    const auto factorOf = [&](std::size_t axis) {
        return static_cast<double>(target[axis]) / static_cast<double>(own[axis]);
    };
    const bool covers = resizing.mode == Resizing::Mode::Cover;
    const auto factor = covers ? std::max(factorOf(0), factorOf(1)) : std::min(factorOf(0), factorOf(1));
    const auto shorter = std::ranges::min(own);
    // A shorter side is set exactly, and the other is rounded down.
    for (auto& side : own) {
        side = covers && target[0] == target[1]
            ? side * target[0] / shorter
            : static_cast<std::int64_t>(std::max(std::nearbyint(static_cast<double>(side) * factor), 1.0));
    }
    return own;
}

} // namespace

Data resized(const Data& pixels, const Resizing& resizing, PixelSize size)
{
    const PixelSize own{pixels.shape()[0], pixels.shape()[1]};
    const auto scaled = scaledSize(resizing, own, targetOf(resizing, size));
    const auto tapsAlong = [&](std::size_t axis) {
        const auto margin = scaled[axis] - size[axis];
        const auto start = resizing.roundsMargin && margin > 0
            ? static_cast<std::int64_t>(std::nearbyint(static_cast<double>(margin) / 2))
            : margin / 2;
        return tapsOf(resizing.filter, own[axis], scaled[axis], start, size[axis]);
    };
    auto down = tapsAlong(0);
    const auto across = tapsAlong(1);
    // Only the rows that the crop keeps are worked on.
    auto [firstRow, endRow] = std::pair<std::int64_t, std::int64_t>(own[0], 0);
    for (const auto& [first, weights] : down) {
        firstRow = weights.empty() ? firstRow : std::min(firstRow, first);
        endRow = std::max(endRow, first + std::ssize(weights));
    }
    for (auto& each : down)
        each.first -= firstRow;
    const bool hasBytes =
        std::ranges::all_of(pixels.values<std::uint16_t>(), [](int level) { return level % byteLevel == 0; });
    const auto step = hasBytes ? byteLevel : 1;
    // OpenCV rounds only once.
    const auto rows =
        resampledRows(pixels, across, firstRow, endRow - firstRow, resizing.filter == Filter::PlainBilinear ? 1 : step);
    auto result = resampledRows(rows, down, 0, size[1], step);

    const auto levels = result.writableValues<std::uint16_t>();
    for (std::int64_t cell = 0; cell < size[0] * size[1]; ++cell) {
        if (!down[cell / size[1]].weights.empty() && !across[cell % size[1]].weights.empty())
            continue;
        std::ranges::transform(resizing.fill, &levels[cell * rgba], [](double fill) {
            return static_cast<std::uint16_t>(byteLevel * std::lround(255 * std::clamp(fill, 0.0, 1.0)));
        });
        levels[cell * rgba + 3] = 65535;
    }
    return result;
}

std::string resizingText(const Resizing& resizing, PixelSize size)
{
    constexpr std::array filters{"nearest", "Lanczos", "bilinear", "bicubic", "box", "Hamming", "bilinear"};
    const auto target = targetOf(resizing, size);
    const auto* filter = filters[static_cast<std::size_t>(resizing.filter)];
    const auto sides = fmt::format("{}×{}", target[0], target[1]);
    if (resizing.mode == Resizing::Mode::Fit)
        return fmt::format("letterbox to {}, {}", sides, filter);
    if (resizing.mode == Resizing::Mode::Stretch)
        return fmt::format("stretch to {}, {}{}", sides, filter, target == size ? "" : ", centre crop");
    return fmt::format("{}, {}, centre crop",
        target[0] == target[1] ? fmt::format("shorter side to {}", target[0]) : "cover " + sides, filter);
}

} // namespace tensorscope
