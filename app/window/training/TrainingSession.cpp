#include "app/window/training/TrainingSession.h"

#include "app/desktop/Strings.h"
#include "app/window/work/Jobs.h"
#include "core/debug/Stopwatch.h"
#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

/// Short enough for the curves to flow, and for other jobs of the lane to get their turn.
constexpr double trainingSpellMilliseconds = 120;

std::map<ValueId, ChangeSummary> summariesOf(const Trainer& trainer)
{
    std::vector<Tensor> tensors;
    for (const auto& [id, change] : trainer.lastChanges())
        tensors.insert(tensors.end(),
            {change.before, change.after - change.before, change.gradient ? change.gradient : change.before});
    const auto statistics = trainer.backend().statistics(tensors);
    std::map<ValueId, ChangeSummary> summaries;
    for (auto next = statistics.begin(); const auto& [id, change] : trainer.lastChanges()) {
        summaries[id] = {change, next[0].norm(), next[2].norm(), next[1].norm()};
        next += 3;
    }
    return summaries;
}

} // namespace

Dataset TrainingSession::datasetIn(const Examples& examples) const
{
    return examples.datasetFor(m_request.model, m_classes, m_request.firstInput.picture, m_request.firstInput.shape);
}

void TrainingSession::prepare(const Request& request)
{
    const auto madeFrom = [](const Request& each) {
        const auto& [resize, layout, channels, normalise] = each.firstInput.picture;
        return std::tie(each.examples, each.backend, each.firstInput.shape, resize, layout, channels, normalise);
    };
    // Training gives the model the names of its classes, which is no reason to start afresh.
    const bool hasSameClasses = request.labels == m_request.labels || request.labels == m_learntLabels;
    if (m_trainer && hasSameClasses && madeFrom(request) == madeFrom(m_request)) {
        m_trainer->setOptions(request.options);
        m_request.tests = request.tests;
        return;
    }
    const auto before = std::exchange(m_request, request);
    const auto classesBefore = std::exchange(m_classes, request.examples->classes(request.labels));
    try {
        m_trainer = std::make_unique<Trainer>(m_trainer ? m_trainer->model() : *request.model, m_analyser.registry,
            request.backend, datasetIn(*request.examples), request.options);
    } catch (const Error&) {
        m_request = before;
        m_classes = classesBefore;
        throw;
    }
}

TrainingSession::Progress TrainingSession::advance(const Request& request, std::int64_t steps, Ticket& ticket)
{
    prepare(request);
    Progress progress{.stepsPerEpoch = m_trainer->stepsPerEpoch(), .fixedBatch = m_trainer->fixedBatch()};
    try {
        for (const Stopwatch stopwatch; std::ssize(progress.scores) < steps && !ticket.cancelled()
            && stopwatch.milliseconds() < trainingSpellMilliseconds;)
            progress.scores.push_back(m_trainer->step());
    } catch (const Error& error) {
        progress.failure = toQt(error.what());
    }
    progress.loss = m_trainer->lossName();
    progress.changes = summariesOf(*m_trainer);
    return progress;
}

TrainingSession::Result TrainingSession::result(bool tests, Ticket& ticket)
{
    const auto model = std::make_shared<const Model>(m_trainer->model());
    m_learntLabels = labelsOf(*model);
    Result result{std::make_shared<const Analysis>(m_analyser(model))};
    if (!tests || !m_request.tests)
        return result;
    try {
        const auto examples = datasetIn(*m_request.tests);
        const auto score = m_trainer->evaluate(examples, [&](std::int64_t done) {
            ticket.report(static_cast<double>(done) / static_cast<double>(examples.size));
            return !ticket.cancelled();
        });
        if (!ticket.cancelled())
            result.test = score;
    } catch (const Error& error) {
        result.failure = toQt(error.what());
    }
    return result;
}

TrainingSession::Walk TrainingSession::walk(const Request& request)
{
    prepare(request);
    auto [model, batch, objective] = m_trainer->rehearsal();
    Walk walk{.objective = std::move(objective)};
    InputShapes shapes;
    for (const auto& [id, data] : batch.inputs) {
        walk.inputs[id].given = {data};
        shapes[id] = data.shape();
    }
    walk.analysis = std::make_shared<const Analysis>(Analysis{model, std::make_shared<Outline>(model->graph),
        inferShapes(model, m_analyser.registry, m_analyser.host, shapes)});
    return walk;
}

} // namespace tensorscope
