#pragma once

#include "app/window/work/Snapshot.h"
#include "core/debug/Stopwatch.h"
#include "core/session/Query.h"

#include <set>

namespace tensorscope {

class Ticket;

/// A first pass touches fresh memory, which inflates its times. A quick one is simply done again.
inline bool isWorthRepeating(const Stopwatch& stopwatch)
{
    return stopwatch.milliseconds() < 700;
}

/// Whether going from one entry to another enters a layer or group that has a breakpoint.
bool entersBreakpoint(const Outline& outline, const std::set<EntryId>& breakpoints, EntryId from, EntryId to);

/// Pauses a step, in either direction, where it leaves a box or enters a breakpoint. It refers to its arguments.
std::function<bool(EntryId, EntryId)> atEndOfBox(
    const Outline& outline, const std::set<EntryId>& breakpoints, EntryId box);

/// The window's run, moved by a debugger's commands. It belongs to the engine's lane.
class ForwardPass {
public:
    explicit ForwardPass(std::shared_ptr<const Registry> registry) : m_registry(std::move(registry)) {}

    /// Keeps the run if the setup is the same, and the loaded weights if the model and the backend are.
    void prepare(const Setup& setup);
    /// Ends the run, so that the next command starts another.
    void stop();

    /// Lets the next run, of a changed model, take over what the change leaves as it is in this one.
    void bequeath();
    /// Lets go of that run, if no other has come.
    void disinherit() { m_legacy = {}; }
    /// Stands in for a run that was made elsewhere.
    void replay(std::shared_ptr<const Recording> recording);

    /// Goes on, or starts again if at the end, until a breakpoint, or until a layer's result meets a condition.
    void run(const std::set<EntryId>& breakpoints, Ticket& ticket, const Query* condition = nullptr);
    /// Starts again, and pauses before a layer; with noLayer, runs to the end.
    void runAgainUpTo(LayerId layer, Ticket& ticket);
    /// Runs or undoes one box of the graph: a layer, or a collapsed group.
    void step(const Expansion& expansion, const std::set<EntryId>& breakpoints, Ticket& ticket);
    void stepBack(const Expansion& expansion);

    /// Runs whatever is left, past any breakpoints, unless it is cancelled.
    std::shared_ptr<Run> finish(Ticket& ticket);

    /// Times the layers of a finished run again and again for about so long, and measures the device once.
    void measure(double milliseconds, Ticket& ticket);

    Snapshot snapshot();
    bool isStarted() const { return m_run != nullptr; }
    const Setup& setup() const { return m_setup; }
    const std::shared_ptr<const Registry>& registry() const { return m_registry; }
    const std::shared_ptr<Program>& program() const { return m_program; }

private:
    struct Legacy {
        Setup setup;
        std::shared_ptr<Run> run;
        std::vector<QImage> thumbnails;
    };

    const Outline& outline() const { return *m_setup.analysis->outline; }
    bool isPaused() const { return m_run && !m_run->finished(); }
    void restart();
    void inherit(const Legacy& legacy);
    /// `pauses` is given the entries of the layer that ran and of the next.
    void advance(const std::function<bool(EntryId, EntryId)>& pauses, Ticket& ticket);
    void drawThumbnails(const RunRecord& record);

    std::shared_ptr<const Registry> m_registry;
    Setup m_setup;
    std::shared_ptr<Program> m_program;
    std::shared_ptr<Run> m_run;
    std::vector<QImage> m_thumbnails;
    Legacy m_legacy;
    std::shared_ptr<const Recording> m_recording;
    std::shared_ptr<const Timing> m_timing;
    std::optional<Roofline> m_roof;
    int m_takenOver = 0;
    bool m_warm = false;
};

} // namespace tensorscope
