#pragma once

#include "core/debug/SharedVector.h"
#include "core/graph/Graph.h"
#include "core/tensor/Backend.h"

namespace tensorscope {

enum class LayerState : std::uint8_t {
    Pending,
    Done,
    Failed,
    Blocked, ///< something that it needs failed
    Skipped ///< a constant, or needed only by a tensor that was replaced
};

struct LayerRecord {
    LayerState state = LayerState::Pending;
    bool onHost = false; ///< whether the backend's host did some or all of the work
    double milliseconds = 0;
    double flops = 0;
    double bytes = 0;
};

struct ValueRecord {
    std::optional<TensorType> type;
    std::optional<Statistics> statistics;
};

struct Failure {
    enum class Kind : std::uint8_t { Invalid, Unsupported, NeedsValues };

    LayerId layer = noLayer; ///< noLayer if none is to blame
    Kind kind = Kind::Invalid;
    std::string message; ///< begins with the layer's name and operator
};

/// What a run has found so far, as plain data that is cheap to copy.
struct RunRecord {
    SharedVector<LayerRecord> layers;
    SharedVector<ValueRecord> values;
    std::vector<Failure> failures;

    /// The layers' times together.
    double milliseconds() const;
    /// The first layer that gave a NaN or an infinity that matters, or noLayer; see NonFinite.h. Needs statistics.
    LayerId firstNonFinite(const Graph& graph) const;
};

} // namespace tensorscope
