#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"

namespace tensorscope::tflite {

/// Adds what TFLITE_METADATA says: the description, the first input's `mean` and `std` for pixels from 0 to 1, and the
/// `labels` that are in the zip file at the model's end.
void applyMetadata(std::string_view metadata, const std::shared_ptr<const Source>& source, Model& model);

} // namespace tensorscope::tflite
