#pragma once

#include "core/debug/Run.h"
#include "core/formats/Npz.h"

namespace tensorscope {

/// Some layers as a model of their own, with what they were given in a run and what they gave.
struct Cut {
    Model model;
    std::vector<NamedArray> inputs;
    std::vector<NamedArray> outputs; ///< without those that the run lacks, as a layer failed
};

/// These layers, and each that lies on a path from one of them to another; ascending.
std::vector<LayerId> withLayersBetween(const Graph& graph, std::span<const LayerId> layers);

/// Takes those layers out of a run that keeps its tensors. Its outputs are what the rest of the model reads, and what
/// nothing does. Fails for a layer that ONNX cannot express, and for an input that the run has not computed.
Cut cutOut(Run& run, std::span<const LayerId> layers);

/// Writes NAME.onnx, and beside it NAME-inputs.npz and NAME-outputs.npz.
void writeCut(const std::filesystem::path& path, const Cut& cut);

} // namespace tensorscope
