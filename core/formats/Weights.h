#pragma once

#include "core/formats/Npz.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// Arrays as values with constants.
std::vector<Value> asValues(std::span<const NamedArray> arrays);

/// A model that only shows a set of weights: each is a layer that hands it on, in groups made of its dotted name.
Model modelOfWeights(std::vector<Value> weights, std::string name, std::string format);
/// Whether it is such a model.
bool holdsOnlyWeights(const Model& model);

/// Every floating array that a model stores under a name of its own; all arrays of a model that holds only weights.
std::vector<NamedArray> weightsOf(const Model& model);

/// The constants of `edited` that `original` lacks or has with other values.
std::vector<NamedArray> changedWeights(const Model& original, const Model& edited);

struct LoadedWeights {
    Model model;
    std::vector<std::string> loaded;
    std::vector<std::string> missing; ///< the model's weights that the set lacks, which stay as they were
    std::vector<std::string> unused; ///< the set's that the model lacks

    /// "12 weights were loaded; the file lacks fc.bias".
    std::string summary() const;
};

/// A model with a set's weights in place of its own of the same names, converted to their types. A prefix that only one
/// side has, such as DataParallel's "module.", is overlooked. Fails if no name matches, or if a shape differs.
LoadedWeights loadWeights(const Model& model, const Model& set);

} // namespace tensorscope
