#pragma once

#include "core/diagnose/Comparison.h"

#include <QVariant>

namespace tensorscope {

/// For each layer that differs from its twin in another model, the first change that would make it more alike: an
/// attribute to set, {attribute, text}, or else a weight to take, {weight}. That must have one name and shape in both.
std::map<LayerId, QVariantMap> fixesOf(const Comparison& comparison, const Graph& graph, const Graph& other);

} // namespace tensorscope
