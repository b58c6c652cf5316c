#include "gpu/kernels/Launcher.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

std::string_view variantFor(DType type)
{
    switch (computeType(type)) {
    case DType::Float32:
        return "FLOAT32";
    case DType::Float64:
        return "FLOAT64";
    case DType::UInt32:
        return "UINT32";
    case DType::Int64:
        return "INT64";
    case DType::UInt64:
        return "UINT64";
    default:
        return "INT32";
    }
}

} // namespace

DType computeType(DType type)
{
    if (sizeOf(type) >= 4)
        return type;
    return isFloating(type) ? DType::Float32 : DType::Int32;
}

Program programFor(std::string_view name, DType input, DType result, std::initializer_list<std::uint32_t> own)
{
    Program program{
        name, variantFor(input), {groupSize, static_cast<std::uint32_t>(input), static_cast<std::uint32_t>(result)}};
    std::ranges::copy(own, program.constants.begin() + 3);
    return program;
}

} // namespace tensorscope::gpu
