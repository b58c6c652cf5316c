#pragma once

#include "core/formats/pytorch/ProgramFiles.h"

/// The schema's Argument and TensorMeta, as a layer has them.
namespace tensorscope::pytorch {

/// The name in an argument that is a tensor or a symbolic number; null for any other.
const std::string* nameIn(const Json& argument);
/// A list of tensors or of symbolic numbers as one argument for each; any other argument alone.
std::vector<Json> elementsOf(const Json& argument);
/// A node's outputs, with such lists taken apart.
std::vector<Json> resultsOf(const Json& node);
/// As aten::Arguments describes it. Nothing for None, and for tensors.
std::optional<Attribute> attributeOf(const Json& argument);

/// Gives a value the type and the shape of a tensor, or of a symbolic number.
void declareAs(Value& value, const Json& argument, const Json& meta);
/// Whether PyTorch can give a tensor another's shape without copying it.
bool canBeViewedAs(const Json& meta, const Json& other);
/// Whether two tensors have one device, type and order in memory.
bool areLaidOutAlike(const Json& meta, const Json& other);
/// Tells as_strided the order of its input's axes in memory, if that has no gaps and begins with it.
void noteMemoryOrder(Layer& layer, const Json& meta);

} // namespace tensorscope::pytorch
