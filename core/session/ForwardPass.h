#pragma once

#include "core/debug/Stopwatch.h"
#include "core/session/Breakpoints.h"
#include "core/session/Snapshot.h"
#include "core/session/Thumbnails.h"

namespace tensorscope {

/// What the passes keep and show. The defaults suit a debugger.
struct PassOptions {
    RunOptions forward = RunOptions::inspect();
    /// Keeps every gradient, and not only those of the inputs and the weights.
    bool keepsGradients = true;
    /// Also for weights that are single numbers, each of which costs a pass over a whole activation.
    bool differentiatesScalars = false;
    /// A first pass touches fresh memory, which inflates its times. One that took less than this is done again.
    double repeatsBelowMilliseconds = 0;
    /// For each forward run.
    std::vector<Hook> hooks;
    ThumbnailPainter paintThumbnail;
};

/// Is given the entries of the layer that was just passed and of the next, and says whether to pause.
using PauseTest = std::function<bool(EntryId, EntryId)>;

/// A session's run. It refers to the session's setup, and must be stopped before that changes.
class ForwardPass {
public:
    ForwardPass(const Setup& setup, const PassOptions& options) : m_setup(setup), m_options(options) {}

    /// Null unless it has started.
    const std::shared_ptr<Run>& run() const { return m_run; }
    bool isPaused() const { return m_run && !m_run->finished(); }
    /// The latest layer that ran or failed; noLayer if there is none.
    LayerId last() const;

    void start(const std::shared_ptr<Program>& program);
    void stop();
    /// Takes at least one step, unless it is at its end.
    void advance(const PauseTest& pauses, const Progress& progress);
    /// Makes a run that has just started stand for one that was made elsewhere.
    void replay(std::shared_ptr<const Recording> recording);
    /// Lets the next run, of a changed model, take over what the change leaves as it is in this one.
    void keepForReuse();
    void forgetKept() { m_kept = {}; }
    bool tookOver() const { return m_takenOver > 0; }
    void setTiming(Timing timing) { m_timing = std::make_shared<const Timing>(std::move(timing)); }

    /// As problemsOf(), which looks only at the layers that have changed since the last time.
    std::vector<Problem> problems();
    /// Without the facts and the backward pass.
    Snapshot snapshot();

private:
    struct KeptRun {
        Setup setup;
        std::shared_ptr<Run> run;
        Thumbnails thumbnails;
    };

    void reuse(const KeptRun& kept);
    void followValues(const RunRecord& record);

    const Setup& m_setup;
    const PassOptions& m_options;
    std::shared_ptr<Run> m_run;
    KeptRun m_kept;
    int m_takenOver = 0;
    std::shared_ptr<const Recording> m_recording;
    std::shared_ptr<const Timing> m_timing;

    // As they were at the last snapshot.
    SharedVector<ValueRecord> m_values;
    SharedVector<Tensor> m_tensors;
    Thumbnails m_thumbnails;
    double m_computedBytes = 0;

    std::vector<Problem> m_problems;
    SharedVector<LayerRecord> m_searched; ///< as they were for those
    bool m_searchedAll = false; ///< whether no tensor was passed over
};

/// While it lives, a run's long layers can be cancelled.
class CancellationScope {
public:
    CancellationScope(Run& run, const Progress& progress) : m_run(run) { run.cancelWhen(progress.isCancelled); }
    ~CancellationScope() { m_run.cancelWhen({}); }
    CancellationScope(const CancellationScope&) = delete;
    CancellationScope& operator=(const CancellationScope&) = delete;

private:
    Run& m_run;
};

} // namespace tensorscope
