#pragma once

#include "core/graph/Graph.h"

/// The `foreignType`s of values that hold tensors. Their `dtype` is that of those, and an optional tensor has its
/// shape.
namespace tensorscope {

constexpr std::string_view sequenceType = "sequence";
constexpr std::string_view optionalType = "optional";
constexpr std::string_view optionalSequenceType = "optional sequence";

inline bool isSequence(const Value& value)
{
    return value.foreignType == sequenceType || value.foreignType == optionalSequenceType;
}
inline bool isOptional(const Value& value)
{
    return value.foreignType == optionalType || value.foreignType == optionalSequenceType;
}

} // namespace tensorscope
