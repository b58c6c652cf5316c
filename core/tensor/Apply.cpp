#include "core/tensor/Apply.h"

#include "core/tensor/Backend.h"
#include "core/tensor/Node.h"

#include <algorithm>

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
    if (std::ranges::none_of(inputs, [](const Tensor& input) { return input.node() != nullptr; }))
        return backend->run(kernel, inputs, result);
    // A backend may use the public functions on what it is given, which must leave no trace.
    std::vector<Tensor> plain(inputs.size());
    std::ranges::transform(inputs, plain.begin(), &Tensor::detached);
    return recorded(backend->run(kernel, plain, result), kernel, inputs);
}

} // namespace tensorscope
