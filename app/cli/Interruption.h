#pragma once

#include "core/system/Progress.h"
#include "core/system/Signals.h"

#include <optional>

namespace tensorscope::cli {

/// From its first check until it goes, Ctrl-C and SIGTERM ask the work to end, so that it can leave nothing half done.
/// Another, some seconds later, ends the program at once.
class Interruption {
public:
    Interruption() = default;
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    bool isAsked();
    /// Follows the signals, and shows the stages on a terminal's standard error.
    Progress progress();

private:
    std::optional<host_system::StopSignals> m_signals;
    bool m_shown = false;
};

} // namespace tensorscope::cli
