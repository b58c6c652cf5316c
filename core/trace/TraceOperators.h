#pragma once

#include "core/operators/Registry.h"

namespace tensorscope {

/// The vocabulary of what only a traced program can do:
/// - Detach(x) is x, through which no gradient passes.
/// - Gradient(x, …) is the gradient, with respect to x, of the sum of what its `function` makes of the inputs.
/// - Function(…) is what its `forward` makes of the inputs. Its `rule` is given the first `arguments` of them, the
///   result, the upstream gradient and then the other inputs, and gives those arguments' gradients.
constexpr std::string_view traceVocabulary = "tensorscope";

/// The attribute, of a layer of any vocabulary, that names for each input the type that it is converted to first.
constexpr auto conversionsKey = "converts";

/// x under a node of its own, whose gradient is only what comes through that.
Tensor withOwnHistory(const Tensor& x);

/// standardOperators() with that attribute, and that vocabulary.
std::shared_ptr<const Registry> operatorsForTraces();

} // namespace tensorscope
