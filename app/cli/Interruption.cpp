#include "app/cli/Interruption.h"

#include <unistd.h>

#include <atomic>
#include <ctime>

namespace tensorscope::cli {
namespace {

constexpr std::array endingSignals{SIGINT, SIGTERM};
std::atomic<std::time_t> firstSignalled = 0;

/// Programs such as `timeout` signal a process and then its group, and that is one request.
void noteSignal(int number)
{
    const auto now = std::time(nullptr);
    if (std::time_t first = 0; !firstSignalled.compare_exchange_strong(first, now) && now - first > 1) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

} // namespace

Interruption::~Interruption()
{
    for (std::size_t i = 0; m_listens && i < endingSignals.size(); ++i)
        sigaction(endingSignals[i], &m_before[i], nullptr);
    if (m_shown)
        std::fputs("\r\033[K", stderr);
}

bool Interruption::isAsked()
{
    if (!std::exchange(m_listens, true)) {
        struct sigaction action{};
        action.sa_handler = noteSignal;
        action.sa_flags = SA_RESTART;
        for (std::size_t i = 0; i < endingSignals.size(); ++i)
            sigaction(endingSignals[i], &action, &m_before[i]);
    }
    return firstSignalled != 0;
}

Watch Interruption::watch()
{
    const auto show = [this](const std::string& stage, double share) {
        m_shown = isatty(STDERR_FILENO) != 0;
        if (m_shown)
            fmt::print(stderr, "\r{}… {:.0f}%\033[K", stage, share * 100);
    };
    return {[this] { return isAsked(); }, show};
}

} // namespace tensorscope::cli
