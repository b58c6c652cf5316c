#include "app/window/playground/ScriptRunner.h"

#include "app/desktop/Strings.h"
#include "app/script/TraceAnalysis.h"
#include "core/debug/Inputs.h"
#include "core/inspect/Figures.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

/// How long a wanted run lets the one before it finish.
constexpr int runPatienceMilliseconds = 150;

} // namespace

struct ScriptRunner::Interpreter {
    std::unique_ptr<Script> fresh() { return spare ? std::move(spare) : std::make_unique<Script>(startedHost()); }

    ScriptHost& startedHost() { return host ? *host : host.emplace(); }

    Script& latest() const
    {
        if (!current)
            fail("Nothing has run yet.");
        return *current;
    }

    std::optional<ScriptHost> host;
    std::unique_ptr<Script> current;
    std::unique_ptr<Script> spare;
    std::unique_ptr<Script> retired;
};

ScriptRunner::ScriptRunner(Jobs& jobs, ScriptDocument& scriptDocument, ControlList& controls, DeviceList& devices,
    Prompt& prompt, std::function<bool()> isViewBusy)
    : m_jobs(jobs), m_scriptDocument(scriptDocument), m_controls(controls), m_devices(devices), m_prompt(prompt),
      m_isViewBusy(std::move(isViewBusy)), m_interpreter(std::make_shared<Interpreter>())
{
    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, this, [this] { start(false); });
    connect(
        &scriptDocument, &ScriptDocument::replaced, this,
        [this] {
            if (m_restarting)
                restart();
        },
        Qt::QueuedConnection);
    connect(&scriptDocument, &ScriptDocument::replaced, this, [this] {
        m_jobs.drop(this);
        m_patience.stop();
        m_restarting = true;
    });
    connect(&scriptDocument, &ScriptDocument::edited, this, &ScriptRunner::request);
    connect(&scriptDocument, &ScriptDocument::edited, this, [this] {
        if (isPython())
            Q_EMIT marksChanged();
    });
    connect(this, &ScriptRunner::ran, this, &ScriptRunner::marksChanged);
    connect(&devices, &DeviceList::settled, this, [this] {
        if (!m_held)
            request();
    });
    connect(&jobs, &Jobs::changed, this, &ScriptRunner::startIfDue, Qt::QueuedConnection);
    connect(&jobs, &Jobs::cancelled, &m_patience, &QTimer::stop);
}

ScriptRunner::~ScriptRunner()
{
    // An engine, and Python's process, must end on the thread that made it.
    m_jobs.drop(this);
    m_jobs.drop(&m_asker);
    m_jobs.drop(&m_stepper);
    m_jobs.post({Jobs::Lane::Scripts, &m_jobs, "Closing"}, [interpreter = m_interpreter](Ticket&) {
        for (auto* script : {&interpreter->current, &interpreter->spare, &interpreter->retired})
            script->reset();
        interpreter->host.reset();
    });
    m_jobs.await(Jobs::Lane::Scripts);
}

void ScriptRunner::restart()
{
    m_jobs.drop(this);
    m_jobs.drop(&m_asker);
    m_jobs.drop(&m_stepper);
    m_patience.stop();
    ++m_serial;
    m_restarting = false;
    m_lastRun.reset();
    m_dialogue.clear();
    m_error.clear();
    m_errorLine = 0;
    m_textRun.reset();
    m_suggestsPython = false;
    m_held = m_scriptDocument.isActive() && m_scriptDocument.isSuspect();
    m_wantedRate.reset();
    m_controls.show({}, {});
    setRunning(false);
    report(nullptr);
    Q_EMIT ran();
    Q_EMIT lastRunChanged();
    if (isPython())
        warmUpPython();
    else if (!m_held)
        request();
}

void ScriptRunner::warmUpPython()
{
    m_jobs.post(
        {Jobs::Lane::Scripts, this, "Starting PyTorch"},
        [interpreter = m_interpreter](Ticket& ticket) {
            try {
                interpreter->startedHost().warmUpPython([&ticket] { return ticket.cancelled(); });
            } catch (const Error& error) {
                return ticket.cancelled() ? QString() : toQt(error.what());
            }
            return QString();
        },
        [this](const QString& error) {
            m_error = error;
            Q_EMIT ran();
        });
}

void ScriptRunner::request()
{
    if (!m_scriptDocument.isActive() || isPython())
        return;
    if (!m_patience.isActive())
        m_patience.start(runPatienceMilliseconds);
    startIfDue();
}

