#include "gpu/kernels/Contraction.h"

#include "gpu/kernels/Chains.h"
#include "gpu/kernels/Teams.h"
#include "gpu/kernels/Tiles.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace tensorscope::gpu {

namespace {

/// With no more rows or columns than this, most of a tile would be empty.
constexpr std::int64_t thinnest = 4;

/// As shaders/include/tiles.glsl has them.
enum class FetchOrder : std::uint8_t { AcrossLines, AlongTerms, Packed };

/// A contraction's sizes, and how its operands lie in memory.
struct Extent : ProductSize {
    std::int64_t phases = 1; ///< which count among the batches
    std::uint32_t windowAxes = 0; ///< how many of the last spatial axes may leave the second operand: 0, 2 or 3
    bool firstAlongTerms = false;
    bool secondAlongTerms = false;
};

struct Plan {
    Program program;
    Teams teams;
    std::int64_t groups = 0;
    Effort effort;
};

Extent measure(const Contraction& c)
{
    Extent extent{{.rows = c.rows, .columns = c.column.size, .terms = c.term.size}};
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
        if (axis.taps != 1 || axis.phases > 1 || axis.origin < 0
            || axis.origin + (columns - 1) * axis.columnStep >= axis.secondSize)
            extent.windowAxes = std::max(extent.windowAxes, &axis == c.spatial.data() ? 3U : 2U);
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

/// Whether a tensor's offset and some of its strides are multiples of four elements.
bool isAligned(const Tensor& x, std::initializer_list<std::int64_t> strides, const Geometry& batches, std::size_t slot)
{
    return x.offset() % 4 == 0 && std::ranges::all_of(strides, [](auto stride) { return stride % 4 == 0; })
        && std::ranges::all_of(batches, [&](const Axis& axis) { return axis[0] == 1 || axis[slot] % 4 == 0; });
}

/// Four terms take one load if they are neighbours, are aligned, and have a size that the shaders load so.
std::array<FetchOrder, 2> fetchOrdersOf(const Contraction& c, const Extent& extent)
{
    const bool loadable =
        (c.firstZeroPoints || c.first->dtype() == DType::Float32) && extent.terms % 4 == 0 && extent.phases == 1;
    bool firstPacked = loadable && isAligned(*c.first, {c.rowStride}, c.batches, 1);
    bool secondPacked = loadable && extent.windowAxes == 0 && c.term.secondStride == 1
        && isAligned(*c.second, {c.column.size > 1 ? c.column.secondStride : 0}, c.batches, 2);
    std::int64_t taps = 1;
    for (const auto& axis : c.spatial | std::views::reverse) {
        firstPacked = firstPacked && (axis.taps == 1 || axis.tapStride == taps);
        secondPacked = secondPacked && (axis.secondSize == 1 || axis.secondStride % 4 == 0);
        taps *= axis.taps;
    }
    firstPacked = firstPacked && (c.term.size == 1 || c.term.ownStride == taps);
    const auto orderOf = [](bool packed, bool alongTerms) {
        return packed ? FetchOrder::Packed : alongTerms ? FetchOrder::AlongTerms : FetchOrder::AcrossLines;
    };
    return {orderOf(firstPacked, extent.firstAlongTerms), orderOf(secondPacked, extent.secondAlongTerms)};
}

/// A build of one of the shaders that include contraction.glsl, with its own constants from id 6 on.
Program contractingProgram(const Launcher& gpu, std::string_view name, const Contraction& c, const Extent& extent,
    DType result, std::initializer_list<std::uint32_t> own = {})
{
    auto program = programFor(name, c.first->dtype(), result,
        {extent.windowAxes, c.precision == Precision::Half, static_cast<std::uint32_t>(c.second->dtype())});
    std::ranges::copy(own, program.constants.begin() + 6);
    if (c.firstZeroPoints)
        program.variant = "INT32_BYTES_ADDRESS64";
    else if (program.variant == "FLOAT32" && gpu.capabilities().wideAddresses)
        program.variant = "FLOAT32_ADDRESS64";
    return program;
}

Plan planDirect(const Launcher& gpu, const Contraction& c, const Extent& extent, DType dtype)
{
    const auto results = extent.batches * extent.rows * extent.columns;
    const bool adjacent = extent.columns == 1 ? extent.firstAlongTerms : extent.secondAlongTerms;
    const auto teams = teamsFor(results, extent.terms, adjacent);
    const auto sums = teams.chunks > 1 ? computeType(dtype) : dtype;
    return {inTeams(gpu, contractingProgram(gpu, "contract_direct", c, extent, sums)), teams, teams.groupsFor(results),
        teams.effort()};
}

/// Whether a thread to each column has few enough terms, or enough other threads beside it.
bool suitsSliding(const Extent& extent, DType dtype)
{
    const bool crowded = extent.batches * extent.columns >= busyThreads / 4 && !extent.secondAlongTerms;
    return isFloating(dtype) && extent.windowAxes > 0 && extent.rows <= thinnest
        && extent.terms <= (crowded ? 4096 : 64);
}

Plan planSliding(const Launcher& gpu, const Contraction& c, const Extent& extent, DType dtype)
{
    return {contractingProgram(
                gpu, "contract_sliding", c, extent, dtype, {static_cast<std::uint32_t>(extent.rows), c.term.size == 1}),
        {}, divideUp(extent.batches * extent.columns, groupSize), effortOf(extent.terms)};
}

TileArithmetic arithmeticOf(const Contraction& c, DType dtype, const Capabilities& device)
{
    if (c.firstZeroPoints)
        return TileArithmetic::Bytes;
    if (device.matrices != MatrixExtension::None && (c.precision == Precision::Half || dtype == DType::Float16))
        return TileArithmetic::Cooperative;
    return sizeOf(dtype) == 8 ? TileArithmetic::Wide : TileArithmetic::Narrow;
}

Plan planTiled(Launcher& gpu, const Contraction& c, const Extent& extent, DType dtype)
{
    const auto arithmetic = arithmeticOf(c, dtype, gpu.capabilities());
    const auto tiling = gpu.tiler().choose(extent, arithmetic);
    const auto orders = fetchOrdersOf(c, extent);
    const auto& device = gpu.capabilities();
    const auto* name = arithmetic != TileArithmetic::Cooperative ? "contract_tiled"
        : device.matrices == MatrixExtension::Nv                 ? "contract_cooperative_nv"
                                                                 : "contract_cooperative_khr";
    const auto scriptOf = [&](const TileFamily& family) {
        auto program = contractingProgram(gpu, name, c, extent, tiling.chunks > 1 ? computeType(dtype) : dtype,
            {family.rows, family.columns, family.depth, family.stages, static_cast<std::uint32_t>(orders[0]),
                static_cast<std::uint32_t>(orders[1]), family.squaresDown, family.squaresAcross});
        program.constants[0] = family.threads;
        if (arithmetic != TileArithmetic::Cooperative)
            return program;
        std::ranges::copy(device.matrixSizes, program.constants.end() - std::ssize(device.matrixSizes));
        return program.withSubgroups(device.subgroupSize);
    };
    const auto program = scriptOf(tiling.family);
    // These are the slowest to compile, and a model's later layers of this kind will want the other families.
    if (c.epilogue == nullptr && !gpu.knows(program)) {
        for (const auto& family : familiesOf(arithmetic))
            gpu.foresee(scriptOf(family));
    }
    // Most devices multiply doubles at a 32nd of the rate of floats, and integers at a quarter.
    const double cost = arithmetic == TileArithmetic::Wide ? 32 : isFloating(dtype) ? 1 : 4;
    const auto terms = static_cast<double>(tiling.chunkSize);
    const auto& family = tiling.family;
    return {program, {1, tiling.chunkSize, tiling.chunks}, tiling.groups,
        {cost * family.rows * family.columns * terms, terms / family.depth}};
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
    const auto [program, teams, groups, effort] = [&] {
        if (suitsSliding(extent, type.dtype))
            return planSliding(gpu, contraction, extent, type.dtype);
        if (std::min(extent.rows, extent.columns) <= thinnest)
            return planDirect(gpu, contraction, extent, type.dtype);
        return planTiled(gpu, contraction, extent, type.dtype);
    }();

    // Chunks of the terms are summed apart, and then added in a fixed order.
    const auto size = elementCount(type.shape);
    const Destination result(gpu, type, contraction.epilogue);
    const auto* third = contraction.bias ? contraction.bias : contraction.firstZeroPoints;
    const auto* fourth = contraction.secondZeroPoints;
    const auto address = static_cast<std::int64_t>(fourth ? gpu.addressOf(*fourth) : 0);
    Dispatch products{program, groups, nullptr, {contraction.first, contraction.second, third}, geometryOf(contraction),
        {address, address >> 32, extent.rows, extent.columns, extent.batches, extent.phases,
            std::ssize(contraction.batches), teams.chunkSize, teams.chunks, size, contraction.rowStride,
            contraction.resultRowStride, third ? third->strides()[0] : 0, teams.lanes,
            fourth ? fourth->strides()[0] : 0},
        effort, {fourth, fourth ? 1U : 0U}};
    if (teams.chunks == 1)
        return result.launch(std::move(products));
    const auto sums =
        Destination(gpu, {computeType(type.dtype), {teams.chunks, size}}, nullptr).launch(std::move(products));
    return result.launch(
        {programFor("contract_total", sums.dtype(), type.dtype, {contraction.precision == Precision::Half}),
            divideUp(size, groupSize), nullptr, {&sums}, {}, {size, teams.chunks}, effortOf(teams.chunks)});
}

} // namespace tensorscope::gpu
