#pragma once

#include "app/window/ValueTypes.h"
#include "core/system/Progress.h"

#include <QObject>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>

#include <array>
#include <atomic>
#include <functional>
#include <list>
#include <memory>

namespace tensorscope {

/// A job's line to the window.
class Ticket {
public:
    /// Whether the job should end early, with whatever it has.
    bool cancelled() const { return m_cancelled; }
    /// Says how much is done, from 0 to 1.
    void report(double share) { m_share = share; }
    /// Both, for the library.
    Progress progress()
    {
        return {[this] { return cancelled(); }, [this](double share, const std::string&) { report(share); }};
    }

private:
    friend class Jobs;

    std::atomic<bool> m_cancelled = false;
    std::atomic<double> m_share = -1;
};

/// Everything that the UI thread must not do. Each lane is a thread that takes its jobs in order.
class Jobs : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool busy READ isBusy NOTIFY changed)
    Q_PROPERTY(bool slow READ isSlow NOTIFY changed)
    Q_PROPERTY(QString title READ title NOTIFY changed)
    Q_PROPERTY(double progress READ progress NOTIFY changed)

public:
    enum class Lane : std::uint8_t { Files, Engine, Views, Scripts, Drafts };

    struct Job {
        Lane lane = Lane::Views;
        QObject* owner = nullptr; ///< if it is gone when the job ends, nobody is told
        QString title;
        std::function<void(const QString&)> failed; ///< without it, a failure goes to problem()
        bool mustFinish = false; ///< is done even if it is dropped, or the window closes
    };

    /// A job that writes a file.
    static Job saving(QObject* owner, const QString& what) { return {Lane::Files, owner, "Saving " + what, {}, true}; }

    Jobs();
    ~Jobs() override;

    /// Calls work(Ticket&) on the lane, then done(result) on the UI thread. `work` may use only what it has captured.
    template <typename Work, typename Done>
    void post(Job job, Work work, Done done)
    {
        start(std::move(job), [work = std::move(work), done = std::move(done)](Ticket& ticket) -> Reply {
            return [done, result = work(ticket)] { done(result); };
        });
    }
    /// The same for work that gives nothing.
    void post(Job job, std::function<void(Ticket&)> work);
    /// The same, in place of the owner's earlier jobs: the latest request wins.
    template <typename Work, typename Done>
    void replace(Job job, Work work, Done done)
    {
        drop(job.owner);
        post(std::move(job), std::move(work), std::move(done));
    }
    /// Cancels an owner's jobs and ignores their results.
    void drop(const QObject* owner);
    /// Blocks until a lane has done its jobs, for an owner that is ending.
    void await(Lane lane) { m_lanes[static_cast<std::size_t>(lane)].waitForDone(); }
    /// Asks every job to end early.
    Q_INVOKABLE void cancel();

    /// Whether any result is awaited, or one of this owner's.
    bool isBusy() const { return !m_pending.empty(); }
    bool isBusyFor(const QObject* owner) const;
    bool isBusyOn(Lane lane) const;
    /// Whether work has gone on for long enough that a person should be told.
    bool isSlow() const { return m_slow && isBusy(); }
    QString title() const { return m_pending.empty() ? QString() : m_pending.front()->job.title; }
    /// From 0 to 1; negative if it is not known.
    double progress() const { return m_pending.empty() ? -1 : m_pending.front()->ticket.m_share.load(); }

Q_SIGNALS:
    void changed();
    void cancelled();
    void problem(const QString& message);

private:
    using Reply = std::function<void()>;

    struct Pending {
        Job job;
        QPointer<QObject> owner;
        Ticket ticket;
        std::atomic<bool> dropped = false;

        void drop()
        {
            dropped = true;
            if (!job.mustFinish)
                ticket.m_cancelled = true;
        }
    };

    void start(Job job, std::function<Reply(Ticket&)> work);
    void finish(const std::shared_ptr<Pending>& pending, const Reply& reply, const QString& failure);

    std::list<std::shared_ptr<Pending>> m_pending;
    QTimer m_ticker;
    bool m_slow = false;
    std::array<QThreadPool, 5> m_lanes;
};

} // namespace tensorscope
