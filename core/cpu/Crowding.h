#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

namespace tensorscope::cpu {

/// OpenMP's threads wait for each other by spinning for milliseconds. That is quickest on free cores, but on shared
/// ones it keeps the very thread that is awaited from running. This makes them sleep while the cores are in demand,
/// and changes neither their number nor any result. Safe to use from several threads.
class Crowding {
public:
    using Clock = std::chrono::steady_clock;

    explicit Crowding(int threads) : m_threads(threads) {}

    /// Whether the cores are in demand. For the start of each kernel.
    bool check();
    /// The same, given the time, how often the program's threads have been made to give way so far, and whether other
    /// programs are seen to be running.
    bool check(Clock::time_point now, std::int64_t preemptions, bool othersRun = false);

private:
    int m_threads;
    std::mutex m_mutex;
    Clock::time_point m_checked;
    Clock::time_point m_crowdedUntil;
    std::int64_t m_preemptions = 0;
    double m_excess = 0; ///< the recent preemptions past those that a thread on its own core may have
    bool m_isCrowded = false;
    std::jthread m_ballast;
};

} // namespace tensorscope::cpu
