#pragma once

#include "core/formats/Format.h"

namespace tensorscope {

/// The extension, with its dot, under which a model is saved in the format that it came in.
std::string_view ownExtension(const ModelFile& original);

/// Fails for what would make saveModel() fail and can be known now, before long work whose result would be lost.
void checkSaveTarget(const ModelFile& original, const Destination& target);

/// Saves a copy of an opened model in which weights, or for ONNX also layers, were changed, whole or not at all.
///
/// A target that ends in .safetensors or .npz gets the weights alone, and one that ends in .onnx gets the model as
/// ONNX, whatever it was. Any other gets the original's format, with all that was not changed as it was.
void saveModel(
    const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options = {});

} // namespace tensorscope
