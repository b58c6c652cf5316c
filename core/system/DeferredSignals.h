#pragma once

namespace tensorscope::host_system {

/// While one of these lives, a signal that would end the process (Ctrl-C, SIGTERM or SIGHUP) waits, so that work can
/// remove what it has half done. It takes effect when the last one goes. A signal that the program handles or ignores
/// is left alone. Signals belong to the whole process, and so does the state behind this.
class DeferredSignals {
public:
    DeferredSignals();
    ~DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;

    /// Whether a signal is waiting.
    static bool arrived();
};

} // namespace tensorscope::host_system
