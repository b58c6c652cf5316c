#pragma once

#include "core/tensor/KernelCall.h"
#include "core/tensor/Packed.h"
#include "core/tensor/Precision.h"
#include "gpu/kernels/Launcher.h"

namespace tensorscope::gpu {

using Inputs = std::span<const Tensor>;

/// Whether a device can compute a kernel for these types and sizes.
bool canCompute(const Capabilities& device, const Kernel& kernel, Inputs inputs, const TensorType& type);

// Each records the dispatches of a kernel that canCompute(), and gives its row-major result.
Tensor compute(Launcher& gpu, const primitive::Copy& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Concat& kernel, Inputs inputs, const TensorType& type,
    const Epilogue* epilogue = nullptr);
Tensor compute(Launcher& gpu, const primitive::Pad& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Gather& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Scatter& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Unary& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Binary& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Ternary& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Reduce& kernel, Inputs inputs, const TensorType& type,
    const Epilogue* epilogue = nullptr);
Tensor compute(Launcher& gpu, const primitive::ArgReduce& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Scan& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Sort& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Softmax& kernel, Inputs inputs, const TensorType& type,
    const Epilogue* epilogue = nullptr);
Tensor compute(Launcher& gpu, const primitive::Normalize& kernel, Inputs inputs, const TensorType& type,
    const Epilogue* epilogue = nullptr);
Tensor compute(Launcher& gpu, const primitive::MatMul& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Conv& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::Pool& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const primitive::PoolGradient& kernel, Inputs inputs, const TensorType& type);

/// The same for any of the four products, in either precision. The epilogue may be null.
Tensor multiply(Launcher& gpu, const KernelCall& call, Inputs inputs, const TensorType& type, const Epilogue* epilogue);

/// The same for Backend's functions of these names.
Tensor runWithEpilogue(
    Launcher& gpu, const KernelCall& call, Inputs inputs, const TensorType& type, const Epilogue& epilogue);
Tensor computeOnBytes(Launcher& gpu, const Kernel& kernel, Inputs inputs, const TensorType& type);
Tensor compute(Launcher& gpu, const Chain& chain, Inputs inputs, const TensorType& type);
void overwrite(Launcher& gpu, const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start);
/// Whether a shader's indices reach all of these rows of blocks, as the next one needs.
bool canRead(const Packed& weight);
/// To float32 or float16.
Tensor unpack(Launcher& gpu, const Packed& weight, DType dtype);
/// As Backend::computeOnBlocks(). The epilogue may be null.
Tensor multiplyByBlocks(
    Launcher& gpu, const Tensor& x, const Packed& weight, Precision precision, const Epilogue* epilogue);

/// Copies x into the result, with its first element at an offset there.
void place(Launcher& gpu, const Tensor& x, const Tensor& result, std::int64_t offset = 0);

/// A row-major copy in any type.
inline Tensor copyOf(Launcher& gpu, const Tensor& x, DType dtype)
{
    return compute(gpu, primitive::Copy{}, {&x, 1}, {dtype, x.shape()});
}

/// The optional input at a position, or null.
inline const Tensor* optionalInput(Inputs inputs, std::size_t position)
{
    return position < inputs.size() && inputs[position] ? &inputs[position] : nullptr;
}

} // namespace tensorscope::gpu
