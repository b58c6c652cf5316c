#pragma once

#include "tests/support/OnnxBytes.h"

namespace tensorscope::test {

/// A model whose Loop "turns" gives y = w × noise three times over. The layer "noise" is a RandomUniformLike with
/// further fields, and w is four ones.
inline std::string drawingLoop(const std::string& fields = {})
{
    using namespace proto;
    const auto body = node("RandomUniformLike", {"w"}, "drawn", text(3, "noise") + fields)
        + node("Mul", {"w", "drawn"}, "row") + node("Identity", {"c"}, "more") + input("i", {}, 7) + input("c", {}, 9)
        + output("more") + output("row");
    return model(weight(tensor("w", {4}) + text(9, raw({1, 1, 1, 1}))) + weight(tensor("three", {}, 7) + integer(7, 3))
        + node("Loop", {"three", ""}, "y", text(3, "turns") + text(5, text(1, "body") + text(6, body) + integer(20, 5)))
        + output("y"));
}

} // namespace tensorscope::test