void ScriptRunner::startIfDue()
{
    if (m_patience.isActive() && !m_running && !m_devices.isStarting() && !m_isViewBusy())
        start(false);
}

void ScriptRunner::run()
{
    if (!m_scriptDocument.isActive())
        return;
    if (m_restarting)
        restart();
    if (!m_scriptDocument.needsConsent()) {
        start(true);
        return;
    }
    m_prompt.ask({"Run " + m_scriptDocument.name() + " in your Python?",
                     "It has no sandbox, and runs with your rights, so go on only if you trust where it came from.",
                     "Trust and run"},
        [this, key = m_scriptDocument.draftKey(), text = m_scriptDocument.text()](const QStringList&) {
            if (key == m_scriptDocument.draftKey() && text == m_scriptDocument.text())
                m_scriptDocument.trust();
            run();
        });
}

void ScriptRunner::start(bool writes)
{
    m_patience.stop();
    const auto serial = ++m_serial;
    const Request asked{.text = m_scriptDocument.text(),
        .language = m_scriptDocument.language(),
        .folder = m_scriptDocument.folder(),
        .allowed = m_allowed,
        .backend = m_devices.backend()->info().id,
        .wantsGraph = true,
        .writes = writes,
        .progress =
            [this, serial](const Report& sofar) {
                QMetaObject::invokeMethod(this, [this, serial, copy = std::make_shared<const Report>(sofar)] {
                    if (serial != m_serial || !m_running)
                        return;
                    if (m_controls.rowCount() == 0)
                        m_controls.show(copy->controls, m_scriptDocument.text());
                    report(copy);
                });
            },
        .precision = m_devices.backend()->precision(),
        .file = m_scriptDocument.file()};
    const auto work = [interpreter = m_interpreter, asked, name = m_scriptDocument.name(),
                          questions = m_scriptDocument.lesson().questions](Ticket& ticket) {
        auto request = asked;
        request.isCancelled = [&ticket] { return ticket.cancelled(); };
        auto script = interpreter->fresh();
        auto scriptRun = std::make_shared<ScriptRun>(ScriptRun{script->run(request)});
        scriptRun->text = request.text;
        scriptRun->analysis = analyseTrace(scriptRun->outcome, name, *interpreter->host);
        if (scriptRun->outcome.error.isEmpty())
            scriptRun->questions = pose(questions, *script, request.isCancelled);
        interpreter->retired = scriptRun->outcome.isSyntaxError
            ? std::move(script)
            : std::exchange(interpreter->current, std::move(script));
        return std::shared_ptr<const ScriptRun>(scriptRun);
    };
    const auto failed = [this](const QString& message) {
        finish(std::make_shared<ScriptRun>(ScriptRun{{.error = message, .isSyntaxError = true}}));
    };
    m_held = false;
    m_textRun = asked.text;
    setRunning(true);
    m_jobs.drop(&m_asker);
    m_jobs.replace({Jobs::Lane::Scripts, this, "Running the script", failed}, work,
        [this](const auto& scriptRun) { finish(scriptRun); });
    m_jobs.post({Jobs::Lane::Scripts, &m_jobs, "Preparing the next run"}, [interpreter = m_interpreter](Ticket&) {
        interpreter->retired.reset();
        interpreter->spare = interpreter->fresh();
    });
}

void ScriptRunner::finish(const std::shared_ptr<const ScriptRun>& scriptRun)
{
    const auto& outcome = scriptRun->outcome;
    m_error = outcome.error;
    m_errorLine = outcome.errorLine;
    m_suggestsPython = outcome.suggestsPython && m_scriptDocument.mode() == ScriptDocument::Playground;
    m_isStale = outcome.isSyntaxError;
    if (!outcome.isSyntaxError) {
        m_lastRun = scriptRun;
        m_dialogue.clear();
        // A run that failed early has not come to all its controls, and one of them may be the cure.
        if (outcome.error.isEmpty() || std::ssize(outcome.report.controls) >= m_controls.rowCount())
            m_controls.show(outcome.report.controls, scriptRun->text);
        report({scriptRun, &outcome.report});
        Q_EMIT lastRunChanged();
    }
    setRunning(false);
    Q_EMIT ran();
    if (const auto rate = std::exchange(m_wantedRate, {}))
        descend(*rate);
}

void ScriptRunner::report(std::shared_ptr<const Report> report)
{
    m_report = std::move(report);
    Q_EMIT reported();
}

void ScriptRunner::setRunning(bool running)
{
    if (std::exchange(m_running, running) != running)
        Q_EMIT runningChanged();
}

