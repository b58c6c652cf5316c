#pragma once

#include "core/tensor/Tensor.h"

#include <utility>
#include <vector>

namespace tensorscope::cpu {

struct Packing;

/// The CPU backend's memory.
class HostBuffer : public Buffer {
public:
    HostBuffer(std::shared_ptr<Backend> backend, std::shared_ptr<std::byte> bytes, std::size_t byteCount)
        : Buffer(std::move(backend), byteCount), m_bytes(std::move(bytes))
    {
    }

    const std::shared_ptr<std::byte>& bytes() const { return m_bytes; }
    /// A constant's copies in the layouts that kernels prefer, oldest first; see packedOnce().
    std::shared_ptr<std::vector<Packing>>& packings() { return m_packings; }

private:
    std::shared_ptr<std::byte> m_bytes;
    std::shared_ptr<std::vector<Packing>> m_packings;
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
