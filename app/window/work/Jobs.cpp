#include "app/window/work/Jobs.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr int patienceMilliseconds = 200;
constexpr int tickMilliseconds = 50;

} // namespace

Jobs::Jobs()
{
    for (auto& lane : m_lanes) {
        lane.setMaxThreadCount(1);
        lane.setExpiryTimeout(-1);
    }
    connect(&m_ticker, &QTimer::timeout, this, [this] {
        m_slow = true;
        m_ticker.setInterval(tickMilliseconds);
        Q_EMIT changed();
    });
}

Jobs::~Jobs()
{
    for (const auto& pending : m_pending)
        pending->drop();
    for (auto& lane : m_lanes)
        lane.waitForDone();
}

void Jobs::post(Job job, std::function<void(Ticket&)> work)
{
    start(std::move(job), [work = std::move(work)](Ticket& ticket) -> Reply {
        work(ticket);
        return [] {};
    });
}

void Jobs::start(Job job, std::function<Reply(Ticket&)> work)
{
    auto& lane = m_lanes[static_cast<std::size_t>(job.lane)];
    const auto pending = m_pending.emplace_back(std::make_shared<Pending>());
    pending->owner = job.owner;
    pending->job = std::move(job);
    lane.start([this, pending, work = std::move(work)] {
        if (pending->dropped && !pending->job.mustFinish)
            return;
        Reply reply;
        QString failure;
        try {
            reply = work(pending->ticket);
        } catch (const std::bad_alloc&) {
            failure = "There is not enough memory.";
        } catch (const std::exception& error) {
            failure = QString::fromUtf8(error.what());
        }
        QMetaObject::invokeMethod(
            this, [this, pending, reply, failure] { finish(pending, reply, failure); }, Qt::QueuedConnection);
    });
    if (!m_ticker.isActive())
        m_ticker.start(patienceMilliseconds);
    Q_EMIT changed();
}

void Jobs::finish(const std::shared_ptr<Pending>& pending, const Reply& reply, const QString& failure)
{
    m_pending.remove(pending);
    if (pending->dropped || !pending->owner) {
        // Nobody waits for it.
    } else if (reply) {
        reply();
    } else if (pending->job.failed) {
        pending->job.failed(failure);
    } else {
        Q_EMIT problem(failure);
    }
    drop(nullptr);
}

void Jobs::drop(const QObject* owner)
{
    m_pending.remove_if([&](const auto& pending) {
        if (pending->owner == owner)
            pending->drop();
        return pending->dropped.load();
    });
    if (m_pending.empty()) {
        m_ticker.stop();
        m_slow = false;
    }
    Q_EMIT changed();
}

void Jobs::cancel()
{
    for (const auto& pending : m_pending)
        pending->ticket.m_cancelled = true;
    Q_EMIT cancelled();
}

bool Jobs::isBusyFor(const QObject* owner) const
{
    return std::ranges::any_of(m_pending, [&](const auto& pending) { return pending->owner == owner; });
}

bool Jobs::isBusyOn(Lane lane) const
{
    return std::ranges::any_of(m_pending, [&](const auto& pending) { return pending->job.lane == lane; });
}

} // namespace tensorscope
