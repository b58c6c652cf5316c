#pragma once

#include "core/formats/Destination.h"
#include "core/formats/onnx/Fields.h"

namespace tensorscope {

/// The bytes of an ONNX file for a model whose layers are in ONNX's vocabularies. Constants that no layer makes become
/// initializers. ONNX's checker wants a type and a shape on each input and output, so declare those.
/// Fails, naming it, for a tensor whose values the model does not hold.
std::string toOnnx(const Model& model);

/// Replaces the file in one step.
void writeOnnx(const Destination& destination, const Model& model);

namespace onnx {

/// A NodeProto and an AttributeProto.
Fields nodeFields(const Graph& graph, const Layer& layer);
Fields attributeFields(std::string_view name, const Attribute& attribute);

} // namespace onnx

} // namespace tensorscope
