#include "core/tensor/Views.h"
#include "gpu/kernels/Chains.h"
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

Program programForBlocks(const Launcher& gpu, std::string_view name, const Packed& weight, DType result,
    std::initializer_list<std::int64_t> own = {})
{
    auto program = programFor(
        name, DType::Float32, result, {static_cast<std::uint32_t>(weight.type), gpu.capabilities().exactHalves});
    std::ranges::copy(own, program.constants.begin() + 5);
    return program;
}

std::int64_t powerOfTwoUpTo(std::int64_t number, std::int64_t least, std::int64_t most)
{
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::clamp(number, least, most))));
}

Tensor multiplyInPlace(Launcher& gpu, const Tensor& x, const Packed& weight, bool halved, const Epilogue* epilogue)
{
    const auto [rows, lines, turns] = std::array{x.size(0), weight.rows.size(0), turnsInLineOf(weight)};
    // Lines are shared only as far as enough threads are left, and registers.
    const auto linesOfTeam = powerOfTwoUpTo(lines * turns / busyThreads, 1, rows == 1 ? 4 : rows <= 4 ? 2 : 1);
    const auto teams = divideUp(lines, linesOfTeam);
    const auto lanes =
        std::min(powerOfTwoUpTo(2 * busyThreads / teams, 32, groupSize), powerOfTwoUpTo(2 * turns - 1, 1, groupSize));
    auto program =
        inTeams(gpu, programForBlocks(gpu, "contract_blocks", weight, DType::Float32, {rows, linesOfTeam, halved}));
    if (gpu.capabilities().wideAddresses)
        program.variant = "FLOAT32_ADDRESS64";
    const auto aligned = x.isContiguous() && x.offset() % 4 == 0 ? x : copyOf(gpu, x, x.dtype());
    return Destination(gpu, {DType::Float32, {rows, lines}}, epilogue)
        .launch({program, divideUp(teams * lanes, groupSize), nullptr,
            {&aligned, &weight.rows, weight.scales ? &weight.scales : nullptr}, {},
            {lines, turns, lanes, groupsOfPair(weight)}, effortOf(divideUp(turns, lanes) * linesOfTeam * (2 + rows))});
}

/// The weight as an ordinary matrix; empty if that would take too much memory.
Tensor matrixOf(Launcher& gpu, const Packed& weight, DType dtype)
{
    constexpr std::size_t mostUnpackedBytes = std::size_t{128} << 20U;
    const Shape shape{weight.rows.size(0), weight.columns()};
    if (weight.type == BlockType::F16)
        return {weight.rows.buffer(), {DType::Float16, shape}, contiguousStrides(shape), weight.rows.offset() / 2};
    return TensorType{dtype, shape}.byteCount() <= mostUnpackedBytes ? unpack(gpu, weight, dtype) : Tensor();
}

} // namespace

bool canRead(const Packed& weight)
{
    return weight.rows.size(0) * weight.columns() <= mostElements;
}

Tensor unpack(Launcher& gpu, const Packed& weight, DType dtype)
{
    auto result = gpu.allocate({dtype, {weight.rows.size(0), weight.columns()}});
    const auto turns = result.size(0) * turnsInLineOf(weight);
    gpu.launch({programForBlocks(gpu, "unpack", weight, dtype), divideUp(turns, groupSize), &result,
        {&weight.rows, weight.scales ? &weight.scales : nullptr}, {}, {turns, groupsOfPair(weight)}, effortOf(8)});
    return result;
}

Tensor multiplyByBlocks(
    Launcher& gpu, const Tensor& x, const Packed& weight, Precision precision, const Epilogue* epilogue)
{
    const bool halved = precision == Precision::Half;
    const TensorType type{DType::Float32, {x.size(0), weight.rows.size(0)}};
    if (!canRead(weight) || std::max(x.size(), elementCount(type.shape)) > mostElements)
        return {};
    if (x.size(0) <= mostRowsInPlace)
        return multiplyInPlace(gpu, x, weight, halved, epilogue);
    const auto matrix = matrixOf(gpu, weight, halved ? DType::Float16 : DType::Float32);
    const KernelCall call{primitive::MatMul{}, halved ? KernelCall::Way::Half : KernelCall::Way::Full};
    return matrix ? multiply(gpu, call, std::array{x, transpose(matrix)}, type, epilogue) : Tensor();
}

} // namespace tensorscope::gpu
