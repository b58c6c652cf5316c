#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Writes ONNX files by the field numbers of onnx.proto, with none of the reader's code.
namespace tensorscope::test::proto {

inline std::string varint(std::uint64_t value)
{
    std::string bytes;
    for (; value >= 128; value /= 128)
        bytes += static_cast<char>(128 + value % 128);
    return bytes + static_cast<char>(value);
}

inline std::string integer(int field, std::int64_t value)
{
    return varint(field * 8) + varint(value);
}

/// A string, a packed list or a nested message.
inline std::string text(int field, const std::string& bytes)
{
    return varint(field * 8 + 2) + varint(bytes.size()) + bytes;
}

inline std::string raw(const std::vector<float>& values)
{
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

inline std::string entry(int field, const std::string& key, const std::string& value)
{
    return text(field, text(1, key) + text(2, value));
}

/// A TensorProto, to which its values are to be appended.
inline std::string tensor(const std::string& name, const std::vector<std::int64_t>& shape, int type = 1)
{
    std::string bytes;
    for (const auto size : shape)
        bytes += integer(1, size);
    return bytes + integer(2, type) + text(8, name);
}

// The fields of a GraphProto.

inline std::string node(const std::string& op, const std::vector<std::string>& inputs, const std::string& output,
    const std::string& more = {})
{
    std::string bytes;
    for (const auto& input : inputs)
        bytes += text(1, input);
    return text(1, bytes + text(2, output) + text(4, op) + more);
}

inline std::string weight(const std::string& tensor)
{
    return text(5, tensor);
}

/// Each axis is a Dimension message: integer(1, size) or text(2, name).
inline std::string input(const std::string& name, const std::vector<std::string>& axes, int type = 1)
{
    std::string shape;
    for (const auto& axis : axes)
        shape += text(1, axis);
    return text(11, text(1, name) + text(2, text(1, integer(1, type) + text(2, shape))));
}

inline std::string output(const std::string& name)
{
    return text(12, text(1, name));
}

inline std::string model(const std::string& graph)
{
    return integer(1, 8) + text(7, graph) + text(8, integer(2, 17));
}

} // namespace tensorscope::test::proto
