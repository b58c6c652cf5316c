#pragma once

#include "core/backward/GradientCheck.h"
#include "core/session/ForwardPass.h"

namespace tensorscope {

/// A session's backward pass, from its start until the next one or the end of its run.
class BackwardPass {
public:
    /// The run has finished. Fails if the objective does not suit it.
    BackwardPass(std::shared_ptr<Run> run, Objective objective, const Setup& setup, const PassOptions& options);
    ~BackwardPass() { m_run->leaveRoomFor(0); }
    BackwardPass(const BackwardPass&) = delete;
    BackwardPass& operator=(const BackwardPass&) = delete;

    BackwardRun& run() { return m_pass; }
    /// Takes at least one step, unless it is at its end.
    void advance(const Outline& outline, const PauseTest& pauses, const Progress& progress);
    /// Checks a cell of a complete gradient against finite differences, in float64 on the analyser's host.
    Slope check(ValueId value, std::int64_t position, const Setup& setup, const Analyser& analyser);
    std::shared_ptr<const BackwardSnapshot> snapshot();

private:
    std::shared_ptr<Run> m_run;
    std::shared_ptr<const Objective> m_objective;
    BackwardRun m_pass;
    double m_objectiveValue;
    std::shared_ptr<const BackwardPlan> m_plan; ///< once a snapshot has needed it
    std::unique_ptr<GradientCheck> m_check;
    SharedVector<Tensor> m_drawn; ///< the sums that the thumbnails show
    Thumbnails m_thumbnails;
};

} // namespace tensorscope
