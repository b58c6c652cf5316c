#include "core/cpu/Crowding.h"

#include "core/system/System.h"

#include <omp.h>

#include <condition_variable>
#include <utility>

namespace tensorscope::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto checkingPeriod = 5ms;
/// A thread that shares its core is preempted every few milliseconds, and one that has its own hardly ever.
constexpr auto crowdedPeriod = 15ms;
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
    {
        const std::scoped_lock lock(m_mutex);
        if (now - m_checked < checkingPeriod)
            return m_isCrowded;
        // After a pause there are no preemptions to go by, and a short run would be over before there were.
        if (now - m_checked > calmPeriod && host_system::freeCores() < m_threads)
            m_crowdedUntil = now + 2 * crowdedPeriod;
    }
    return check(now, host_system::preemptions());
}

bool Crowding::check(Clock::time_point now, std::int64_t preemptions)
{
    const std::scoped_lock lock(m_mutex);
    const auto fresh = preemptions - std::exchange(m_preemptions, preemptions);
    if (const auto elapsed = now - std::exchange(m_checked, now); fresh > 1 && elapsed < fresh * crowdedPeriod)
        m_crowdedUntil = now + calmPeriod;
    m_isCrowded = now < m_crowdedUntil;
    if (m_threads > 1 && m_isCrowded != m_ballast.joinable())
        m_ballast = m_isCrowded ? std::jthread(holdIdleTeam) : std::jthread();
    return m_isCrowded;
}

} // namespace tensorscope::cpu
