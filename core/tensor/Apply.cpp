#include "core/tensor/Apply.h"

#include "core/tensor/Backend.h"

namespace tensorscope {

Backend& meetingPlace(Backend& a, Backend& b)
{
    if (&a == &b || &a.host() == &b)
        return a;
    if (&b.host() == &a)
        return b;
    fail("cannot combine a tensor on {} with one on {}; move one of them first", a.info().id, b.info().id);
}

Tensor applyKernel(const Kernel& kernel, std::vector<Tensor> inputs, const TensorType& result)
{
    Backend* backend = &inputs.front().backend();
    for (const auto& input : inputs)
        backend = &meetingPlace(*backend, input.backend());
    for (auto& input : inputs) {
        if (&input.backend() != backend)
            input = input.to(*backend);
    }
    return backend->run(kernel, inputs, result);
}

} // namespace tensorscope
