#pragma once

#include <QString>

#include <atomic>
#include <functional>
#include <thread>

class QJSEngine;

namespace tensorscope {

/// How much memory a script may take for its tensors, and again for JavaScript's own values: a quarter of the
/// machine's.
std::size_t scriptMemoryLimit();

/// While it lives, it interrupts an engine when asked to, or when the process has grown by too much.
class Watchdog {
public:
    /// Both functions are called on its own thread. `excused` gives the bytes that tensors hold, which do not count.
    Watchdog(
        QJSEngine& engine, std::size_t limit, std::function<bool()> isCancelled, std::function<std::size_t()> excused);
    ~Watchdog();
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;

    /// Why it has interrupted; empty if it has not.
    QString verdict() const;

private:
    enum class Cause : std::uint8_t { None, Cancelled, Memory };

    QJSEngine& m_engine;
    std::size_t m_limit;
    std::atomic<Cause> m_cause = Cause::None;
    std::jthread m_thread;
};

} // namespace tensorscope
