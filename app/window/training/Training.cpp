#include "app/window/training/Training.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

Training::Training(const Collaborators& collaborators, Revisions& revisions, ClassList& classes)
    : Collaborators(collaborators), m_revisions(revisions), m_classes(classes), m_settings(m_jobs),
      m_parameters(collaborators, revisions)
{
    connect(&revisions, &Revisions::restarted, this, &Training::restart);
    connect(&revisions, &Revisions::changed, this, [this] {
        m_left = m_revisions.isAvailable() ? m_left : 0;
        Q_EMIT changed();
    });
    connect(&m_settings, &TrainingSettings::changed, this, &Training::mapClasses);
    connect(&classes, &ClassList::renamed, this, &Training::mapClasses);
    connect(&m_jobs, &Jobs::cancelled, this, &Training::pause);
}

void Training::restart(bool isOtherModel)
{
    m_jobs.drop(this);
    // The lane may still be using the last one, so it is the lane that lets go of it.
    if (auto last = std::exchange(m_session, {}))
        m_jobs.post(
            {Jobs::Lane::Engine, &m_jobs, "Closing"}, [last = std::move(last)](Ticket&) mutable { last.reset(); });
    if (isOtherModel)
        m_settings.forgetData();
    m_resting = true;
    m_left = m_steps = m_stepsShown = 0;
    m_epochs = 0;
    m_fixedBatch.reset();
    m_loss = {.title = "Loss"};
    m_accuracy = {.title = "Accuracy, %"};
    publish();
}

void Training::mapClasses()
{
    constexpr std::size_t mostShown = 12;
    const auto& examples = m_settings.examples();
    m_mapping = examples ? toQt(examples->classes(m_classes.labels()).mapping(mostShown)) : QString();
    Q_EMIT changed();
}

TrainingSession::Request Training::request() const
{
    const auto model = m_revisions.model();
    auto options = m_settings.options();
    options.freeze = m_parameters.freezing();
    auto choices = m_revisions.choices();
    return {model, m_settings.examples(), m_settings.tests(), m_devices.backend(),
        model->graph.inputs.empty() ? InputChoice() : choices[model->graph.inputs.front()], m_classes.labels(),
        options};
}

Jobs::Job Training::job(const QString& title)
{
    if (!m_session)
        m_session = std::make_shared<TrainingSession>(m_document.analyser());
    m_resting = false;
    return {Jobs::Lane::Engine, this, title, [this](const QString& message) {
                Q_EMIT m_jobs.problem(message);
                finish();
            }};
}

void Training::begin(std::int64_t steps, bool isLong)
{
    if (!isPossible() || !m_resting || !m_devices.backend())
        return;
    Q_EMIT m_jobs.problem({});
    m_left = steps;
    m_isLong = isLong;
    if (isLong)
        m_revisions.endVisit();
    advance();
    Q_EMIT changed();
}

void Training::pause()
{
    m_left = 0;
    Q_EMIT changed();
}

void Training::advance()
{
    auto next = job("Training");
    m_jobs.post(
        std::move(next),
        [session = m_session, request = request(), left = m_left](
            Ticket& ticket) { return session->advance(request, left, ticket); },
        [this](const TrainingSession::Progress& progress) {
            record(progress);
            if (!progress.failure.isEmpty())
                Q_EMIT m_jobs.problem(progress.failure);
            if (progress.failure.isEmpty() && m_left > 0)
                advance();
            else
                finish();
        });
}

void Training::record(const TrainingSession::Progress& progress)
{
    m_fixedBatch = progress.fixedBatch;
    if (progress.scores.empty())
        return;
    m_loss.title = "Loss, " + progress.loss;
    for (const auto& score : progress.scores) {
        ++m_steps;
        plot("batch", score);
    }
    m_left -= std::ssize(progress.scores);
    m_epochs += static_cast<double>(progress.scores.size()) / static_cast<double>(progress.stepsPerEpoch);
    m_revisions.touch();
    m_parameters.showChanges(progress.changes);
    publish();
}

void Training::finish()
{
    m_left = 0;
    m_resting = std::exchange(m_stepsShown, m_steps) == m_steps;
    Q_EMIT changed();
    if (m_resting)
        return;
    auto next = job(m_isLong && m_settings.tests() ? "Testing" : "Fetching the weights");
    m_jobs.post(
        std::move(next),
        [session = m_session, tests = m_isLong](Ticket& ticket) { return session->result(tests, ticket); },
        [this](const TrainingSession::Result& result) {
            m_resting = true;
            if (result.test)
                plot("test", *result.test);
            if (!result.failure.isEmpty())
                Q_EMIT m_jobs.problem(result.failure);
            m_revisions.revise(result.analysis);
            publish();
        });
}

void Training::walk()
{
    if (!isPossible() || !m_resting || !m_devices.backend())
        return;
    auto next = job("Preparing the batch");
    m_jobs.post(
        std::move(next), [session = m_session, request = request()](Ticket&) { return session->walk(request); },
        [this](const TrainingSession::Walk& walk) {
            m_resting = true;
            m_revisions.visit(walk.analysis, walk.inputs);
            if (m_revisions.isAvailable())
                m_debugger.differentiate({walk.objective});
            Q_EMIT changed();
        });
    Q_EMIT changed();
}

void Training::plot(const char* curve, const Score& score)
{
    const auto step = static_cast<double>(m_steps);
    m_loss.curve(curve).append({step, score.loss});
    if (score.accuracy)
        m_accuracy.curve(curve).append({step, 100 * *score.accuracy});
}

void Training::publish()
{
    m_plots.clear();
    for (const auto* each : {&m_loss, &m_accuracy}) {
        if (!each->curves.empty())
            m_plots.push_back(QVariant::fromValue(std::make_shared<const Plot>(*each)));
    }
    Q_EMIT changed();
}

QString Training::status() const
{
    if (isWalking())
        return QString("In step %1").arg(m_steps + 1);
    if (m_steps > 0)
        return toQt(fmt::format("Step {} · epoch {:.{}f}", m_steps, m_epochs, m_epochs < 10 ? 2 : 1));
    return m_settings.examples() ? toQt(plural(m_settings.examples()->size(), "example")) : QString();
}

QString Training::note() const
{
    QStringList notes;
    if (!m_mapping.isEmpty())
        notes << "Classes: " + m_mapping + '.';
    if (m_fixedBatch && *m_fixedBatch != m_settings.options().batch)
        notes << toQt(noteOnFixedBatch(*m_fixedBatch));
    return notes.join(' ');
}

} // namespace tensorscope
