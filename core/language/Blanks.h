#pragma once

#include "core/language/Logits.h"

namespace tensorscope {

/// Where a model answers: at the text's first mask token if it fills in blanks, as BERT does, and else after the last
/// token. It is counted from the end of the logits' positions.
std::int64_t answerPositionIn(const Model& model, const PreparedInputs& inputs, const Tensor& logits);

} // namespace tensorscope
