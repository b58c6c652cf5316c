#pragma once

#include "core/operators/Traits.h"
#include "core/tensor/Elementwise.h"

namespace tensorscope::tensorflow {

/// An activation without parameters, by Keras 3's name. Throws Unsupported for one that is unknown.
Tensor activated(std::string_view name, const Tensor& x);
/// Makes the traits of a layer that hands values on, or of a product, into those of one that then applies it.
void endWithActivation(std::string_view name, Traits& traits);
/// x where it is positive, else slope × x.
Tensor leaky(const Tensor& x, Operand slope);
/// x where it is positive, else alpha × (eˣ − 1).
Tensor exponentialLinear(const Tensor& x, double alpha);

} // namespace tensorscope::tensorflow
