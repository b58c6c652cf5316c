#pragma once

#include "core/graph/Graph.h"

/// Small changes to a copy of a graph. The ids of its values stay as they are.
namespace tensorscope {

/// An array that is at hand, as a constant.
Constant constantOf(const Data& data);

/// Adds a value under this name, or under one like it if it is taken.
ValueId addValue(Graph& graph, std::string name, std::optional<Constant> constant = {});

/// States a value's type, and a shape without dynamic axes.
void declareType(Value& value, DType dtype, const Shape& shape);

/// Works out every value's producer and consumers again, after layers were removed or their operands changed.
void relink(Graph& graph);

/// Gives each weight of an ONNX graph that is an Identity of another a life of its own. PyTorch's exporter makes these
/// of weights that merely have equal values.
void separateAliases(Graph& graph);

/// The layers of a copy that the original lacks, or has with other attributes. Tensors and subgraphs are not compared.
std::vector<LayerId> changedLayers(const Graph& original, const Graph& edited);
/// Whether a layer has an attribute of this value, as far as that goes.
bool hasAttribute(const Layer& layer, std::string_view name, const Attribute& value);

/// Whether it is the array of a layer that a person's change has added, which is no weight to count or to train.
bool belongsToEdit(const Value& value);

/// Gives constants other values, of the type and shape that they had.
void replaceConstants(Graph& graph, const std::map<ValueId, Constant>& constants);
/// Gives each alias of a constant the array that the original has now.
void handOnConstants(Graph& graph);

} // namespace tensorscope
