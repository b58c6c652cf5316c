#pragma once

#include "core/graph/Graph.h"

/// The modules that hold a node, outermost first, from what each exporter leaves behind.
namespace tensorscope::onnx {

/// From TorchScript's "/layer1/layer1.0/conv1/Conv" or TensorFlow's "block/conv/Conv2D".
std::vector<std::string> scopeFromName(std::string_view name);
/// From the dynamo exporter's "['', 'layer1', 'layer1.0', 'relu_2']".
std::vector<std::string> scopeFromList(std::string_view list);
/// From its ": Net/layer1: Sequential/layer1.0: Block/relu_2: aten.relu.default".
std::vector<std::string> scopeFromNamespace(std::string_view path);

/// Stands for the scope of a layer that says nothing of its module, as those that an optimiser or a quantiser makes.
inline std::vector<std::string> unknownScope()
{
    return {""};
}
/// Gives each of those the innermost module that holds its neighbours.
Graph withStraysAdopted(Graph graph);

} // namespace tensorscope::onnx
