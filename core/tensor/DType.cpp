#include "core/tensor/DType.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

struct Description {
    std::string_view name;
    std::size_t size;
};

constexpr std::array<Description, 13> descriptions{
    {{"bool", 1}, {"uint8", 1}, {"int8", 1}, {"uint16", 2}, {"int16", 2}, {"uint32", 4}, {"int32", 4}, {"uint64", 8},
        {"int64", 8}, {"float16", 2}, {"bfloat16", 2}, {"float32", 4}, {"float64", 8}}};

} // namespace

std::size_t sizeOf(DType type)
{
    return descriptions[static_cast<std::size_t>(type)].size;
}

std::string_view nameOf(DType type)
{
    return descriptions[static_cast<std::size_t>(type)].name;
}

std::optional<DType> dtypeNamed(std::string_view name)
{
    const auto* found = std::ranges::find(descriptions, name, &Description::name);
    if (found == descriptions.end())
        return std::nullopt;
    return static_cast<DType>(found - descriptions.begin());
}

DType promote(DType a, DType b)
{
    const auto [low, high] = std::minmax(a, b);
    if (low == DType::Float16 && high == DType::BFloat16)
        return DType::Float32;
    if (!isInteger(low) || !isInteger(high) || isSigned(low) == isSigned(high))
        return high;
    const auto signedType = isSigned(a) ? a : b;
    const auto unsignedSize = sizeOf(isSigned(a) ? b : a);
    if (sizeOf(signedType) > unsignedSize)
        return signedType;
    return unsignedSize == 1 ? DType::Int16 : unsignedSize == 2 ? DType::Int32 : DType::Int64;
}

} // namespace tensorscope
