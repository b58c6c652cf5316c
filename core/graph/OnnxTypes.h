#pragma once

#include "core/tensor/DType.h"

#include <array>
#include <string>

/// ONNX numbers its element types, both in files and in operators' attributes.
namespace tensorscope::onnx {

/// NumPy's name for the type, which dtypeNamed() knows if it is one that can be computed with.
inline std::string elementTypeName(std::int64_t number)
{
    constexpr std::array names{"undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string",
        "bool", "float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8e4m3fn",
        "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0", "uint2", "int2"};
    return number >= 0 && number < std::ssize(names) ? names[number] : "number " + std::to_string(number);
}

} // namespace tensorscope::onnx
