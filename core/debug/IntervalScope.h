#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Backend.h"

namespace tensorscope {

/// Brackets a layer's kernels, also when it fails.
class IntervalScope {
public:
    IntervalScope(Backend& backend, LayerId layer, bool timed, const std::function<bool()>& isCancelled = {})
        : m_backend(backend)
    {
        backend.beginInterval(layer, timed);
        if (isCancelled)
            backend.cancelWhen(isCancelled);
    }
    ~IntervalScope() { m_backend.endInterval(); }
    IntervalScope(const IntervalScope&) = delete;
    IntervalScope& operator=(const IntervalScope&) = delete;

private:
    Backend& m_backend;
};

} // namespace tensorscope
