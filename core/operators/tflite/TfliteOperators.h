#pragma once

namespace tensorscope {

class Registry;

/// TensorFlow Lite's builtin operators, under "tflite", by their names in its schema. They are written over
/// TensorFlow's. On integers they give the bits of LiteRT's reference kernels.
void addTfliteOperators(Registry& registry);

} // namespace tensorscope
