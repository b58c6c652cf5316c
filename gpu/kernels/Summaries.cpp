#include "gpu/kernels/Summaries.h"

#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

namespace tensorscope::gpu {

namespace {

/// Elements to a group.
constexpr std::int64_t pieceSize = 32 * groupSize;

/// What shaders/statistics.comp gives for a piece. The sums are of value × scale − centre.
template <typename T>
struct Piece {
    T finite, infinities, zeros, minimum, maximum, scale, centre, sum, squares;
};
constexpr std::int64_t valuesPerPiece = sizeof(Piece<float>) / sizeof(float);

DType summaryType(DType type)
{
    if (isFloating(type))
        return type;
    return sizeOf(type) < 4 ? DType::Float32 : DType::Float64;
}

/// The fewest axes that reach a tensor's elements in some order. Its reshaped and permuted views have the same.
Geometry extentInMemory(const Tensor& x)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    axes.reserve(x.rank());
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        axes.emplace_back(x.strides()[axis], x.shape()[axis]);
    std::ranges::sort(axes, std::greater());
    Strides strides(x.rank());
    Shape shape(x.rank());
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        std::tie(strides[axis], shape[axis]) = axes[axis];
    return collapse(shape, strides);
}

/// For each tensor, the position of the first that has the same elements. A transformer has many such views.
std::vector<std::size_t> originalsAmong(const Launcher& gpu, std::span<const Tensor> tensors)
{
    std::map<std::tuple<std::uint64_t, DType, Geometry>, std::size_t> firsts;
    std::vector<std::size_t> originals;
    for (const auto& x : tensors) {
        const auto own = originals.size();
        originals.push_back(x.size() > 0
                ? firsts.try_emplace({gpu.addressOf(x), x.dtype(), extentInMemory(x)}, own).first->second
                : own);
    }
    return originals;
}

/// The same values in any order, as a floating vector without gaps. A permuted view needs no copy.
Tensor flatValues(Launcher& gpu, const Tensor& x)
{
    const auto dtype = summaryType(x.dtype());
    const bool isGapless = x.isContiguous() || extentInMemory(x) == Geometry{axisOf(x.size(), 1)};
    const auto dense = isGapless && dtype == x.dtype() ? x : copyOf(gpu, x, dtype);
    return {dense.buffer(), {dtype, {x.size()}}, {1}, dense.offset()};
}

template <typename T>
Statistics readPiece(const Data& pieces, std::size_t position, std::int64_t count)
{
    Piece<T> piece{};
    std::memcpy(&piece, pieces.bytes().data() + position * sizeof piece, sizeof piece);
    Statistics result{.count = count,
        .zeros = static_cast<std::int64_t>(piece.zeros),
        .nans = count - static_cast<std::int64_t>(piece.finite + piece.infinities),
        .infinities = static_cast<std::int64_t>(piece.infinities)};
    if (piece.finite > 0) {
        const double correction = static_cast<double>(piece.sum) / piece.finite;
        const double variance = static_cast<double>(piece.squares) / piece.finite - correction * correction;
        const bool constant = piece.minimum == piece.maximum;
        result.minimum = piece.minimum;
        result.maximum = piece.maximum;
        result.mean = constant ? piece.minimum : (piece.centre + correction) / piece.scale;
        result.deviation = constant ? 0 : std::sqrt(std::max(variance, 0.0)) / piece.scale;
    }
    return result;
}

/// The lowest value of each bin. Comparing with these, a shader puts every value where float64 arithmetic would.
template <typename T, typename Bits>
Data binEdges(double low, double high, int bins)
{
    // Floats are in the order of these integers. Halves keep the range of the largest doubles finite.
    const auto valueAt = [](Bits rank) { return rank < 0 ? -std::bit_cast<T>(-rank) : std::bit_cast<T>(rank); };
    const double halfRange = high / 2 - low / 2;
    const auto infinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    std::vector<T> edges(bins);
    for (int bin = 1; bin < bins; ++bin) {
        Bits below = -infinity;
        Bits within = infinity;
        while (halfRange > 0 && below + 1 < within) {
            const auto middle = std::midpoint(below, within);
            ((valueAt(middle) / 2.0 - low / 2) / halfRange * bins >= bin ? within : below) = middle;
        }
        edges[bin] = valueAt(within);
    }
    return Data::of(edges);
}

} // namespace

