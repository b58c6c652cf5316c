#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Tensor.h"

namespace tensorscope {

struct OptimiserOptions {
    enum class Method : std::uint8_t { Sgd, Adam };

    Method method = Method::Sgd;
    double rate = 0.01;
    double momentum = 0; ///< of SGD
};

/// SGD with momentum, or Adam with β = (0.9, 0.999) and ε = 10⁻⁸, each as PyTorch defines it.
class Optimiser {
public:
    /// Fails for a negative rate or momentum.
    explicit Optimiser(const OptimiserOptions& options) { setOptions(options); }

    /// What it remembers of earlier gradients stays, unless the method changes.
    void setOptions(const OptimiserOptions& options);
    /// A weight's next values.
    Tensor step(ValueId id, const Tensor& weight, const Tensor& gradient);

private:
    struct Memory {
        Tensor first;
        Tensor second;
        int steps = 0;
    };

    OptimiserOptions m_options;
    std::map<ValueId, Memory> m_memories;
};

} // namespace tensorscope
