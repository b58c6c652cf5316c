#pragma once

#include "core/plan/Replayer.h"
#include "core/train/Criterion.h"
#include "core/train/Dataset.h"
#include "core/train/Modes.h"
#include "core/train/Optimiser.h"
#include "core/train/Parameters.h"
#include "core/train/PartResult.h"
#include "core/train/Restraints.h"

namespace tensorscope {

struct TrainingOptions {
    Loss loss = Loss::CrossEntropy;
    OptimiserOptions optimiser;
    std::int64_t batch = 32;
    bool shuffle = true;
    std::uint64_t seed = 0; ///< of the order and of Dropout
    Mode mode = Mode::Train;
    std::vector<std::string> freeze; ///< as for freeze()
    std::string output; ///< as for Criterion
};

/// How well a model did on some examples.
struct Score {
    double loss = 0;
    std::optional<double> accuracy;
};

/// What a step did to a parameter.
struct ParameterChange {
    Tensor before;
    Tensor after;
    Tensor gradient; ///< empty for a statistic
};

/// A step's passes, as things that a debugger can run.
struct Rehearsal {
    std::shared_ptr<const Model> model; ///< in the step's mode, with its weights and its random numbers
    Batch batch;
    Objective objective;
};

/// Trains a copy of a model, one step at a time. Use it from one thread at a time.
class Trainer {
public:
    /// Fails if the options do not suit the model.
    Trainer(const Model& model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> backend,
        Dataset examples, TrainingOptions options);

    const TrainingOptions& options() const { return m_options; }
    /// Takes effect from the next step on. A failure changes nothing.
    void setOptions(TrainingOptions options);
    const std::vector<Parameter>& parameters() const { return m_parameters; }
    Backend& backend() const { return *m_backend; }
    /// The size of batch that the model insists on, if it does. A batch is then run in parts whose gradients are added.
    std::optional<std::int64_t> fixedBatch() const { return m_fixedBatch; }

    /// Which loss the model and the targets call for, once a step has been taken or examples were scored.
    std::string_view lossName() const { return m_criterion.name(); }

    std::int64_t stepsTaken() const { return m_steps; }
    /// How often a part's passes were replayed, since the options last changed.
    std::int64_t replays() const { return m_replayer.replays(); }
    std::int64_t stepsPerEpoch() const { return m_sampler.stepsPerEpoch(); }
    /// Learns from the next batch, and gives its score before that. A failure, which a loss that is not finite is too,
    /// leaves the model as it was.
    Score step();
    /// By parameter, for those that the last step changed.
    const std::map<ValueId, ParameterChange>& lastChanges() const { return m_changes; }
    /// The next step, without taking it; its first part if the batch is fixed.
    Rehearsal rehearsal();

    /// Scores examples in Mode::Eval. `goesOn` is told how many are done; if it says no, only those count.
    Score evaluate(const Dataset& examples, const std::function<bool(std::int64_t)>& goesOn = {});
    /// The model as it was given, but with the weights and statistics as they are now, and the names of the classes
    /// that it has learnt.
    Model model() const;

private:
    /// The model in one mode.
    struct Stage {
        std::shared_ptr<Model> model;
        std::shared_ptr<Program> program;
        std::vector<StatisticUpdate> updates;
        bool draws = false; ///< if so, no two steps are the same work
    };
    using Tensors = std::map<ValueId, Tensor>;

    Stage& stage(Mode mode);
    std::vector<Batch> partsOf(const Batch& batch) const;
    /// Fails if the model was not exported for the size of one of the batches that these examples make.
    void checkBatchSizes(const Dataset& examples) const;
    Feeds feedsFor(const Batch& part, const Tensors& values) const;
    Run start(Stage& stage, const Feeds& feeds, bool learns) const;
    /// Both passes over a part, replayed if they can be.
    PartResult learnFrom(const Batch& part, const Tensors& values, double share, const std::vector<ValueId>& weights);
    /// Finishes the run, and hands its scores on. Errors then name them.
    void withScores(Run& run, const std::function<void(const Tensor&)>& use) const;
    void fitCriterion();
    /// A part's share of the loss, with the regularisers'.
    Objective objectiveOf(const Tensor& target, double share) const;
    /// The targets must have been checked, as fitCriterion() does with those of the examples.
    PartResult scored(Run& run, const Tensor& target, double share) const;
    std::uint64_t streamOfPart(std::size_t part) const;
    void storeValuesIn(Model& model) const;

    std::shared_ptr<const Registry> m_registry;
    std::shared_ptr<Backend> m_backend;
    Dataset m_examples;
    TrainingOptions m_options;
    Model m_given; ///< untangled
    Model m_batched;
    std::optional<std::int64_t> m_fixedBatch;
    std::vector<Parameter> m_parameters;
    Restraints m_restraints;
    Criterion m_criterion;
    bool m_isFitted = false; ///< the criterion
    Optimiser m_optimiser;
    Sampler m_sampler;
    std::map<Mode, Stage> m_stages;
    Tensors m_values; ///< of the parameters that have been trained, in float32 at least
    std::map<ValueId, ParameterChange> m_changes;
    Replayer m_replayer; ///< for these options
    std::int64_t m_steps = 0;
};

} // namespace tensorscope
