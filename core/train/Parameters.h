#pragma once

#include "core/operators/Traits.h"

namespace tensorscope {

/// A stored array that training changes.
struct Parameter {
    enum class Role : std::uint8_t { Weight, Statistic };

    ValueId value = noValue;
    std::string name;
    /// The scope of the first layer that reads it, with dots: "layer1.0.conv1".
    std::string module;
    Shape shape;
    Role role = Role::Weight;
    bool frozen = false; ///< only a weight can be
    bool frozenByModel = false; ///< as a Keras layer that is not trainable is
};

/// Hoists the weights of subgraphs, makes each use of a weight read it directly, and parts weights that an exporter
/// merged for having equal values: aliases, a statistic that is also something else, and a vector of zeros or ones that
/// several modules read.
void untangleWeights(Model& model);

/// The weights and running statistics of an untangled model, in the order of their layers. Scalars, and settings such
/// as a Resize's scales, are none.
std::vector<Parameter> parametersOf(const Model& model);

/// Whether a shell pattern such as "features.*" fits the parameter's name, its module, or a module around either.
bool matches(const Parameter& parameter, const std::string& pattern);

/// Freezes the weights that the patterns match and those that the model froze, and no others. A pattern that begins
/// with "!" unfreezes. Fails for one that matches no weight.
void freeze(std::vector<Parameter>& parameters, const std::vector<std::string>& patterns);

} // namespace tensorscope
