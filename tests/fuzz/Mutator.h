#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope::fuzz {

/// An ONNX file with an extreme attribute, value, shape or type in one place; nothing if the bytes are no model.
/// Changes to single bytes seldom get past a protocol buffer's lengths.
std::optional<std::string> mutatedModel(std::string_view bytes, unsigned seed);

/// JSON with one of its numbers made extreme; nothing if it has none.
std::optional<std::string> mutatedNumber(std::string_view text, unsigned seed);

} // namespace tensorscope::fuzz
