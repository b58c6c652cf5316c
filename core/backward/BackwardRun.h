#pragma once

#include "core/autodiff/Walker.h"
#include "core/backward/Objective.h"
#include "core/backward/Plan.h"

namespace tensorscope {

struct BackwardOptions {
    /// The tensors whose gradients are needed; by default, inputsAndWeights() with the scalars.
    std::optional<std::vector<ValueId>> sources;
    /// Keeps every gradient and contribution, not just the sources' gradients. Those of earlier steps are dropped once
    /// they fill a third of the program's budget, and the pass is walked again if they are asked for.
    bool keepAll = false;
    bool statistics = false;
    bool timings = false;
};

/// What a layer gives to one of its inputs. Its tensors are empty unless everything is kept.
struct LayerContribution : Contribution {
    ValueId value = noValue;
    std::optional<Statistics> ofGradient;
    std::optional<Statistics> ofSum;
};

struct LayerStep {
    LayerId layer = noLayer;
    /// False if every gradient stopped before it.
    bool reached = false;
    std::vector<LayerContribution> contributions;
    double milliseconds = 0;
};

/// What a backward pass has found so far. It is cheap to copy.
struct BackwardRecord {
    SharedVector<LayerStep> steps;
    /// By value: the statistics of its gradient so far, and how many contributions have come.
    SharedVector<std::optional<Statistics>> gradients;
    SharedVector<int> arrived;

    double milliseconds() const;
    /// The greatest finite magnitude in any gradient. Needs statistics.
    double largest() const;
    /// The first step that gave a NaN or an infinity; null if none did. Needs statistics.
    const LayerStep* firstNonFinite() const;
};

/// One backward pass over a forward run, which can pause after any layer. A layer's step walks the primitives of its
/// trace, and so the sums are made in the same order however the pass is driven.
class BackwardRun {
public:
    /// The run must outlive this, have computed the objective's tensors, and stay as it is.
    BackwardRun(Run& run, const Objective& objective, BackwardOptions options = {});

    const Graph& graph() const { return m_graph; }
    const Objective& objective() const { return m_objective; }
    const BackwardPlan& plan() const { return m_plan; }
    const std::vector<ValueId>& sources() const { return *m_options.sources; }
    /// How many steps have been taken.
    std::size_t position() const { return m_record.steps.size(); }
    bool finished() const { return position() == m_plan.layers.size(); }
    /// The layer that step() would take; noLayer at the end.
    LayerId next() const { return finished() ? noLayer : m_plan.layers[position()]; }

    /// A failure names the layer, and leaves the pass where it was.
    void step();
    /// Undoes the last step, if there is one. Needs BackwardOptions::keepAll.
    void stepBack();
    void finish();

    /// Waits for the device, and brings times and statistics up to date.
    const BackwardRecord& record();
    /// The sum of the contributions so far; empty if there is none, or if it was not kept.
    const Tensor& sumSoFar(ValueId value) const { return m_sums[value]; }
    const SharedVector<Tensor>& sums() const { return m_sums; }
    /// The same, but zeros where nothing has come. Fails, naming the type, for a tensor that is not floating.
    Tensor gradient(ValueId value) const;
    /// Whether a step that has been taken has lost its tensors to the budget, and with them its outputs' gradients.
    bool hasDropped(LayerId layer) const;
    /// A new pass like this one, that has just taken a layer's step.
    BackwardRun repeatedUpTo(LayerId layer) const;
    /// Its `beforeDropping` is shown each gradient that is dropped.
    void setHook(Hook hook) { m_hook = std::move(hook); }

    /// The primitives of a step that has been taken, walked again. Needs BackwardOptions::keepAll.
    struct Inside {
        LayerTrace trace;
        std::vector<Step> steps;
    };
    Inside inside(LayerId layer) const;

private:
    /// What a step changed.
    struct Before {
        ValueId value;
        Tensor sum;
        std::optional<Statistics> statistics;
    };

    Walker walkerOf(const Layer& layer, const LayerTrace& trace) const;
    LayerStep walk(LayerId id);
    std::string whyFixed(ValueId value, const Tensor& tensor) const;
    void accumulate(LayerContribution& contribution, std::vector<Before>& undo);
    void summarise();
    void seed();
    void shed();
    void dropPast(std::size_t room);
    bool makeRoom();

    Run& m_run;
    const Graph& m_graph;
    Objective m_objective;
    BackwardOptions m_options;
    BackwardPlan m_plan;
    BackwardRecord m_record;
    std::vector<bool> m_isSource;
    SharedVector<Tensor> m_sums;
    std::vector<std::vector<Before>> m_history;
    std::pair<LayerId, Inside> m_latest{noLayer, {}}; ///< as it is the likeliest to be asked for
    std::size_t m_summarised = 0; ///< steps
    std::size_t m_dropped = 0; ///< the first so many steps
    std::vector<std::size_t> m_bytesUpTo{0}; ///< what the first so many steps made
    Hook m_hook;
};

} // namespace tensorscope
