#include "core/cpu/Crowding.h"

#include "core/system/System.h"

#include <omp.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace tensorscope::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto checkingPeriod = 5ms;
/// A thread that shares its core is preempted every few milliseconds, and one that has its own hardly ever.
constexpr auto crowdedPeriod = 15ms;
/// The system's own work comes in bursts of up to eight, which take no time to speak of.
constexpr double tellingExcess = 9;
constexpr auto calmPeriod = 500ms;

/// GNU's runtime reads its policy only as it is loaded, but it all but stops spinning while it has more threads than
/// the machine has cores. So this holds such a team, asleep.
void holdIdleTeam(const std::stop_token& stop)
{
#pragma omp parallel num_threads(omp_get_num_procs() + 1)
    {
#pragma omp barrier
    }
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
}

} // namespace

bool Crowding::check()
{
    const auto now = Clock::now();
    bool hasNoPreemptions = false;
    {
        const std::scoped_lock lock(m_mutex);
        if (now - m_checked < checkingPeriod)
            return m_isCrowded;
        // There are none to go by after a pause, or after sleeping.
        hasNoPreemptions = now - m_checked > calmPeriod || (m_isCrowded && now >= m_crowdedUntil);
    }
    return check(now, host_system::preemptions(), hasNoPreemptions && host_system::freeCores() < m_threads);
}

bool Crowding::check(Clock::time_point now, std::int64_t preemptions, bool othersRun)
{
    const std::scoped_lock lock(m_mutex);
    const auto fresh = static_cast<double>(preemptions - std::exchange(m_preemptions, preemptions));
    const std::chrono::duration<double> elapsed = now - std::exchange(m_checked, now);
    // Threads that wake each other preempt each other too, and so would never spin again.
    m_excess = m_isCrowded ? 0 : std::max(m_excess + fresh - elapsed / crowdedPeriod, 0.0);
    if (m_excess > tellingExcess)
        m_crowdedUntil = now + calmPeriod;
    else if (othersRun)
        m_crowdedUntil = now + 2 * crowdedPeriod;
    m_isCrowded = now < m_crowdedUntil;
    if (m_threads > 1 && m_isCrowded != m_ballast.joinable())
        m_ballast = m_isCrowded ? std::jthread(holdIdleTeam) : std::jthread();
    return m_isCrowded;
}

} // namespace tensorscope::cpu
