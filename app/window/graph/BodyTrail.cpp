#include "app/window/graph/BodyTrail.h"

#include "app/desktop/Strings.h"
#include "core/operators/Meanings.h"

namespace tensorscope {
namespace {

struct Entered {
    std::shared_ptr<Run> run;
    BodyVisit visit;
    InputChoices choices;
    std::shared_ptr<const Analysis> analysis; ///< null if the body is open already
};

BodyVisit likeliestVisit(Run& run, LayerId layer)
{
    BodyVisit visit;
    for (const auto& name : run.program().graph().layer(layer).bodyNames()) {
        visit = run.visit(layer, name, 0);
        if (visit.iterations > 0)
            return visit.failure.empty() ? visit : run.visit(layer, name, visit.iterations - 1);
    }
    return visit;
}

/// A body as a model: what it captures becomes its inputs, or its weights.
std::shared_ptr<const Model> modelOfBody(const Analysis& outer, LayerId id, const BodyVisit& visit)
{
    const auto& layer = outer.graph().layer(id);
    auto model = std::make_shared<Model>(Model{.name = outer.model->name,
        .format = outer.model->format,
        .vocabularies = outer.model->vocabularies,
        .graph = *layer.body(visit.name)});
    setRandomStream(*model, visit.stream);
    auto& graph = model->graph;
    for (const auto inner : graph.capturedValues()) {
        auto& value = graph.values[inner];
        if (const auto source = outer.graph().findValue(value.name);
            source != noValue && outer.graph().value(source).constant)
            value.constant = outer.graph().value(source).constant;
        else
            graph.inputs.push_back(inner);
    }
    // Exporters declare a body's inputs loosely, and their shapes may change from one iteration to the next.
    for (const auto& [value, tensor] : visit.feeds) {
        graph.values[value].dtype = tensor.dtype();
        graph.values[value].shape.reset();
        graph.values[value].foreignType.clear();
    }
    return model;
}

} // namespace

BodyTrail::BodyTrail(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_folding, &Folding::entered, this, &BodyTrail::enter);
    connect(&m_document, &Document::closing, this, [this] {
        if (m_moving)
            return;
        m_jobs.drop(this);
        m_levels.clear();
        Q_EMIT changed();
    });
}

void BodyTrail::enter(EntryId entry)
{
    if (!m_inputs.prepared())
        return;
    Level level{m_document.analysis(), m_document.opening(), m_document.outline()[entry].layer};
    level.opening.choices = m_inputs.choices();
    level.opening.run = m_debugger.isStarted();
    level.opening.backward = false;
    open(level, {}, 0, true, m_debugger.setup());
}

void BodyTrail::open(
    const Level& level, const std::string& name, std::int64_t iteration, bool isDeeper, const Setup& setup)
{
    const auto work = [=, analyser = m_document.analyser(), session = m_debugger.session()](Ticket& ticket) {
        Entered entered{level.run};
        if (!entered.run) {
            session->setUp(setup);
            entered.run = std::make_shared<Run>(session->program(), setup.feeds(), RunOptions{.keepAll = true});
        }
        auto& run = *entered.run;
        const CancellationScope scope(run, ticket.progress());
        while (!run.finished() && run.next() < level.layer)
            run.step();
        // A body whose inputs cannot be computed is still drawn.
        if (run.next() == level.layer)
            entered.visit = name.empty() ? likeliestVisit(run, level.layer) : run.visit(level.layer, name, iteration);
        else
            entered.visit = {name.empty() ? level.analysis->graph().layer(level.layer).bodyNames().front() : name};

        const auto model = modelOfBody(*level.analysis, level.layer, entered.visit);
        InputShapes shapes;
        for (const auto& [value, tensor] : entered.visit.feeds) {
            if (!model->graph.value(value).constant) {
                entered.choices[value].given = {tensor.toData(), tensor.container()};
                shapes[value] = tensor.shape();
            }
        }
        // Each iteration draws random numbers of its own, which only its own model knows.
        if (entered.visit.name != level.visit.name || anyLayerIn(model->graph, &Traits::draws)) {
            auto analysis = analyser(model, shapes);
            analysis.presentation = level.analysis->presentation;
            entered.analysis = std::make_shared<Analysis>(std::move(analysis));
        }
        return entered;
    };
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Entering the body"}, work, [this, level, isDeeper](const Entered& entered) {
            auto& now = isDeeper ? m_levels.emplace_back(level) : m_levels.back();
            const bool isSameBody = now.visit.name == entered.visit.name;
            now.run = entered.run;
            now.visit = entered.visit;
            if (entered.analysis) {
                const auto view = captureView();
                m_moving = true;
                m_document.adopt({.choices = entered.choices,
                                     .run = !entered.choices.empty() || entered.visit.iterations > 0,
                                     .revises = isSameBody},
                    entered.analysis);
                if (isSameBody)
                    restoreView(view);
                m_moving = false;
            } else {
                m_inputs.setChoices(entered.choices);
            }
            Q_EMIT changed();
        });
}

void BodyTrail::leave()
{
    if (!isInside())
        return;
    m_jobs.drop(this);
    const auto level = m_levels.back();
    m_levels.pop_back();
    m_moving = true;
    m_document.adopt(level.opening, level.analysis);
    m_moving = false;
    m_selection.select(level.analysis->outline->entryOf(level.layer));
    Q_EMIT changed();
}

QString BodyTrail::path() const
{
    QStringList parts;
    for (const auto& level : m_levels)
        parts.push_back(toQt(level.analysis->outline->path(level.analysis->outline->entryOf(level.layer))));
    return parts.join(" › ");
}

QStringList BodyTrail::bodies() const
{
    QStringList names;
    if (isInside()) {
        for (const auto& name : m_levels.back().analysis->graph().layer(m_levels.back().layer).bodyNames())
            names.push_back(toQt(name));
    }
    return names;
}

int BodyTrail::body() const
{
    return isInside() ? static_cast<int>(bodies().indexOf(toQt(m_levels.back().visit.name))) : 0;
}

void BodyTrail::setBody(int body)
{
    if (body >= 0 && body < bodies().size())
        open(m_levels.back(), bodies()[body].toStdString(), 0, false);
}

void BodyTrail::setIteration(int iteration)
{
    if (isInside())
        open(m_levels.back(), m_levels.back().visit.name, std::max(iteration, 0), false);
}

} // namespace tensorscope
