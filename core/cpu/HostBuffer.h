#pragma once

#include "core/tensor/Tensor.h"

#include <utility>

namespace tensorscope::cpu {

struct PackedWeights;

/// The CPU backend's memory.
class HostBuffer : public Buffer {
public:
    HostBuffer(std::shared_ptr<Backend> backend, std::shared_ptr<std::byte> bytes, std::size_t byteCount)
        : Buffer(std::move(backend), byteCount), m_bytes(std::move(bytes))
    {
    }

    const std::shared_ptr<std::byte>& bytes() const { return m_bytes; }
    /// A constant's copies in the layouts that oneDNN prefers, which guards them.
    std::shared_ptr<PackedWeights>& packed() { return m_packed; }

private:
    std::shared_ptr<std::byte> m_bytes;
    std::shared_ptr<PackedWeights> m_packed;
};

inline HostBuffer& bufferOf(const Tensor& tensor)
{
    return static_cast<HostBuffer&>(*tensor.buffer());
}

/// Where a tensor's first element lies. Only the kernel that allocated a tensor writes through this.
inline std::byte* bytesOf(const Tensor& tensor)
{
    return bufferOf(tensor).bytes().get() + tensor.offset() * static_cast<std::int64_t>(sizeOf(tensor.dtype()));
}

template <typename T>
T* elementsOf(const Tensor& tensor)
{
    return reinterpret_cast<T*>(bytesOf(tensor));
}

} // namespace tensorscope::cpu
