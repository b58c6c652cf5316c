#pragma once

#include "core/graph/Graph.h"

/// TensorFlow Lite keeps what a tensor's integers stand for with the tensor. Here each layer that makes or reads it has
/// that in its attributes, such as `input0_scale`, `input0_zero_point` and `input0_axis`.
namespace tensorscope::tflite {

/// real = (integer - zero point) × scale. Each list has one number, or one for each position along the axis.
struct Scales {
    std::vector<double> scales;
    std::vector<std::int64_t> zeroPoints;
    std::int64_t axis = 0;
};

/// "input0" or "output0", for a QuantisedSlot's slot.
std::string slotName(int slot);
void stateScales(Layer& layer, std::string_view slot, Scales scales);
bool hasScales(const Layer& layer, std::string_view slot);
/// Nothing if the layer states none.
std::optional<Scales> scalesIn(const Layer& layer, std::string_view slot);

} // namespace tensorscope::tflite
