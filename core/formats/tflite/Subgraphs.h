#pragma once

#include "core/formats/tflite/Contents.h"

namespace tensorscope::tflite {

/// The graph of a file's first subgraph or, if it has several signatures, of them all, each in a group of its own.
Graph graphOf(const Contents& contents, const std::shared_ptr<const Source>& source);

} // namespace tensorscope::tflite
