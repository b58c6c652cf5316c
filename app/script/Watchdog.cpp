#include "app/script/Watchdog.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"
#include "core/system/System.h"

#include <QJSEngine>
#include <fmt/format.h>

#include <condition_variable>

namespace tensorscope {

std::size_t scriptMemoryLimit()
{
    constexpr std::size_t whereUnknown = std::size_t{2} << 30U;
    const auto total = host_system::installedBytes();
    return total > 0 ? total / 4 : whereUnknown;
}

Watchdog::Watchdog(
    QJSEngine& engine, std::size_t limit, std::function<bool()> isCancelled, std::function<std::size_t()> excused)
    : m_engine(engine), m_limit(limit)
{
    m_thread = std::jthread(
        [this, isCancelled = std::move(isCancelled), excused = std::move(excused)](const std::stop_token& stop) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any sleep;
            for (std::size_t start = 0; !stop.stop_requested();) {
                if (isCancelled && isCancelled())
                    m_cause = Cause::Cancelled;
                else if (start > 0 && host_system::residentBytes() > start + m_limit + excused())
                    m_cause = Cause::Memory;
                if (m_cause != Cause::None)
                    return m_engine.setInterrupted(true);
                if (!sleep.wait_for(lock, stop, std::chrono::milliseconds(10), [&] { return stop.stop_requested(); }))
                    start = start > 0 ? start : host_system::residentBytes();
            }
        });
}

Watchdog::~Watchdog()
{
    m_thread.request_stop();
    m_thread.join();
    m_engine.setInterrupted(false);
}

QString Watchdog::verdict() const
{
    if (m_cause == Cause::Memory)
        return toQt(fmt::format(
            "Stopped, as its values took more than {} of memory.", bytesText(static_cast<double>(m_limit))));
    return m_cause == Cause::Cancelled ? "Stopped." : "";
}

} // namespace tensorscope