bool canSummarise(const Capabilities& device, const Tensor& tensor)
{
    const auto dtype = tensor.dtype();
    return tensor.size() <= mostElements && (device.float64 || summaryType(dtype) != DType::Float64)
        && (device.int64 || !isInteger(dtype) || sizeOf(dtype) < 8);
}

std::vector<Statistics> statisticsOf(Launcher& gpu, std::span<const Tensor> tensors)
{
    struct Job {
        std::vector<Tensor> inputs;
        std::vector<std::uint64_t> addressesAndSizes;
        std::vector<std::size_t> owners; ///< of each piece, as a position among the tensors
    };
    std::map<DType, Job> jobs;
    const auto originals = originalsAmong(gpu, tensors);
    for (std::size_t owner = 0; owner < tensors.size(); ++owner) {
        if (tensors[owner].size() == 0 || originals[owner] != owner)
            continue;
        const auto values = flatValues(gpu, tensors[owner]);
        auto& job = jobs[values.dtype()];
        job.inputs.push_back(values);
        const auto address = gpu.addressOf(values);
        for (std::int64_t start = 0, size = values.size(); start < size; start += pieceSize) {
            job.addressesAndSizes.push_back(address + start * sizeOf(values.dtype()));
            job.addressesAndSizes.push_back(std::min(pieceSize, size - start));
            job.owners.push_back(owner);
        }
    }

    std::vector<Tensor> summaries;
    for (const auto& [dtype, job] : jobs) {
        const auto list = gpu.send(Data::of(job.addressesAndSizes));
        summaries.push_back(gpu.allocate({computeType(dtype), {std::ssize(job.owners), valuesPerPiece}}));
        gpu.launch({.program = inTeams(gpu, programFor("statistics", dtype, computeType(dtype))),
            .groups = std::ssize(job.owners),
            .result = &summaries.back(),
            .inputs = {&list},
            .effort = effortOf(pieceSize / groupSize),
            .indirectInputs = job.inputs});
    }

    const auto fetched = gpu.fetch(summaries);
    std::vector<Statistics> results(tensors.size());
    for (auto pieces = fetched.begin(); const auto& [dtype, job] : jobs) {
        const auto read = dtype == DType::Float64 ? readPiece<double> : readPiece<float>;
        for (std::size_t i = 0; i < job.owners.size(); ++i) {
            auto& total = results[job.owners[i]];
            total = merge(total, read(*pieces, i, static_cast<std::int64_t>(job.addressesAndSizes[2 * i + 1])));
        }
        ++pieces;
    }
    for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = results[originals[i]];
    return results;
}

std::vector<std::int64_t> histogramOf(Launcher& gpu, const Tensor& tensor, double low, double high, int bins)
{
    if (bins < 1 || tensor.size() == 0)
        return std::vector<std::int64_t>(std::max(bins, 0));
    const auto values = flatValues(gpu, tensor);
    const auto edges = gpu.send(values.dtype() == DType::Float64 ? binEdges<double, std::int64_t>(low, high, bins)
                                                                 : binEdges<float, std::int32_t>(low, high, bins));
    const auto counts = gpu.send(Data::of(std::vector<std::uint32_t>(bins)));
    gpu.launch({programFor("histogram", values.dtype(), edges.dtype()), divideUp(values.size(), pieceSize), &counts,
        {&values, &edges}, {}, {values.size(), bins, pieceSize},
        effortOf(pieceSize / groupSize * std::bit_width(static_cast<unsigned>(bins)))});
    return gpu.fetch({&counts, 1}).front().toIntegers();
}

} // namespace tensorscope::gpu
