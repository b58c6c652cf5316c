#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// The bytes of an ONNX file with the weights of an edited copy of its model. Every field that holds no changed weight
/// stays byte for byte as it was. A weight that the file shared and the copy has made different gets an initializer of
/// its own. Changed external weights move into the file, and so do the others unless it is to lie `besideOriginal`.
/// Layers that the copy has gained, and attributes and metadata that it has set, are written too. If a change is inside
/// a function, the whole model is written anew.
std::string patchOnnx(const std::shared_ptr<const Source>& original, const Model& edited, bool besideOriginal);

} // namespace tensorscope
