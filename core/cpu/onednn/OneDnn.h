#pragma once

#include "core/cpu/Convolution.h"
#include "core/cpu/Product.h"

namespace tensorscope::cpu {

class Plans;

/// The float32 fast path. Each function returns false, having written nothing, if oneDNN has no fast code for it.
/// Safe to use from several threads.
class OneDnn {
public:
    OneDnn();
    ~OneDnn();
    OneDnn(const OneDnn&) = delete;
    OneDnn& operator=(const OneDnn&) = delete;

    /// The weight that these read may have any floating type and strides. The bias is dense, or absent.
    bool computeY(const Convolution& convolution, const Tensor& bias, Workspace& work);
    bool computeX(const Convolution& convolution, Workspace& work);
    bool computeWeight(const Convolution& convolution, Workspace& work);
    static void multiply(const Product<float>& product);
    /// multiply() compiles its code on first use, which can take a tenth of a second. This has it do so for such a
    /// product now, as preparation, and leaves nonsense in c.
    void rehearse(Product<float> product, Workspace& work);

private:
    std::unique_ptr<Plans> m_plans;
};

} // namespace tensorscope::cpu
