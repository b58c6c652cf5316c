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

/// While one of these lives, Ctrl-C and SIGTERM only ask the work to end. Another, some seconds later, ends the
/// process.
class StopSignals {
public:
    StopSignals();
    ~StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;

    /// Whether one has come since the process began.
    static bool arrived();

private:
    void (*m_before[2])(int){};
};

/// Makes a write past the limit on files' size fail, as on a full disk, in place of ending the process.
void surviveFileSizeLimit();

} // namespace tensorscope::host_system
