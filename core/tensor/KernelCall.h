#pragma once

#include "core/tensor/Tensor.h"

#include <array>
#include <functional>

/// What a backend needs to have its kernels recorded, fused and replayed; core/plan does that.
namespace tensorscope {

/// Elementwise kernels of float32 in one pass over memory. Each is computed as it would be alone, so the bits are the
/// same. The inputs are float32 or bool and have the result's shape, and the last link gives the result.
struct Chain {
    static constexpr std::size_t mostInputs = 6;
    static constexpr std::size_t mostLinks = 10;
    static constexpr std::size_t mostAxes = 8;

    struct Link {
        std::variant<std::monostate, UnaryOp, BinaryOp, TernaryOp> op; ///< the first only copies
        /// An input's position, or mostInputs plus that of an earlier link. Exponents and bounds are always inputs.
        std::array<std::uint8_t, 3> operands{};
    };

    std::vector<Link> links;
    Strides strides; ///< of the result, which leave no gaps
};

/// A chain that is all that reads a kernel's result, so that the kernel need not store that.
struct Epilogue {
    const Chain& chain;
    /// The first has no buffer: it is all of the kernel's result, in the order in which that would lie in memory.
    std::span<const Tensor> inputs;
    TensorType result;
};

/// A kernel, with all that decides how it is computed.
struct KernelCall {
    enum class Way : std::uint8_t {
        Full,
        Half, ///< as Precision has these two
        OnBytes, ///< as by Backend::runOnBytes()
        InPlace ///< a Concat, as by overwrite()
    };

    Kernel kernel;
    Way way = Way::Full;
};

/// Is shown what one thread has a backend do.
class KernelObserver {
public:
    virtual ~KernelObserver() = default;

    virtual void computed(const KernelCall& call, std::span<const Tensor> inputs, const Tensor& result) = 0;
    /// Its values have gone to the host, where they may decide anything.
    virtual void read(const Tensor& tensor) = 0;
    /// The kernels that follow belong to such an interval, or with the tag -1 to none.
    virtual void entered(std::int64_t tag, bool isTimed) = 0;
};

/// Kernels that a device has ready to submit, over memory that stays theirs.
class KeptCommands {
public:
    virtual ~KeptCommands() = default;

    /// Writes all their results again, for inputs that lie in their buffers as the first ones did. False if it was
    /// cancelled on the way.
    virtual bool run(std::span<const Tensor> inputs, const std::function<bool()>& isCancelled) = 0;
};

} // namespace tensorscope
