#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

namespace tensorscope::gpu {
namespace {

std::int64_t valuesIn(BlockType type, std::int64_t bytes)
{
    return bytes / layoutOf(type).bytes * layoutOf(type).values;
}

Program programForBlocks(std::string_view name, BlockType type, std::int64_t rows = 1)
{
    return programFor(
        name, DType::Float32, DType::Float32, {static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(rows)});
}

} // namespace

bool canRead(BlockType type, const Tensor& rows)
{
    return valuesIn(type, rows.size()) <= mostElements;
}

Tensor unpack(Launcher& gpu, BlockType type, const Tensor& rows)
{
    auto result = gpu.allocate({DType::Float32, {rows.size(0), valuesIn(type, rows.size(1))}});
    const auto quads = result.size() / 4;
    gpu.launch(
        {programForBlocks("unpack", type), divideUp(quads, groupSize), &result, {&rows}, {}, {quads}, effortOf(4)});
    return result;
}

Tensor multiplyByBlocks(Launcher& gpu, const Tensor& x, BlockType type, const Tensor& rows)
{
    const auto groups = x.size(1) / groupValues;
    // A lane takes a group at a time.
    const auto lanes = lanesFor(rows.size(0), groups * 4, true);
    auto result = gpu.allocate({DType::Float32, {x.size(0), rows.size(0)}});
    gpu.launch({inTeams(gpu, programForBlocks("contract_blocks", type, x.size(0))),
        divideUp(rows.size(0) * lanes, groupSize), &result, {&x, &rows}, {}, {rows.size(0), groups, lanes},
        effortOf(divideUp(groups, lanes) * 4 * (1 + x.size(0)))});
    return result;
}

} // namespace tensorscope::gpu
