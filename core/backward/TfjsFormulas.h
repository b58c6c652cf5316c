#pragma once

#include "core/autodiff/Formula.h"
#include "core/graph/Graph.h"

#include <variant>

namespace tensorscope {

/// The rule of a TensorFlow or Keras layer: a row of its own, or the name of the ONNX operator whose rule it shares.
std::variant<const FormulaRow*, std::string_view> tfjsFormulaOf(const Layer& layer);

} // namespace tensorscope
