#pragma once

#include "core/formats/onnx/Functions.h"
#include "core/formats/onnx/TensorReader.h"

namespace tensorscope::onnx {

/// How deeply subgraphs and calls of functions may lie in each other.
constexpr int maximumNesting = 64;
/// How many layers the calls of functions may expand to.
constexpr std::int64_t mostExpandedLayers = 1'000'000;

/// Reads a GraphProto, given the version of each vocabulary.
Graph readGraph(
    std::string_view message, const TensorReader& tensors, const Versions& versions, const Functions& functions);

} // namespace tensorscope::onnx
