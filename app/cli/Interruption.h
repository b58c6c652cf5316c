#pragma once

#include "app/python/Helper.h"

#include <csignal>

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
    Watch watch();

private:
    std::array<struct sigaction, 2> m_before{};
    bool m_listens = false;
    bool m_shown = false;
};

} // namespace tensorscope::cli
