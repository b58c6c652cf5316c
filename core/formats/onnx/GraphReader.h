#pragma once

#include "core/formats/onnx/TensorReader.h"

namespace tensorscope::onnx {

/// How deeply subgraphs may lie in each other.
constexpr int maximumNesting = 64;

/// The vocabulary's name for a domain.
std::string vocabularyOf(std::string_view domain);
/// Reads a GraphProto, given the version of each vocabulary.
Graph readGraph(std::string_view message, const TensorReader& tensors, const std::map<std::string, int>& versions);

} // namespace tensorscope::onnx
