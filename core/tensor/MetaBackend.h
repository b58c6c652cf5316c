#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope {

/// Asking the meta backend for values, which it does not have.
class ValuesUnknown : public Error {
public:
    ValuesUnknown() : Error("its shape depends on values that only a run gives") {}
};

/// A backend that works out shapes, types and costs, and neither computes nor allocates. The host, a CPU backend,
/// does the shape arithmetic.
std::shared_ptr<Backend> makeMetaBackend(std::shared_ptr<Backend> host);

/// A tensor of this type on a meta backend.
Tensor placeholder(const TensorType& type, Backend& meta);

} // namespace tensorscope
