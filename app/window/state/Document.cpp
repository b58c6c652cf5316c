#include "app/window/state/Document.h"

#include "app/desktop/Strings.h"
#include "app/window/state/QmlPicture.h"
#include "app/window/state/TorchQuestions.h"
#include "app/window/work/Watching.h"
#include "core/formats/Weights.h"
#include "core/inspect/Figures.h"
#include "core/session/Recording.h"
#include "core/trace/TraceOperators.h"
#include "gpu/Devices.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/ranges.h>

namespace tensorscope {
namespace {

QString inSamples(const QJsonValue& name)
{
    return ":/samples/" + name.toString();
}

QJsonArray sampleList()
{
    QFile file(":/samples/samples.json");
    return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).array() : QJsonArray();
}

/// Reads the file, and fills in the opening with what it holds.
Analysis analyseFile(Opening& opening, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, Ticket& ticket)
{
    if (isRecordingFile(opening.file)) {
        opening.recording = std::make_shared<const Recording>(opening.file);
        opening.workspace = {opening.recording, &opening.recording->workspace()};
        opening.run = false;
    } else if (isWorkspaceFile(opening.file)) {
        opening.workspace = std::make_shared<const Workspace>(readWorkspace(opening.file));
        opening.run = opening.run || opening.workspace->run;
    }
    const auto& workspace = opening.workspace;
    const bool namesInputs = !opening.recording && (!opening.inputs.empty() || opening.choices);
    if (workspace && !QFile::exists(workspace->model))
        fail("{}: its model {} is missing", opening.file.toStdString(), workspace->model.toStdString());
    for (const auto& shape : workspace&& opening.shapes.empty() ? workspace->shapes : QStringList())
        opening.shapes.push_back(shape.toStdString());
    opening.source = std::make_shared<const ModelFile>(openModelFile(workspace ? workspace->model : opening.file,
        {.hints = [&] { return hintsIn(opening.shapes, opening.inputs); },
            .mayRunCode = opening.trusted,
            .watch = watchOf(ticket)}));
    auto fitted = fitWorkspace(workspace ? *workspace : Workspace(), opening.source->model);
    if (workspace && !namesInputs)
        opening.choices = fitted.choices;
    opening.misfits = fitted.misfits;
    const auto model = fitted.edits.model;
    auto analysis = analyse(model, registry, host, completeShapes(model->graph, {}));
    if (!fitted.edits.changes.empty())
        analysis.edits = std::make_shared<const EditedModel>(std::move(fitted.edits));
    return analysis;
}

} // namespace

Document::Document(Jobs& jobs) : m_jobs(jobs), m_registry(operatorsForTraces()), m_scratch(Devices(1).cpu())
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
    const auto work = [opening, registry = m_registry, host = m_scratch](Ticket& ticket) {
        try {
            Outcome outcome{opening};
            outcome.analysis = std::make_shared<const Analysis>(analyseFile(outcome.opened, registry, host, ticket));
            return outcome;
        } catch (const ConsentNeeded&) {
            return Outcome{.obstacle = std::current_exception()};
        } catch (const ShapesNeeded&) {
            return Outcome{.obstacle = std::current_exception()};
        }
    };
    Q_EMIT requested();
    m_reading = QFileInfo(opening.file).fileName();
    m_jobs.replace({Jobs::Lane::Files, this, (opening.trusted ? "Converting " : "Opening ") + m_reading}, work,
        [this, opening](const Outcome& outcome) {
            if (outcome.obstacle)
                return askAbout(m_question, outcome.obstacle, opening, [this](const Opening& next) { read(next); });
            m_opened = opening;
            setUnsaved(false);
            adopt(outcome.opened, outcome.analysis);
        });
}

void Document::openSample(int index)
{
    const auto sample = sampleList().at(index).toObject();
    Opening opening{.file = inSamples(sample["file"]), .run = true};
    for (const auto picture : sample["pictures"].toArray())
        opening.examples.push_back(inSamples(picture));
    if (!opening.examples.isEmpty())
        opening.inputs.push_back(opening.examples.front().toStdString());
    open(opening);
}

void Document::reload()
{
    // The trust was in other bytes.
    auto opening = m_opened;
    opening.trusted = false;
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
    if (holdsOnlyWeights(*m_analysis->model))
        return toQt(fmt::format("{} {}.", m_analysis->model->name, whyItCannotRun(*m_analysis->model)));
    if (const auto& failures = m_analysis->inferred.record.failures; m_analysis->inferred.unsupported.empty())
        return failures.empty() ? QString() : toQt("A run would stop at " + failures.front().message);
    return toQt(fmt::format("Tensorscope cannot compute {}. Every layer that does not depend on {} still runs.",
        fmt::join(m_analysis->inferred.unsupported, ", "),
        m_analysis->inferred.unsupported.size() == 1 ? "it" : "them"));
}

QVariantList Document::samples()
{
    QVariantList list;
    for (const auto entry : sampleList()) {
        const auto sample = entry.toObject();
        list.push_back(
            QVariantMap{{"title", sample["title"].toString()}, {"description", sample["description"].toString()},
                {"picture", QmlPicture::of(QImage(inSamples(sample["pictures"][0])))}});
    }
    return list;
}

} // namespace tensorscope
