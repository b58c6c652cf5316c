#pragma once

#include "core/formats/Source.h"

namespace tensorscope::onnx {

/// Shows a model's bytes for the length of one call, as Source::view() does, but the values of its larger tensors may
/// be zeros. Those are neither read nor resident, where a mapped file brings in megabytes round each byte it is asked.
void skimModel(const Source& source, const std::function<void(std::string_view)>& look);

} // namespace tensorscope::onnx
