#pragma once

#include "core/diagnose/Comparison.h"

namespace tensorscope {

/// What would make a layer as its twin in the reference is: an attribute's value, or else a weight of that model.
struct Fix {
    std::string attribute;
    std::string text;
    std::string weight;
};

/// For the layers that differ with a known cause. `other` is the reference's graph.
std::map<LayerId, Fix> fixesOf(const Comparison& comparison, const Graph& graph, const Graph& other);

} // namespace tensorscope
