#pragma once

#include "app/desktop/Strings.h"
#include "app/window/state/DeviceList.h"
#include "app/window/state/Folding.h"
#include "app/window/state/InputList.h"
#include "core/session/Session.h"

namespace tensorscope {

/// Runs, steps and stops both passes; steps belong to the backward one once it has started. A change of input or device
/// repeats them up to where they were.
class Debugger : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool started READ isStarted NOTIFY changed)
    Q_PROPERTY(bool paused READ isPaused NOTIFY changed)
    Q_PROPERTY(bool goesBackward READ goesBackward NOTIFY changed)
    Q_PROPERTY(QString condition READ condition WRITE setCondition NOTIFY breakpointsChanged)
    Q_PROPERTY(int stepsTaken READ stepsTaken NOTIFY changed)
    Q_PROPERTY(int stepCount READ stepCount NOTIFY changed)

public:
    Debugger(
        Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection, Folding& folding);

    /// Runs to the next breakpoint or the end.
    Q_INVOKABLE void forward();
    /// The same for the backward pass, which it starts if need be.
    Q_INVOKABLE void backward();
    /// Starts a backward pass and takes its first step, or as many as the last one had taken.
    void differentiate(const Target& target);
    /// Runs forward, and then so many steps backward unless that is negative. It leaves the selection alone.
    void replay(int steps);
    /// Moves the backward pass to where so many steps have been taken.
    Q_INVOKABLE void seek(int position);
    /// Runs or undoes one box, which may be a collapsed group.
    Q_INVOKABLE void step();
    Q_INVOKABLE void stepBack();
    /// Opens the group that would run next, and takes a step inside it.
    Q_INVOKABLE void stepInto();
    /// Forgets the run.
    Q_INVOKABLE void stop();
    Q_INVOKABLE void toggleBreakpoint(int entry);
    Q_INVOKABLE void clearBreakpoints() { setBreakpoints({}); }
    void setBreakpoints(Breakpoints breakpoints);
    /// Shows a run that was made elsewhere, until the next one.
    void showRecording(std::shared_ptr<const Recording> recording);
    /// Lets some work move the passes as it likes, puts them back, and calls `done` if it has not failed.
    void borrow(std::function<void(Session&, const Progress&)> work, std::function<void()> done);
    /// As Session::measure(), for about so long.
    void measure(double milliseconds);
    /// Keeps this run for the next to build on, which is of a changed model.
    void keepRunForReuse() { tell("Running", &Session::keepRunForReuse); }
    /// As Program::setMemoryBudget(). A run is repeated under the new one.
    void setMemoryBudget(std::size_t bytes);

    /// A Query at which any layer pauses: the backward pass if it is about gradients, else the forward one.
    QString condition() const { return toQt(m_breakpoints.conditionText()); }
    void setCondition(const QString& text);

    /// Null if nothing has run.
    const std::shared_ptr<const Snapshot>& snapshot() const { return m_snapshot; }
    const RunRecord* record() const { return m_snapshot ? &m_snapshot->record : nullptr; }
    /// Of the run, or else of shape inference; null if no model is open.
    const std::shared_ptr<const FactList>& facts() const { return m_facts; }
    const std::set<EntryId>& breakpoints() const { return m_breakpoints.entries; }
    const Breakpoints& breakpointsWithCondition() const { return m_breakpoints; }
    /// Null unless a backward pass has started.
    const BackwardSnapshot* backprop() const { return m_snapshot ? m_snapshot->backprop.get() : nullptr; }
    bool goesBackward() const { return backprop() != nullptr; }
    int stepsTaken() const { return goesBackward() ? backprop()->position() : 0; }
    int stepCount() const { return goesBackward() ? backprop()->length() : 0; }
    /// Only for jobs on the engine's lane.
    const std::shared_ptr<Session>& session() const { return m_session; }
    /// What the next command would set it up with.
    Setup setup() const;
    bool isStarted() const { return m_snapshot != nullptr; }
    bool isPaused() const { return nextLayer() != noLayer; }
    /// The entry before which the run is paused, or noEntry.
    EntryId nextEntry() const { return isPaused() ? m_document.outline().entryOf(nextLayer()) : noEntry; }

Q_SIGNALS:
    void changed();
    void breakpointsChanged();

private:
    /// What a command selects when it is done.
    enum class Follow : std::uint8_t { Nothing, Outcome, Last };

    struct Command {
        std::function<void(Session&, const Progress&)> action;
        Follow follow = Follow::Nothing;
        std::optional<Breakpoints> breakpoints; ///< as they were when it was given
        std::function<void()> done;
    };

    LayerId nextLayer() const;
    void send(Command command);
    /// A job that the lane owns, so that dropping the debugger's own leaves it be.
    void tell(const QString& title, const std::function<void(Session&)>& action);
    void resume();
    void repeat(LayerId place, int steps);
    void publish(std::shared_ptr<const Snapshot> snapshot);
    void follow(Follow what);

    Jobs& m_jobs;
    Document& m_document;
    InputList& m_inputs;
    DeviceList& m_devices;
    Selection& m_selection;
    Folding& m_folding;
    std::shared_ptr<Session> m_session; ///< belongs to the engine's lane
    std::vector<Command> m_waiting; ///< for the inputs or the device
    Setup m_sent; ///< with the latest command
    std::shared_ptr<const Snapshot> m_snapshot;
    std::shared_ptr<const FactList> m_facts;
    Breakpoints m_breakpoints;
    std::size_t m_memoryBudget = Program::unlimited;
    int m_replayed = -1; ///< the steps that replay() asked for
    std::optional<int> m_nextSeek; ///< asked for while another command was under way
};

} // namespace tensorscope
