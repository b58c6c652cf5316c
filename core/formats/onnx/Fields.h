#pragma once

#include "core/graph/Graph.h"
#include "core/graph/LowBits.h"

#include <string>
#include <string_view>

namespace tensorscope::onnx {

/// The most bytes that a protocol buffer can hold.
constexpr std::size_t largestProtocolBuffer = (std::size_t{1} << 31) - 1;

/// A message that is being written. Unlike protozero's nested writers it keeps empty messages, which have a meaning:
/// an empty shape is a scalar's.
class Fields {
public:
    Fields& integer(std::uint32_t number, std::int64_t value);
    Fields& real(std::uint32_t number, float value);
    /// A string or a nested message. Fails if the whole would outgrow a protocol buffer.
    Fields& text(std::uint32_t number, std::string_view bytes);
    Fields& message(std::uint32_t number, const Fields& inner) { return text(number, inner.m_bytes); }
    /// Fields that are already encoded.
    Fields& verbatim(std::string_view bytes);

    std::string take() { return std::move(m_bytes); }

private:
    void expectRoomFor(std::string_view bytes) const;

    std::string m_bytes;
};

/// ONNX's number for the type of this NumPy name, or 0.
std::int64_t elementTypeNumber(std::string_view name);

/// A TensorProto with raw values, in a low-bit type if one is given. Fails for a value that this does not have.
Fields tensorFields(std::string_view name, const Data& data, const LowBitType* lowBits = nullptr);
/// A ValueInfoProto, with as much of the type and shape as is known.
Fields declarationFields(const Value& value);

} // namespace tensorscope::onnx
