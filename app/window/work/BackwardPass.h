#pragma once

#include "app/window/work/ForwardPass.h"
#include "core/backward/GradientCheck.h"
#include "core/report/Card.h"

namespace tensorscope {

/// Makes an objective for a finished run. It may read files.
using Target = std::function<Objective(Run&)>;

/// The window's backward pass, moved by a debugger's commands. It belongs to the engine's lane.
class BackwardPass {
public:
    explicit BackwardPass(ForwardPass& forward) : m_forward(forward) {}

    bool isStarted() const { return m_pass != nullptr; }
    bool isPaused() const { return m_pass && !m_pass->finished(); }
    std::size_t position() const { return m_pass ? m_pass->position() : 0; }
    /// Ends the pass, and keeps the target for the next unless the model has changed.
    void stop();

    /// Finishes the forward pass and starts from the target, or the last one. A failure changes neither pass nor
    /// target.
    void start(Target target, Ticket& ticket);
    // These do nothing unless it has started.
    /// Goes on to the end, or until a breakpoint; a fresh pass may pause before its first step. It also pauses before a
    /// layer whose result, with its whole gradient, meets a condition.
    void run(const std::set<EntryId>& breakpoints, Ticket& ticket, bool isFresh, const Query* condition = nullptr);
    /// Takes or undoes the steps of one box of the graph.
    void step(const Expansion& expansion, const std::set<EntryId>& breakpoints, Ticket& ticket);
    void stepBack(const Expansion& expansion);
    /// Goes to where so many steps have been taken, or to the end.
    void seek(std::size_t position, Ticket& ticket);

    /// Adds the pass, if it has started, to a snapshot of the forward one.
    void describeIn(Snapshot& snapshot);
    /// Nothing for a layer that the pass does not visit.
    std::optional<Card> card(LayerId layer, int primitive, std::int64_t channel);
    /// So far; it is computed again if it was dropped.
    Tensor gradient(ValueId value) const;
    /// Checks a cell of a complete gradient.
    Slope check(ValueId value, std::int64_t position, const std::shared_ptr<Backend>& cpu);

private:
    const Outline& outline() const { return *m_forward.setup().analysis->outline; }
    /// Takes at least one step. `pauses` is given the entries of the step taken and of the next.
    void advance(const std::function<bool(EntryId, EntryId)>& pauses, Ticket& ticket);

    ForwardPass& m_forward;
    Target m_target;
    std::weak_ptr<const Outline> m_targetsOutline;
    std::shared_ptr<const Objective> m_objective;
    double m_objectiveValue = 0;
    std::weak_ptr<Program> m_warmed;
    std::shared_ptr<Run> m_run;
    std::unique_ptr<BackwardRun> m_pass;
    std::unique_ptr<GradientCheck> m_check;
    std::vector<Tensor> m_drawn; ///< the sums that the thumbnails show
    std::vector<QImage> m_thumbnails;
};

/// Both passes, for the jobs of the engine's lane.
struct Passes {
    explicit Passes(std::shared_ptr<const Registry> registry) : forward(std::move(registry)) {}

    Snapshot snapshot();

    ForwardPass forward;
    BackwardPass backward{forward};
};

} // namespace tensorscope
