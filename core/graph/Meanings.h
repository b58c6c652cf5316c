#pragma once

#include "core/graph/Graph.h"

/// What some layers do, whichever vocabulary they are in.
namespace tensorscope {

struct Lookup {
    ValueId table;
    ValueId indices;
};

/// For a layer that picks parts of a tensor by their positions, as an embedding does.
std::optional<Lookup> lookupOf(const Layer& layer);

/// The layer that computes a value, once those that only hand it on are looked through; noLayer if there is none.
LayerId makerOf(const Graph& graph, ValueId value);

/// "softmax" or "sigmoid" if a layer is that function, or ends in it as its activation; else empty.
std::string_view finalSquashOf(const Layer& layer);

/// Whether a layer hands its input on as a constant, as `detach` does.
bool stopsGradient(const Layer& layer);

/// Whether a layer's result depends on its inputs' shapes alone.
bool readsOnlyShapes(const Layer& layer);

} // namespace tensorscope
