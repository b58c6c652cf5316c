#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

// A sequence is a vector of its items' elements, end to end, that knows their shapes. So it is moved, summarised and
// differentiated like any tensor; but changing one copies all of it.

/// The items are converted to the type.
Tensor sequenceOf(const std::vector<Tensor>& items, DType dtype, Backend& backend);
/// These fail unless the tensor is a sequence.
std::int64_t lengthOf(const Tensor& sequence);
std::vector<Tensor> itemsOf(const Tensor& sequence);
/// A negative position counts from the end.
Tensor itemAt(const Tensor& sequence, std::int64_t position);
Tensor withItemInserted(const Tensor& sequence, std::int64_t position, const Tensor& item);
Tensor withItemErased(const Tensor& sequence, std::int64_t position);

/// An optional without a value. One with a value is that value.
Tensor emptyOptional(Backend& backend);
bool isEmptyOptional(const Tensor& x);

} // namespace tensorscope
