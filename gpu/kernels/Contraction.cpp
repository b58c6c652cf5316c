#include "gpu/kernels/Contraction.h"

#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

#include <cstdlib>

namespace tensorscope::gpu {

namespace {

/// Enough groups of the tiled shader to keep a large GPU busy.
constexpr std::int64_t busyGroups = 256;
/// A chunk of fewer terms does not repay the pass that adds the chunks up.
constexpr std::int64_t shortestChunk = 128;
/// With no more rows or columns than this, most of a tile would be empty.
constexpr std::int64_t thinnest = 4;
/// Keeps sums accurate, and loops within every driver's limit.
constexpr std::int64_t longestChunk = 16384;

/// A contraction's sizes, and how its operands lie in memory.
struct Extent {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t terms = 1;
    std::int64_t batches = 1; ///< phases included
    std::int64_t phases = 1;
    bool windowed = false;
    bool firstAlongTerms = false;
    bool secondAlongTerms = false;
};

struct Plan {
    Program program;
    Teams teams;
    std::int64_t groups = 0;
};

Extent measure(const Contraction& c)
{
    Extent extent{.rows = c.rows, .columns = c.column.size, .terms = c.term.size};
    // The distances to the next column and the next term, which the last digit that varies decides.
    auto nextColumn = c.column.secondStride;
    auto nextTerm = c.term.secondStride;
    auto nextTermInFirst = c.term.ownStride;
    for (const auto& axis : c.spatial) {
        const auto columns = divideUp(axis.resultSize, axis.phases);
        const auto taps = divideUp(axis.taps, axis.tapGap);
        extent.columns *= columns;
        extent.terms *= taps;
        extent.phases *= axis.phases;
        extent.windowed |= axis.taps != 1 || axis.phases > 1 || axis.origin < 0
            || axis.origin + (columns - 1) * axis.columnStep >= axis.secondSize;
        if (columns > 1)
            nextColumn = axis.columnStep * axis.secondStride;
        if (taps > 1) {
            nextTerm = axis.termStep * axis.secondStride;
            nextTermInFirst = axis.tapGap * axis.tapStride;
        }
    }
    extent.batches = extent.phases;
    for (const auto& axis : c.batches)
        extent.batches *= axis[0];
    extent.firstAlongTerms = std::abs(nextTermInFirst) <= std::abs(c.rowStride);
    // Only a few terms in a row are neighbours in a small window, however close they are.
    const auto lastTaps = c.spatial.back().taps;
    extent.secondAlongTerms =
        lastTaps > 1 ? lastTaps > c.spatial.back().resultSize : std::abs(nextTerm) < std::abs(nextColumn);
    return extent;
}

Plan planDirect(const Extent& extent, DType dtype)
{
    const auto results = extent.batches * extent.rows * extent.columns;
    const bool adjacent = extent.columns == 1 ? extent.firstAlongTerms : extent.secondAlongTerms;
    const auto teams = teamsFor(results, extent.terms, adjacent);
    return {programFor("contract_direct", dtype, teams.chunks > 1 ? computeType(dtype) : dtype, {extent.windowed}),
        teams, teams.groupsFor(results)};
}

/// Whether a thread to each column has few enough terms, or enough other threads beside it.
bool suitsSliding(const Extent& extent, DType dtype)
{
    const bool crowded = extent.batches * extent.columns >= busyThreads / 4 && !extent.secondAlongTerms;
    return isFloating(dtype) && extent.windowed && extent.rows <= thinnest && extent.terms <= (crowded ? 4096 : 64);
}

Plan planSliding(const Extent& extent, DType dtype, bool singleChannel)
{
    return {
        programFor("contract_sliding", dtype, dtype, {true, static_cast<std::uint32_t>(extent.rows), singleChannel}),
        {}, divideUp(extent.batches * extent.columns, groupSize)};
}

Plan planTiled(const Extent& extent, DType dtype)
{
    struct Family {
        std::uint32_t tile;
        std::uint32_t depth;
        std::uint32_t blocks;
    };
    constexpr Family small{32, 16, 1};
    constexpr Family medium{64, 16, 1};
    constexpr Family large{128, 8, 2};
    const auto tilesOf = [&](const Family& family) {
        return extent.batches * divideUp(extent.rows, family.tile) * divideUp(extent.columns, family.tile);
    };
    const auto narrowest = std::min(extent.rows, extent.columns);
    const bool roomy = sizeOf(dtype) < 8 && narrowest > 96 && tilesOf(large) >= busyGroups;
    const auto& family = roomy ? large : narrowest <= small.tile ? small : medium;
    const auto across = family.tile / 4 / family.blocks;

    const auto tiles = tilesOf(family);
    const auto toFill =
        std::min(busyGroups * (family.tile == small.tile ? 4 : 1) / tiles, extent.terms / shortestChunk);
    const auto wanted = std::max({toFill, divideUp(extent.terms, longestChunk), std::int64_t{1}});
    const auto chunkSize = std::max<std::int64_t>(divideUp(extent.terms, wanted * family.depth), 1) * family.depth;
    const auto chunks = std::max<std::int64_t>(divideUp(extent.terms, chunkSize), 1);
    auto program = programFor("contract_tiled", dtype, chunks > 1 ? computeType(dtype) : dtype,
        {extent.windowed, family.tile, family.depth, family.blocks, extent.firstAlongTerms, extent.secondAlongTerms});
    program.constants[0] = across * across;
    return {program, {1, chunkSize, chunks}, tiles * chunks};
}

/// As shaders/include/contraction.glsl reads it.
Geometry geometryOf(const Contraction& c)
{
    Geometry axes(14);
    axes[0] = axisOf(c.column.size, c.column.secondStride, c.column.ownStride);
    axes[4] = axisOf(c.term.size, c.term.secondStride, c.term.ownStride);
    for (std::size_t i = 0; i < 3; ++i) {
        const auto& axis = c.spatial[i];
        axes[1 + i] =
            axisOf(divideUp(axis.resultSize, axis.phases), axis.columnStep, axis.resultStride, axis.resultSize);
        axes[5 + i] = axisOf(axis.taps, axis.termStep, axis.tapStride);
        axes[8 + i] = axisOf(axis.secondSize, axis.secondStride, axis.origin);
        axes[11 + i] = axisOf(axis.phases, axis.tapGap, axis.dilation, axis.shift);
    }
    axes.insert(axes.end(), c.batches.begin(), c.batches.end());
    return axes;
}

} // namespace

Tensor contract(Launcher& gpu, const Contraction& contraction, const TensorType& type)
{
    const auto extent = measure(contraction);
    if (extent.batches * extent.rows > mostElements / extent.columns)
        throw Unsupported(
            fmt::format("the strides of a {} result are too large for Vulkan; use the CPU", shapeText(type.shape)));
    const auto [program, teams, groups] = [&] {
        if (suitsSliding(extent, type.dtype))
            return planSliding(extent, type.dtype, contraction.term.size == 1);
        const bool thin = std::min(extent.rows, extent.columns) <= thinnest;
        return thin ? planDirect(extent, type.dtype) : planTiled(extent, type.dtype);
    }();

    // Chunks of the terms are summed apart, and then added in a fixed order.
    const auto size = elementCount(type.shape);
    auto sums = gpu.allocate(teams.chunks == 1 ? type : TensorType{computeType(type.dtype), {teams.chunks, size}});
    const auto* bias = contraction.bias;
    gpu.launch({program, groups, &sums, {contraction.first, contraction.second, bias}, geometryOf(contraction),
        {extent.rows, extent.columns, extent.batches, extent.phases, std::ssize(contraction.batches), teams.chunkSize,
            teams.chunks, size, contraction.rowStride, contraction.resultRowStride, bias ? bias->strides()[0] : 0,
            teams.lanes}});
    return teams.chunks == 1 ? sums : compute(gpu, primitive::Reduce{ReduceOp::Sum, {0}}, {&sums, 1}, type);
}

} // namespace tensorscope::gpu
