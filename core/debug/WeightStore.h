#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Backend.h"

namespace tensorscope {

/// Each constant once on each backend, however many models have it. It keeps none alive: a weight goes with the last
/// program that holds it. For one thread at a time.
class WeightStore {
public:
    /// Null unless some program holds it.
    std::shared_ptr<const Tensor> find(const Constant& constant, const Backend& backend) const;
    /// Reads it if none does. The meta backend reads only those that are small enough to be shapes.
    std::shared_ptr<const Tensor> load(const Constant& constant, Backend& backend);
    /// Forgets those that have gone.
    void prune();

private:
    std::map<std::pair<const void*, const Backend*>, std::weak_ptr<const Tensor>> m_weights;
};

} // namespace tensorscope
