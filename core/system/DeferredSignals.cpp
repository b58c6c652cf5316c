#include "core/system/DeferredSignals.h"

#include <atomic>
#include <csignal>
#include <mutex>

namespace tensorscope::host_system {
namespace {

struct Deferral {
    std::mutex mutex;
    int holders = 0;
    std::atomic<int> waiting = 0;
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

} // namespace tensorscope::host_system
