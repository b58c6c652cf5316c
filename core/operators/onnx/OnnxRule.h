#pragma once

#include "core/operators/Registry.h"

namespace tensorscope::onnx {

/// An ONNX operator, for one of another vocabulary that does the same under other names.
class OnnxRule {
public:
    OnnxRule(const Registry& registry, const std::string& op);

    /// Computes on the backend of `call`.
    Results operator()(const Call& call, const std::vector<Tensor>& inputs, Attributes attributes = {}) const;

private:
    Layer m_layer;
    Compute m_compute;
};

} // namespace tensorscope::onnx
