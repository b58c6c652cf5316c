#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope {

/// Brackets a layer's kernels, also when it fails.
class IntervalScope {
public:
    IntervalScope(Backend& backend, std::int64_t tag, bool timed, const std::function<bool()>& isCancelled = {})
        : m_backend(backend)
    {
        backend.beginInterval(tag, timed);
        if (isCancelled)
            backend.cancelWhen(isCancelled);
        if (auto* observer = backend.observer())
            observer->entered(tag, timed);
    }
    ~IntervalScope()
    {
        m_backend.endInterval();
        if (auto* observer = m_backend.observer())
            observer->entered(-1, false);
    }
    IntervalScope(const IntervalScope&) = delete;
    IntervalScope& operator=(const IntervalScope&) = delete;

private:
    Backend& m_backend;
};

} // namespace tensorscope
