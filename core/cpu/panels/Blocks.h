#pragma once

#include "core/cpu/Product.h"

namespace tensorscope::cpu {
class InPlaceChain;
} // namespace tensorscope::cpu

namespace tensorscope::cpu::panels {

/// Whether multiply() is quicker for these sizes than oneDNN. False on a processor that it has no code for.
bool suits(std::int64_t m, std::int64_t n);

/// Reads b where it lies, a block at a time, so that a weight needs no second copy. The bias, if there is one, has an
/// element for each column, and the product must then not accumulate. No bit depends on m or on the threads.
/// An epilogue needs all of a dense c.
void multiply(const Product<float>& product, const float* bias = nullptr, const InPlaceChain* epilogue = nullptr);

/// The floats that a k × n matrix takes when it is packed as a whole.
std::int64_t packedSize(std::int64_t k, std::int64_t n);
void packWhole(const Matrix<const float>& b, std::int64_t k, std::int64_t n, float* packed);
/// The same product on this thread, with the elements of b as packWhole() leaves them.
void multiplyPacked(const Product<float>& product);

} // namespace tensorscope::cpu::panels
