#include "app/window/editing/Revisions.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "core/formats/Saving.h"
#include "core/formats/Weights.h"

#include <QFileInfo>

namespace tensorscope {
namespace {

bool hasTrainableWeights(const Graph& graph)
{
    const auto isPacked = [](const Value& value) { return value.constant && value.constant->isQuantised(); };
    const auto isReal = [](const Value& value) { return value.constant && isFloating(value.constant->dtype); };
    const auto hasBodies = [](const Layer& layer) { return !layer.bodyNames().empty(); };
    return std::ranges::none_of(graph.values, isPacked)
        && (std::ranges::any_of(graph.values, isReal) || std::ranges::any_of(graph.layers, hasBodies));
}

} // namespace

Revisions::Revisions(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_document, &Document::replaced, this, &Revisions::follow);
    connect(&m_document, &Document::abandoned, this, [this] {
        m_jobs.drop(this);
        m_source.reset();
        m_analysis.reset();
        m_home.reset();
        m_news.clear();
        Q_EMIT restarted(true);
        Q_EMIT changed();
    });
}

void Revisions::follow()
{
    const auto& source = m_document.opening().source;
    if (source && source != m_source) {
        m_jobs.drop(this);
        m_source = source;
        m_hasTrainableWeights = hasTrainableWeights(source->model->graph);
        m_analysis = m_document.analysis();
        m_home.reset();
        m_isShown = true;
        m_news.clear();
        Q_EMIT restarted(true);
    } else if (source && !m_isShown) {
        // The revision came while a body or a script was in view. The document is in the midst of its signals now.
        QTimer::singleShot(0, this, &Revisions::endVisit);
    }
    Q_EMIT changed();
}

bool Revisions::hasGraph() const
{
    return isAvailable() && !holdsOnlyWeights(*m_source->model);
}

QString Revisions::extension() const
{
    return m_source ? toQt(ownExtension(*m_source)) : QString();
}

QString Revisions::stem() const
{
    return m_source ? QFileInfo(toQt(m_source->model->name)).completeBaseName() : QString();
}

Opening Revisions::currentOpening() const
{
    auto opening = m_home.value_or(m_document.opening());
    if (!m_home && m_inputs.prepared()) {
        opening.choices = m_inputs.choices();
        opening.run = m_debugger.isStarted() || m_jobs.isBusyFor(&m_debugger);
    }
    opening.backward = false;
    return opening;
}

void Revisions::show(Opening opening, std::shared_ptr<const Analysis> analysis)
{
    const bool isAlike = analysis->edits || m_document.outline().size() == analysis->outline->size();
    const auto view = captureView();
    opening.revises = isAlike;
    m_document.adopt(opening, std::move(analysis));
    if (isAlike)
        restoreView(view);
}

void Revisions::edit(std::shared_ptr<const Analysis> analysis)
{
    Q_EMIT editing();
    if (isAvailable() && currentOpening().run)
        m_debugger.keepRunForReuse();
    revise(std::move(analysis));
    m_document.setUnsaved(model() != m_source->model);
    Q_EMIT restarted(false);
}

void Revisions::setNews(const QString& news, bool fades)
{
    m_news = news;
    m_newsFades = fades;
    Q_EMIT changed();
}

void Revisions::touch()
{
    ++m_touches;
    m_document.setUnsaved(true);
    if (!std::exchange(m_news, {}).isEmpty())
        Q_EMIT changed();
}

void Revisions::revise(std::shared_ptr<const Analysis> analysis)
{
    touch();
    m_analysis = std::move(analysis);
    m_isShown = false;
    endVisit();
}

void Revisions::visit(std::shared_ptr<const Analysis> analysis, const InputChoices& inputs)
{
    if (!isAvailable())
        return;
    m_home = currentOpening();
    show({.choices = inputs, .source = m_source}, std::move(analysis));
}

void Revisions::endVisit()
{
    if (!isAvailable() || (m_isShown && !m_home))
        return;
    const auto opening = currentOpening();
    m_home.reset();
    m_isShown = true;
    show(opening, m_analysis);
}

void Revisions::loadWeights(const QString& file)
{
    if (!hasGraph())
        return;
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Loading " + QFileInfo(file).fileName()},
        [file, model = model(), analyser = m_document.analyser()](Ticket& ticket) {
            auto loaded =
                tensorscope::loadWeights(*model, toPath(file), {.platform = &desktop(), .progress = ticket.progress()});
            return std::pair(
                std::make_shared<const Analysis>(analyser(std::make_shared<const Model>(std::move(loaded.model)))),
                QFileInfo(file).fileName() + toQt(": " + loaded.summary() + '.'));
        },
        [this](const auto& result) {
            revise(result.first);
            Q_EMIT restarted(false);
            advise(result.second);
        });
}

void Revisions::save(const QString& file)
{
    if (!m_source)
        return;
    m_jobs.post(
        Jobs::saving(&m_saving, QFileInfo(file).fileName()),
        [file, source = m_source, model = model(), inputs = m_inputs.prepared()](Ticket& ticket) {
            saveModel(*source, *model, toPath(file),
                {&desktop(), ticket.progress(), false, inputs ? shapesOf(*inputs) : InputShapes()});
            return model;
        },
        [this, file, touches = m_touches](const auto& saved) {
            if (saved == model() && touches == m_touches)
                m_document.setUnsaved(false);
            announce("Saved as " + file + '.');
        });
}

} // namespace tensorscope
