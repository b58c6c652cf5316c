#include "app/window/state/Document.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "app/window/state/TorchQuestions.h"
#include "core/formats/Weights.h"
#include "core/inputs/Tokens.h"
#include "core/inspect/Figures.h"
#include "core/trace/TraceOperators.h"
#include "gpu/Devices.h"

#include <QFileInfo>
#include <fmt/ranges.h>

namespace tensorscope {
namespace {

/// A language model is best met with a sentence in it, and already run if that takes only moments.
void offerText(Opening& opening, const Model& model)
{
    constexpr std::size_t largestToRunUnasked = std::size_t{2} << 30U;
    if (!opening.text
        && (!takesText(model) || transcribes(model) || opening.choices || !opening.inputs.empty()
            || !opening.shapes.empty()))
        return;
    auto choices =
        opening.choices ? *opening.choices : parseInputArguments(model.graph, opening.inputs, opening.shapes);
    chooseText(choices, model.graph, opening.text.value_or(Text{"The Eiffel Tower is in the city of"}));
    try {
        chosenShapes(model, choices);
    } catch (const Error&) {
        // It says what is wrong once a person types.
        if (!opening.text)
            return;
    }
    opening.choices = choices;
    opening.recording.reset();
    std::size_t bytes = 0;
    for (const auto& value : model.graph.values)
        bytes += value.constant ? value.constant->storedBytes() : 0;
    opening.run = opening.run || bytes <= largestToRunUnasked;
}

/// Reads the file, and fills in the opening with what it holds.
std::shared_ptr<const Analysis> analyseFile(Opening& opening, const Analyser& analyser, Ticket& ticket)
{
    auto opened = openWithWorkspace({toPath(opening.file), opening.inputs, opening.shapes,
        {.platform = &desktop(),
            .mayRunCode = opening.trusted,
            .progress = ticket.progress(),
            .tokenizer = toPath(opening.tokenizer)}});
    opening.source = opened.file;
    opening.workspace = opened.workspace;
    opening.recording = opened.recording;
    opening.shapes = opened.shapes;
    opening.misfits = opened.misfits;
    opening.run = !opened.recording && (opening.run || (opened.workspace && opened.workspace->run));
    opening.backward = opening.backward || (opened.workspace && opened.workspace->backward);
    opening.isUnpacked = opened.unpacked != nullptr;
    if (opened.unpacked || !opening.choices)
        opening.choices = opened.choices;
    offerText(opening, *opened.edits.model);
    return opened.edits.changes.empty() ? std::make_shared<const Analysis>(analyser(opened.edits.model))
                                        : analyser(std::move(opened.edits));
}

} // namespace

Document::Document(Jobs& jobs) : m_jobs(jobs), m_analyser{operatorsForTraces(), Devices(1).cpu()}
{
    connect(&jobs, &Jobs::cancelled, this, [this] {
        if (m_jobs.isBusyFor(this))
            Q_EMIT m_jobs.problem("Opening " + m_reading + " was cancelled.");
        m_jobs.drop(this);
    });
}

void Document::unlessUnsaved(const std::function<void()>& action)
{
    if (!m_unsaved)
        return action();
    m_question.ask({.title = "Discard the changes?",
                       .text = "The model has changed since it was opened or saved.",
                       .yes = "Discard",
                       .offersSaving = true},
        [action](const QStringList&) { action(); });
}

void Document::setUnsaved(bool unsaved)
{
    if (std::exchange(m_unsaved, unsaved) != unsaved)
        Q_EMIT unsavedChanged();
}

void Document::open(const Opening& opening)
{
    unlessUnsaved([this, opening] { read(opening); });
}

void Document::read(const Opening& opening)
{
    struct Outcome {
        Opening opened;
        std::shared_ptr<const Analysis> analysis;
        std::exception_ptr obstacle;
    };
    const auto work = [opening, analyser = m_analyser](Ticket& ticket) {
        try {
            Outcome outcome{opening};
            outcome.analysis = analyseFile(outcome.opened, analyser, ticket);
            return outcome;
        } catch (const ConsentNeeded&) {
            return Outcome{.obstacle = std::current_exception()};
        } catch (const ShapesNeeded&) {
            return Outcome{.obstacle = std::current_exception()};
        }
    };
    Q_EMIT requested();
    m_reading = QFileInfo(opening.file).fileName();
    m_jobs.replace({Jobs::Lane::Files, this,
                       (isPythonFile(toPath(opening.file)) ? "Running "
                               : opening.trusted           ? "Capturing "
                                                           : "Opening ")
                           + m_reading},
        work, [this, opening](const Outcome& outcome) {
            if (outcome.obstacle)
                return askAbout(m_question, outcome.obstacle, opening, [this](const Opening& next) { read(next); });
            m_opened = opening;
            setUnsaved(false);
            adopt(outcome.opened, outcome.analysis);
        });
}

void Document::reload()
{
    // The trust was in other bytes, unless they are a program that its author is working on.
    auto opening = m_opened;
    opening.trusted = opening.revises = opening.trusted && isPythonFile(toPath(opening.file));
    open(opening);
}

void Document::useTokenizer(const QString& file)
{
    auto opening = m_opened;
    opening.tokenizer = file;
    open(opening);
}

void Document::close()
{
    m_jobs.drop(this);
    adopt({}, nullptr);
}

void Document::abandon(const QJSValue& then)
{
    unlessUnsaved([this, then] {
        setUnsaved(false);
        close();
        Q_EMIT abandoned();
        if (then.isCallable())
            then.call();
    });
}

void Document::adopt(const Opening& opening, std::shared_ptr<const Analysis> analysis)
{
    Q_EMIT leaving(opening);
    Q_EMIT closing();
    m_opening = opening;
    m_analysis = std::move(analysis);
    Q_EMIT replaced();
    Q_EMIT analysisChanged();
    Q_EMIT adopted();
}

void Document::setAnalysis(std::shared_ptr<const Analysis> analysis)
{
    if (std::exchange(m_analysis, std::move(analysis)) != m_analysis)
        Q_EMIT analysisChanged();
}

QString Document::name() const
{
    return m_analysis ? toQt(m_analysis->model->name) : QString();
}

QString Document::summary() const
{
    if (!m_analysis)
        return {};
    if (holdsOnlyWeights(*m_analysis->model)) {
        return toQt(fmt::format("{} · {} parameters", plural(std::ssize(m_analysis->graph().layers), "tensor"),
            countText(static_cast<double>(m_analysis->inferred.parameters))));
    }
    return toQt(
        fmt::format("{} · {} parameters · {}", plural((*m_analysis->outline)[Outline::root].layerCount, "layer"),
            countText(static_cast<double>(m_analysis->inferred.parameters)), flopsText(m_analysis->inferred.flops)));
}

QString Document::warning() const
{
    if (!m_analysis)
        return {};
    const auto& metadata = m_analysis->model->metadata;
    const auto caveat = metadata.contains(caveatKey) ? metadata.at(caveatKey) : "";
    if (holdsOnlyWeights(*m_analysis->model) && caveat.empty())
        return toQt(fmt::format("{} {}.", m_analysis->model->name, m_analysis->model->format->whyItCannotRun));
    if (const auto& failures = m_analysis->inferred.record.failures; m_analysis->inferred.unsupported.empty())
        return toQt(failures.empty() ? caveat : "A run would stop at " + failures.front().message);
    return toQt(fmt::format("Tensorscope cannot compute {}. Every layer that does not depend on {} still runs.",
        fmt::join(m_analysis->inferred.unsupported, ", "),
        m_analysis->inferred.unsupported.size() == 1 ? "it" : "them"));
}

} // namespace tensorscope
