#pragma once

#include "core/tensor/Backend.h"

#include <thread>
#include <utility>

namespace tensorscope::gpu {

/// The intervals that have not been handed over. They are numbered, and gain time as their batches finish.
class Timeline {
public:
    void begin(std::int64_t tag, bool timed)
    {
        end();
        m_owner = std::this_thread::get_id();
        m_tag = tag;
        m_timed = timed;
        if (timed)
            m_intervals.push_back({tag, 0});
    }

    void end()
    {
        m_owner = {};
        m_timed = false;
        m_isCancelled = {};
    }

    void cancelWhen(std::function<bool()> isCancelled) { m_isCancelled = std::move(isCancelled); }
    /// Whether the calling thread's open interval is to end early.
    bool isCancelled() const { return isOwner() && m_isCancelled && m_isCancelled(); }

    /// The tag of the calling thread's open interval, or -1.
    std::int64_t tag() const { return isOwner() ? m_tag : -1; }

    /// The number of the calling thread's open interval, if that is timed.
    std::optional<std::uint64_t> timedInterval() const
    {
        return m_timed && isOwner() ? std::optional(m_taken + m_intervals.size() - 1) : std::nullopt;
    }

    /// Adds another's intervals, and gives the number of the first. No timed one may be open here.
    std::uint64_t append(const Timeline& other)
    {
        const auto first = m_taken + m_intervals.size();
        m_intervals.insert(m_intervals.end(), other.m_intervals.begin(), other.m_intervals.end());
        return first;
    }

    void add(std::uint64_t interval, double milliseconds)
    {
        m_intervals[interval - m_taken].milliseconds += milliseconds;
    }

    /// The intervals that have ended. All their batches must have finished.
    std::vector<Interval> take()
    {
        auto ended = std::exchange(m_intervals, {});
        if (m_timed) {
            m_intervals.push_back(ended.back());
            ended.pop_back();
        }
        m_taken += ended.size();
        return ended;
    }

private:
    bool isOwner() const { return m_owner == std::this_thread::get_id(); }

    std::vector<Interval> m_intervals;
    std::uint64_t m_taken = 0;
    std::thread::id m_owner;
    std::int64_t m_tag = -1;
    bool m_timed = false;
    std::function<bool()> m_isCancelled;
};

} // namespace tensorscope::gpu
