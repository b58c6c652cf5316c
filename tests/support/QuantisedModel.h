#pragma once

#include "tests/support/OnnxBytes.h"

namespace tensorscope::test {

/// -100, -1, 0, 1.5, 100 and 200, the input of quantisedModel().
inline const std::vector<float> quantisedModelInput{-100, -1, 0, 1.5, 100, 200};

/// The layer "quantise" makes int8 of x, with scale 0.5 and zero point 3: -128, 1, 3, 6, 127 and 127. "turn" transposes
/// those. "weigh" dequantises the weight [[2, 127], [4, -6]] with a scale for each row, 0.5 and 2.
inline std::string quantisedModel()
{
    using namespace proto;
    constexpr int int8 = 3;
    const auto axis = text(5, text(1, "axis") + integer(3, 0) + integer(20, 2));
    return model(node("QuantizeLinear", {"x", "scale", "zero"}, "q", text(3, "quantise"))
        + node("Transpose", {"q"}, "turned", text(3, "turn"))
        + node("DequantizeLinear", {"w", "scales"}, "weighed", text(3, "weigh") + axis)
        + weight(tensor("scale", {}) + text(9, raw({0.5}))) + weight(tensor("zero", {}, int8) + text(9, "\x03"))
        + weight(tensor("w", {2, 2}, int8) + text(9, "\x02\x7f\x04\xfa"))
        + weight(tensor("scales", {2}) + text(9, raw({0.5, 2}))) + input("x", {integer(1, 2), integer(1, 3)})
        + output("turned") + output("weighed"));
}

} // namespace tensorscope::test
