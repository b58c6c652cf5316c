#pragma once

#include "core/formats/Format.h"

namespace tensorscope::pytorch {

/// The key in a model's metadata that says how its TorchScript was made: "traced" or "scripted".
constexpr auto torchScriptKey = "TorchScript";

/// Reads the file's `program`, and sets its `answers` if it has any. Nothing runs, and weights wait until they are
/// loaded.
Model readProgram(ModelFile& file);

/// Saves a copy of the file's source, which is a .pt2 or TorchScript, with the weights and the class names of an edited
/// model.
void saveWithWeights(const ModelFile& original, const Model& edited, const Destination& target);
/// The same of its `program`, without the example inputs and extra files, which a run does not need.
void packProgram(const ModelFile& original, const Model& edited, const Destination& target);

} // namespace tensorscope::pytorch
