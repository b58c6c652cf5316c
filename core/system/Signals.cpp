#include "core/system/Signals.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <mutex>

namespace tensorscope::host_system {
namespace {

struct Deferral {
    std::mutex mutex;
    int holders = 0;
    std::atomic<int> waiting = 0;
    std::atomic<std::time_t> stopAsked = 0;
};

Deferral& deferral()
{
    static constinit Deferral one;
    return one;
}

void noteSignal(int number)
{
    deferral().waiting = number;
}

/// Programs such as `timeout` signal a process and then its group, and that is one request.
void noteStop(int number)
{
    const auto now = std::time(nullptr);
    if (std::time_t first = 0; !deferral().stopAsked.compare_exchange_strong(first, now) && now - first > 1) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

void replaceHandler(void (*from)(int), void (*to)(int))
{
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != from)
            continue;
        action.sa_handler = to;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

} // namespace

DeferredSignals::DeferredSignals()
{
    const std::scoped_lock lock(deferral().mutex);
    if (deferral().holders++ == 0)
        replaceHandler(SIG_DFL, noteSignal);
}

DeferredSignals::~DeferredSignals()
{
    const std::scoped_lock lock(deferral().mutex);
    if (--deferral().holders > 0)
        return;
    replaceHandler(noteSignal, SIG_DFL);
    if (const int number = deferral().waiting.exchange(0); number != 0)
        std::raise(number);
}

bool DeferredSignals::arrived()
{
    return deferral().waiting != 0;
}

StopSignals::StopSignals() : m_before{std::signal(SIGINT, noteStop), std::signal(SIGTERM, noteStop)} {}

StopSignals::~StopSignals()
{
    std::signal(SIGINT, m_before[0]);
    std::signal(SIGTERM, m_before[1]);
}

bool StopSignals::arrived()
{
    return deferral().stopAsked != 0;
}

void surviveFileSizeLimit()
{
    std::signal(SIGXFSZ, SIG_IGN);
}

} // namespace tensorscope::host_system