void ScriptRunner::ask(const QString& expression)
{
    if (expression.trimmed().isEmpty())
        return;
    const auto note = [this](ConsoleLine::Kind kind, const QString& text) {
        m_dialogue.push_back({kind, text.left(4000)});
        Q_EMIT reported();
    };
    m_jobs.post(
        {Jobs::Lane::Scripts, &m_asker, "Evaluating",
            [note](const QString& message) { note(ConsoleLine::Kind::Failure, message); }},
        [interpreter = m_interpreter, expression](Ticket& ticket) {
            auto& script = interpreter->latest();
            script.clearConsole();
            script.allowWrites();
            auto answer = script.evaluate(expression, [&ticket] { return ticket.cancelled(); });
            return std::pair(std::move(answer), script.report());
        },
        [this, note, expression](const auto& result) {
            const auto& [answer, after] = result;
            m_dialogue.push_back({ConsoleLine::Kind::Question, expression});
            m_dialogue.insert(m_dialogue.end(), after.console.begin(), after.console.end());
            m_report =
                std::make_shared<Report>(Report{m_report ? m_report->console : std::deque<ConsoleLine>(), after.plots});
            note(answer.failed ? ConsoleLine::Kind::Failure : ConsoleLine::Kind::Answer, answer.text);
        });
}

void ScriptRunner::descend(double rate)
{
    if (m_running || isDue() || m_jobs.isBusyFor(&m_stepper)) {
        m_wantedRate = rate;
        return;
    }
    if (!m_lastRun || m_lastRun->text != m_scriptDocument.text() || !m_error.isEmpty()) {
        Q_EMIT m_jobs.problem("No step can be taken until the text has run without an error.");
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Scripts, &m_stepper, "Taking a gradient step"},
        [interpreter = m_interpreter, names = m_controls.learners()](Ticket& ticket) {
            std::map<QString, std::vector<double>> gradients;
            for (const auto& name : names) {
                const auto answer = interpreter->latest().evaluate(
                    "__formula.gradientOf(" + quoted(name) + ')', [&ticket] { return ticket.cancelled(); });
                if (answer.failed)
                    fail("No step can be taken: {}.", answer.text.toStdString());
                if (!std::ranges::all_of(answer.numbers, [](double slope) { return std::isfinite(slope); }))
                    fail("No step can be taken: the gradient of {} is not finite.", name.toStdString());
                gradients[name] = answer.numbers;
            }
            return gradients;
        },
        [this, rate, text = m_scriptDocument.text()](const auto& gradients) {
            if (text == m_scriptDocument.text())
                m_controls.descend(gradients, rate);
            // If nothing moved, no run follows for a further step to wait for.
            if (!isDue() && !m_running)
                m_wantedRate.reset();
        });
}

void ScriptRunner::allow(const QString& folder)
{
    m_allowed.push_back(folder);
    request();
}

void ScriptRunner::saveTrace(const QString& file)
{
    m_jobs.post({Jobs::Lane::Scripts, &m_jobs, "Saving the trace", {}, true},
        [interpreter = m_interpreter, file](Ticket&) { interpreter->latest().saveTrace(toPath(file)); });
}

int ScriptRunner::linesAsRun() const
{
    if (!awaitsRun() || !m_textRun)
        return INT_MAX;
    const auto ran = m_textRun->split('\n');
    return static_cast<int>(std::ranges::mismatch(ran, m_scriptDocument.text().split('\n')).in1 - ran.begin());
}

QStringList ScriptRunner::shapes() const
{
    QStringList shapes;
    if (m_lastRun && !m_isStale) {
        for (const auto& [line, type] : m_lastRun->outcome.lineTypes) {
            shapes.resize(line);
            shapes.push_back(toQt(type.dtype == DType::Float32 ? shapeText(type.shape) : typeText(type)));
        }
    }
    return shapes.first(std::min<qsizetype>(shapes.size(), linesAsRun() + qsizetype{1}));
}

QList<ConsoleRow> ScriptRunner::output() const
{
    QList<ConsoleRow> list;
    const auto add = [&](const ConsoleLine& line) { list.push_back({line.text, static_cast<int>(line.kind)}); };
    if (m_report)
        std::ranges::for_each(m_report->console, add);
    std::ranges::for_each(m_dialogue, add);
    return list;
}

QVariantList ScriptRunner::plots() const
{
    QVariantList list;
    for (const auto& plot : m_report ? std::span(m_report->plots) : std::span<const Plot>())
        list.push_back(QVariant::fromValue(std::shared_ptr<const Plot>(m_report, &plot)));
    return list;
}

} // namespace tensorscope
