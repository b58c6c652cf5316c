#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// A place among subgraphs: for each one on the way, its layer's first output and its attribute; then a value's name.
using NestedName = std::vector<std::string>;

/// Moves the weights that are stored in subgraphs out to the graph itself, from where the subgraphs capture them. It
/// then computes the same, and its values keep their ids. Gives each one's new name by where it was: its own, or
/// "layer/body/name" if another tensor has that.
///
/// The weights are the floating arrays that are stored apart or, if the model has none, those in Constant layers.
std::map<NestedName, std::string> hoistWeights(Graph& graph);

/// A copy after hoistWeights().
Model withHoistedWeights(Model model);

/// Whether it is a constant of floating numbers, with at least one axis and one element.
bool isFloatingArray(const Value& value);

} // namespace tensorscope
