#pragma once

#include "core/formats/Npz.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// Arrays as values with constants.
std::vector<Value> asValues(std::span<const NamedArray> arrays);

/// A model that only shows a set of weights: each is a layer that hands it on, in groups made of its dotted name.
Model modelOfWeights(std::vector<Value> weights, std::string name, const Format& format);
/// Whether it is such a model.
bool holdsOnlyWeights(const Model& model);

/// Every floating array that a model stores under a name of its own, in subgraphs too; all arrays of a model that holds
/// only weights.
std::vector<NamedArray> weightsOf(const Model& model);

/// The constants of an edited model that the original lacks or has with other values, named as after hoistWeights().
std::vector<NamedArray> changedWeights(const Model& originalModel, const Model& editedModel);

struct LoadedWeights {
    Model model;
    std::vector<std::string> loaded;
    std::vector<std::string> missing; ///< the model's weights that the set lacks, which stay as they were
    std::vector<std::string> unused; ///< the set's that the model lacks

    /// "12 weights were loaded; the file lacks fc.bias".
    std::string summary() const;
};

/// A model with a set's weights in place of its own of the same names, converted to their types. A prefix that only one
/// side has is overlooked, and so is a wrapper such as DataParallel's "module" anywhere in a name. Fails if no name
/// matches, if a shape differs, or if a weight is left over on each side and the two have one shape.
LoadedWeights loadWeights(const Model& givenModel, const Model& givenSet);

} // namespace tensorscope
