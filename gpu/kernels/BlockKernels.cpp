#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

namespace tensorscope::gpu {
namespace {

/// As shaders/include/blocks.glsl counts them.
std::int64_t turnsInLineOf(const Packed& weight)
{
    return weight.columns() / (layoutOf(weight.type).values == groupValues ? groupValues : 2 * groupValues);
}

std::int64_t groupsOfPair(const Packed& weight)
{
    return weight.scales ? weight.columns() / groupValues / weight.scales.size(1) : 1;
}

Program programForBlocks(std::string_view name, BlockType type, std::int64_t rows = 1, std::int64_t linesOfTeam = 1)
{
    return programFor(name, DType::Float32, DType::Float32,
        {static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(rows), static_cast<std::uint32_t>(linesOfTeam)});
}

std::int64_t powerOfTwoUpTo(std::int64_t number, std::int64_t least, std::int64_t most)
{
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(number, least, most))));
}

} // namespace

bool canRead(const Packed& weight)
{
    return weight.rows.size(0) * weight.columns() <= mostElements;
}

Tensor unpack(Launcher& gpu, const Packed& weight)
{
    auto result = gpu.allocate({DType::Float32, {weight.rows.size(0), weight.columns()}});
    const auto turns = result.size(0) * turnsInLineOf(weight);
    gpu.launch({programForBlocks("unpack", weight.type), divideUp(turns, groupSize), &result,
        {&weight.rows, weight.scales ? &weight.scales : nullptr}, {}, {turns, groupsOfPair(weight)}, effortOf(8)});
    return result;
}

Tensor multiplyByBlocks(Launcher& gpu, const Tensor& x, const Packed& weight)
{
    const auto [rows, lines, turns] = std::array{x.size(0), weight.rows.size(0), turnsInLineOf(weight)};
    // Lines are shared only as far as enough threads are left, and registers.
    const auto linesOfTeam = powerOfTwoUpTo(lines * turns / busyThreads, 1, rows == 1 ? 4 : rows <= 4 ? 2 : 1);
    const auto teams = divideUp(lines, linesOfTeam);
    const auto lanes =
        std::min(powerOfTwoUpTo(2 * busyThreads / teams, 32, groupSize), powerOfTwoUpTo(2 * turns - 1, 1, groupSize));
    auto program = inTeams(gpu, programForBlocks("contract_blocks", weight.type, rows, linesOfTeam));
    if (gpu.capabilities().wideAddresses)
        program.variant = "FLOAT32_ADDRESS64";
    const auto aligned = x.offset() % 4 == 0 ? x : copyOf(gpu, x, x.dtype());
    auto result = gpu.allocate({DType::Float32, {rows, lines}});
    gpu.launch({program, divideUp(teams * lanes, groupSize), &result,
        {&aligned, &weight.rows, weight.scales ? &weight.scales : nullptr}, {},
        {lines, turns, lanes, groupsOfPair(weight)}, effortOf(divideUp(turns, lanes) * linesOfTeam * (2 + rows))});
    return result;
}

} // namespace tensorscope::gpu
