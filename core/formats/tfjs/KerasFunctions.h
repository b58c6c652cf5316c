#pragma once

#include <span>
#include <string_view>

namespace tensorscope::tfjs {

/// A function that Keras records between its layers, and the operator that does the same.
///
/// The parameters are in the order of the operator's inputs, with spaces between them. "a|b" goes by either name.
///
/// | form | means |
/// |---|---|
/// | `a` | an input |
/// | `*a` | a list of inputs |
/// | `a>b`, `a>[b]` | the attribute b, as it is or as a list |
/// | `a=JSON` | has a default; with null it may be left out |
/// | `a!JSON` | must have this value, if it is given |
/// | `>b=JSON` | an attribute that is always so |
struct KerasFunction {
    std::string_view inTensorFlow; ///< its names in a TFOpLambda, without their modules
    std::string_view inKeras; ///< its classes in keras.ops
    std::string_view op; ///< TensorFlow's, or "keras.NAME"; some stand for a rule of the reader's
    std::string_view parameters;
};

/// A function may have several rows, of which the first that fits serves.
std::span<const KerasFunction> kerasFunctions();

} // namespace tensorscope::tfjs
