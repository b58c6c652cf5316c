#pragma once

#include "core/formats/keras/Hdf5.h"
#include "core/formats/tfjs/KerasWeights.h"

namespace tensorscope::keras {

/// What a file's arrays are called in the model, such as "dense/kernel".
struct WeightNames {
    std::map<std::string, std::string> paths; ///< in the file, by name
    tfjs::KerasWeights::Owners owners; ///< where the file says whose each one is
};

/// A .keras file has them by the classes of the layers, and in each by position.
WeightNames namesByPosition(const tfjs::Json& model, const Hdf5Contents& file);
/// An .h5 file has them by name, in a group for each layer of the outermost model.
WeightNames namesByLayer(const Hdf5Contents& file);

} // namespace tensorscope::keras
