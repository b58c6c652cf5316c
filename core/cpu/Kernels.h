#pragma once

#include "core/cpu/Workspace.h"
#include "core/tensor/KernelCall.h"
#include "core/tensor/Packed.h"

/// One function for each kernel of Primitive.h, under the contract of Backend::compute(). Some can also apply an
/// epilogue to their float32 result.
namespace tensorscope::cpu {

class InPlaceChain;

using Inputs = std::span<const Tensor>;

Tensor compute(const primitive::Copy& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Concat& kernel, Inputs inputs, const TensorType& type, Workspace& work,
    const InPlaceChain* epilogue = nullptr);
Tensor compute(const primitive::Pad& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Gather& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Scatter& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Unary& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Binary& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Ternary& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Reduce& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::ArgReduce& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Scan& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Sort& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Softmax& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Normalize& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::MatMul& kernel, Inputs inputs, const TensorType& type, Workspace& work,
    const InPlaceChain* epilogue = nullptr);
Tensor compute(const primitive::Conv& kernel, Inputs inputs, const TensorType& type, Workspace& work,
    const InPlaceChain* epilogue = nullptr);
Tensor compute(const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::Pool& kernel, Inputs inputs, const TensorType& type, Workspace& work);
Tensor compute(const primitive::PoolGradient& kernel, Inputs inputs, const TensorType& type, Workspace& work);

/// The same for Backend's runChain(), computeInPlace(), unpack() and computeOnBlocks().
Tensor compute(const Chain& chain, Inputs inputs, const TensorType& type, Workspace& work);
void overwrite(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start);
Tensor unpack(const Packed& weight, Workspace& work);
Tensor multiplyByBlocks(const Tensor& x, const Packed& weight, Workspace& work);

} // namespace tensorscope::cpu
