#pragma once

#include "core/graph/Graph.h"

#include <QJSValue>

namespace tensorscope::script {

/// A layer of "Conv" or "com.microsoft.Gelu". With version 0 it has the one that tracing uses, or else the first that
/// has the operator.
Layer layerNamed(const std::string& op, int version);

/// An object's members as attributes: numbers, booleans, text, lists of those, and tensors.
std::map<std::string, Attribute, std::less<>> attributesOf(const QJSValue& object);

/// Fails for an attribute or an input that the operator's specification does not have, as it would be ignored.
void expectAsSpecified(const Layer& layer, int inputs);

} // namespace tensorscope::script
