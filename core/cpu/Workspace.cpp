#include "core/cpu/Workspace.h"

#include "core/cpu/Convert.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Backend.h"

namespace tensorscope::cpu {

std::shared_ptr<std::byte> Workspace::allocateBytes(std::size_t count) const
{
    return memory.allocate(count, isInShare() ? nullptr : &preparation);
}

Tensor Workspace::allocate(TensorType type, const Order& order) const
{
    const auto byteCount = type.byteCount();
    auto buffer = std::make_shared<HostBuffer>(backend.shared_from_this(), allocateBytes(byteCount), byteCount);
    auto strides = denseStrides(type.shape, order);
    return {std::move(buffer), std::move(type), std::move(strides), 0};
}

Tensor Workspace::zeros(TensorType type, const Order& order) const
{
    auto tensor = allocate(std::move(type), order);
    std::memset(bytesOf(tensor), 0, tensor.byteCount());
    return tensor;
}

Tensor Workspace::copy(const Tensor& tensor, DType dtype, const Order& order) const
{
    auto result = allocate({dtype, tensor.shape()}, order);
    convert(tensor, result);
    return result;
}

Tensor Workspace::dense(const Tensor& tensor, DType dtype, const Order& order) const
{
    return tensor.dtype() == dtype && isDense(tensor, order) ? tensor : copy(tensor, dtype, order);
}

Tensor Workspace::narrowed(const Tensor& tensor, DType dtype) const
{
    return tensor.dtype() == dtype ? tensor : copy(tensor, dtype, orderOf(tensor));
}

} // namespace tensorscope::cpu
