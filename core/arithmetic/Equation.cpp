#include "core/arithmetic/Equation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope {

double Term::value() const
{
    double product = isNegated ? -1 : 1;
    for (const auto& factor : factors)
        product = factor.divides ? product / factor.value : product * factor.value;
    return product;
}

std::vector<std::size_t> Equation::largest(std::size_t most) const
{
    std::vector<double> weights;
    for (const auto& term : terms) {
        const auto share = term.value();
        weights.push_back(std::isnan(share) ? HUGE_VAL
                : function == "max"         ? share
                : function == "min"         ? -share
                                            : std::abs(share));
    }
    std::vector<std::size_t> order(terms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t term) { return weights[term]; });
    order.resize(std::min(most, order.size()));
    std::ranges::sort(order);
    return order;
}

} // namespace tensorscope
