#pragma once

#include "core/inputs/Examples.h"
#include "core/inputs/InputChoices.h"
#include "core/session/Analysis.h"
#include "core/train/Trainer.h"

namespace tensorscope {

class Ticket;

/// The sizes of what a step did to one parameter.
struct ChangeSummary {
    ParameterChange tensors;
    double norm = 0; ///< before the step
    double gradientNorm = 0;
    double changeNorm = 0;
};

/// The window's trainer. It belongs to the engine's lane.
class TrainingSession {
public:
    /// What the window asks for. A change of the examples or of the backend keeps the weights, but not what the
    /// optimiser remembers.
    struct Request {
        std::shared_ptr<const Model> model; ///< to start from
        std::shared_ptr<const Examples> examples;
        std::shared_ptr<const Examples> tests; ///< may be null
        std::shared_ptr<Backend> backend;
        InputChoice firstInput; ///< for the shape and the settings of pictures
        Labels labels;
        TrainingOptions options;
    };

    struct Progress {
        std::vector<Score> scores;
        std::int64_t stepsPerEpoch = 0;
        std::optional<std::int64_t> fixedBatch;
        std::map<ValueId, ChangeSummary> changes; ///< of the last step
        std::string loss; ///< its name
        QString failure; ///< of the step after those
    };

    struct Result {
        std::shared_ptr<const Analysis> analysis;
        std::optional<Score> test;
        QString failure; ///< of the test
    };

    struct Walk {
        std::shared_ptr<const Analysis> analysis;
        InputChoices inputs;
        Objective objective;
    };

    explicit TrainingSession(Analyser analyser) : m_analyser(std::move(analyser)) {}

    /// Takes at most so many steps, and only as many as make a moment.
    Progress advance(const Request& request, std::int64_t steps, Ticket& ticket);
    /// The trained model, after at least one step.
    Result result(bool tests, Ticket& ticket);
    /// The next step's passes.
    Walk walk(const Request& request);

private:
    void prepare(const Request& request);
    Dataset datasetIn(const Examples& examples) const;

    Analyser m_analyser;
    Request m_request;
    Classes m_classes;
    std::optional<Labels> m_learntLabels; ///< of the last result
    std::unique_ptr<Trainer> m_trainer;
};

} // namespace tensorscope
