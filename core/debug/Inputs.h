#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// Shapes by the input that they are for.
using InputShapes = std::map<ValueId, Shape>;

/// "batch×3×224×224", with "?" for a dynamic axis that has no name, or for an unknown rank.
std::string declaredShapeText(const Value& value);
/// Reads "1x3x224x224"; "×", commas and spaces also separate.
Shape parseShape(std::string_view text);

/// Whether the model allows this shape for the value.
bool allowsShape(const Value& value, const Shape& shape);
/// Fails, with both shapes named, unless it does.
void checkShape(const Value& value, const Shape& shape);
/// An array as the model wants it: in the declared type, and with a batch axis of 1 if it lacks that. Fails if the
/// shape does not fit, or if the values would not survive as integers.
Data conform(const Data& data, const Value& value);

/// A shape for every input that can have one. A dynamic axis takes the size that its name has in the given shapes,
/// or a usual one: 1 for a batch, 3×224×224 for a picture, 16 for a sequence.
InputShapes completeShapes(const Graph& graph, const InputShapes& given);

/// The rows of the table that an input indexes, perhaps after a few reshapes or casts; 0 if it is no index.
std::int64_t tableRows(const Graph& graph, ValueId input);

/// The same values for the same seed and input on every machine: standard normal for floats, ones for a mask, and
/// valid rows for indices into a table.
Data randomInput(const Graph& graph, ValueId input, const Shape& shape, std::uint64_t seed);

} // namespace tensorscope
