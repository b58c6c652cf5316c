#include "core/train/Optimiser.h"

#include "core/tensor/Error.h"
#include "core/tensor/Operations.h"

#include <cmath>

namespace tensorscope {

void Optimiser::setOptions(const OptimiserOptions& options)
{
    if (!std::isfinite(options.rate) || options.rate < 0)
        fail("the learning rate must be a number that is not negative, not {}", options.rate);
    if (!(options.momentum >= 0 && options.momentum <= 1))
        fail("the momentum must be from 0 to 1, not {}", options.momentum);
    if (options.method != m_options.method)
        m_memories.clear();
    m_options = options;
}

Tensor Optimiser::step(ValueId id, const Tensor& weight, const Tensor& gradient)
{
    auto& [first, second, steps] = m_memories[id];
    if (m_options.method == OptimiserOptions::Method::Sgd) {
        first = first && m_options.momentum > 0 ? multiplyAdd(first, m_options.momentum, gradient) : gradient;
        return multiplyAdd(first, -m_options.rate, weight);
    }
    constexpr double beta1 = 0.9;
    constexpr double beta2 = 0.999;
    constexpr double epsilon = 1e-8;
    // The moments are kept without their factors of 1 − β, which saves two passes over each weight.
    const auto square = gradient * gradient;
    first = first ? multiplyAdd(first, beta1, gradient) : gradient;
    second = second ? multiplyAdd(second, beta2, square) : square;
    ++steps;
    const auto firstFactor = (1 - beta1) / (1 - std::pow(beta1, steps));
    const auto spreadFactor = std::sqrt((1 - beta2) / (1 - std::pow(beta2, steps)));
    const auto direction = first / (sqrt(second) + epsilon / spreadFactor);
    return multiplyAdd(direction, -m_options.rate * firstFactor / spreadFactor, weight);
}

} // namespace tensorscope
