#pragma once

#include "core/tensor/Error.h"
#include "core/tensor/Tensor.h"
#include "gpu/device/Effort.h"
#include "gpu/device/Shaders.h"
#include "gpu/kernels/Geometry.h"
#include "gpu/kernels/Tiles.h"

#include <limits>

namespace tensorscope::gpu {

/// Threads to a group, in all shaders but the tiled ones.
constexpr std::int64_t groupSize = 256;
/// Shaders index with int32.
constexpr std::int64_t mostElements = std::numeric_limits<std::int32_t>::max();

constexpr std::int64_t divideUp(std::int64_t dividend, std::int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/// Of a group in which each thread fetches and combines so many values, one after the other.
constexpr Effort effortOf(std::int64_t turns)
{
    constexpr double workPerValue = 64;
    return {workPerValue * groupSize * static_cast<double>(turns), static_cast<double>(turns)};
}

/// The type in which shaders compute a type's values.
DType computeType(DType type);
/// The build of a shader that computes the input's type, with further specialisation constants from id 3 on.
Program programFor(std::string_view name, DType input, DType result, std::initializer_list<std::uint32_t> own = {});

/// One run of a shader. The other side is shaders/include/launch.glsl.
struct Dispatch {
    Program program;
    std::int64_t groups = 0;
    const Tensor* result = nullptr;
    /// The shader's first, second and third. Those left out have the address 0.
    std::array<const Tensor*, 3> inputs{};
    Geometry geometry;
    /// The shader's own push constants, in their order; each becomes 32 bits.
    std::vector<std::int64_t> parameters;
    Effort effort = effortOf(1);
    /// What the shader reaches through addresses that it finds in memory.
    std::span<const Tensor> indirectInputs;
    /// Whether it writes other elements of the buffer that the dispatch before it wrote.
    bool sharesResult = false;
    /// For a shader that checks indices: the operation to blame, and the size of the indexed axis.
    std::string_view checkedOperation;
    std::int64_t checkedSize = 0;
};

/// What kernels need of a device, without Vulkan's types.
class Launcher {
public:
    virtual ~Launcher() = default;

    virtual const Capabilities& capabilities() const = 0;
    /// A row-major tensor with undefined values.
    virtual Tensor allocate(TensorType type) = 0;
    virtual Tensor send(const Data& data) = 0;
    /// The values of contiguous tensors. Waits.
    virtual std::vector<Data> fetch(std::span<const Tensor> tensors) = 0;
    /// The device address of the element at a tensor's offset.
    virtual std::uint64_t addressOf(const Tensor& tensor) const = 0;
    /// One that is too much work for a batch is split, and fails between its parts if its interval is cancelled.
    virtual void launch(const Dispatch& dispatch) = 0;
    /// Whether a program has been launched or foreseen.
    virtual bool knows(const Program& program) const = 0;
    /// Says that a program may soon be launched, so that it can be compiled meanwhile.
    virtual void foresee(const Program& program) = 0;
    virtual Tiler& tiler() = 0;
};

} // namespace tensorscope::gpu
