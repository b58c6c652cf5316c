#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"

namespace tensorscope::tflite {

/// Adds what TFLITE_METADATA says: the description, the first input's `mean` and `std` for pixels from 0 to 1, and the
/// `labels` that are in the zip file at the model's end.
void applyMetadata(std::string_view metadata, const std::shared_ptr<const Source>& source, Model& model);
/// In the bytes of a model that has class names in this metadata, marks their files as of an unknown kind, so that no
/// program takes them for its names any more.
void withdrawLabels(std::string_view metadata, std::span<std::byte> model);

} // namespace tensorscope::tflite
