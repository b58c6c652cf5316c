#pragma once

#include "core/debug/Inputs.h"

namespace tensorscope {

/// What can be known of a model without running it or reading its weights.
struct ShapeInference {
    /// Types, FLOPs and bytes, as far as they follow from the input shapes. Its failures are the layers that a real
    /// run would fail at too.
    RunRecord record;
    /// The weights that each layer reads. A shared weight counts for each of its layers.
    std::vector<std::int64_t> layerParameters;
    /// Each stored weight once.
    std::int64_t parameters = 0;
    double flops = 0;
    /// The operators that Tensorscope lacks, sorted and distinct.
    std::vector<std::string> unsupported;
    /// For each layer, whether its operator is one of those.
    std::vector<bool> lacksOperator;
};

/// Runs a model on the meta backend. `host` is a CPU backend, for the shape arithmetic. After 20 seconds it
/// leaves the remaining layers pending, as a model must open however it was made.
ShapeInference inferShapes(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes);

/// Whether a value is a learnt weight, rather than a shape, an axis or a literal such as 0.5.
bool isParameter(const Graph& graph, ValueId value);

} // namespace tensorscope
