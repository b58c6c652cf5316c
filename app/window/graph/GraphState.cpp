#include "app/window/graph/GraphState.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"

namespace tensorscope {

GraphState::GraphState(const Collaborators& collaborators, OutlineModel& outline)
    : Collaborators(collaborators), m_outline(outline)
{
    connect(&m_document, &Document::closing, this, [this] {
        m_jobs.drop(this);
        m_scene = {};
        Q_EMIT changed();
    });
    connect(&m_folding, &Folding::changed, this, &GraphState::layOutAgain);
    connect(this, &GraphState::simplificationChanged, this, [this] { layOutAgain(m_selection.entry()); });
    connect(&m_selection, &Selection::changed, this, [this] {
        m_scene.marked.clear();
        refresh();
    });
    connect(&m_debugger, &Debugger::changed, this, &GraphState::refresh);
    connect(&m_debugger, &Debugger::breakpointsChanged, this, &GraphState::refresh);
    connect(&outline, &OutlineModel::matchesChanged, this, &GraphState::refresh);
}

void GraphState::layOutAgain(EntryId anchor)
{
    if (!m_document.isOpen())
        return;
    m_jobs.replace(
        {Jobs::Lane::Views, this, "Laying out the graph"},
        [analysis = m_document.analysis(), shown = m_folding.expansion(), folds = m_foldsAlike,
            hides = m_hidesAuxiliary](
            Ticket&) { return std::make_shared<const IndexedLayout>(*analysis, shown, folds, hides); },
        [this, anchor](const auto& layout) {
            const auto old = std::exchange(m_scene.layout, layout);
            refresh();
            const bool anchored = old && anchor != noEntry;
            Q_EMIT laidOut(anchor,
                anchored ? toQt(old->layout.places[visibleEntry(*old->outline, old->expansion, anchor)]) : QRectF(),
                old == nullptr);
        });
}

void GraphState::refresh()
{
    m_scene.analysis = m_document.analysis();
    m_scene.facts = m_debugger.facts();
    m_scene.run = partOf(m_debugger.snapshot(), &Snapshot::record);
    m_scene.thumbnails = partOf(m_debugger.snapshot(), &Snapshot::thumbnails);
    m_scene.written = partOf(m_debugger.snapshot(), &Snapshot::written);
    const auto backprop = m_debugger.snapshot() ? m_debugger.snapshot()->backprop : nullptr;
    if (backprop && !m_scene.backprop)
        m_metric = Metric::Gradient;
    else if (!backprop && m_metric == Metric::Gradient)
        m_metric = Metric::Time;
    if (!std::exchange(m_scene.backprop, backprop) != !backprop)
        Q_EMIT metricsChanged();
    m_scene.selected = m_selection.entry();
    m_scene.next = m_debugger.nextEntry();
    m_scene.breakpoints = m_debugger.breakpoints();
    m_scene.matches = m_outline.matches();
    if (isReady())
        m_scene.colourBy(m_metric);
    Q_EMIT changed();
}

void GraphState::showErrors(std::shared_ptr<const std::vector<EntryError>> errors)
{
    m_scene.errors = std::move(errors);
    Q_EMIT changed();
}

void GraphState::showProfile(std::shared_ptr<const ForeignProfile> profile)
{
    m_scene.profile = std::move(profile);
    Q_EMIT changed();
}

void GraphState::showPredictions(std::map<EntryId, std::string> predictions)
{
    if (std::exchange(m_scene.predictions, std::move(predictions)) != m_scene.predictions)
        Q_EMIT changed();
}

void GraphState::mark(std::set<EntryId> entries)
{
    if (std::exchange(m_scene.marked, std::move(entries)) != m_scene.marked)
        Q_EMIT changed();
}

void GraphState::setMetric(int metric)
{
    m_metric = static_cast<Metric>(std::clamp(metric, 0, static_cast<int>(Metric::Gradient)));
    refresh();
}

QStringList GraphState::metrics() const
{
    const QStringList all{"Time", "FLOPs", "Parameters", "Activation size", "Gradient"};
    return m_scene.backprop ? all : all.first(all.size() - 1);
}

std::vector<EntryId> GraphState::neighboursOf(EntryId entry, bool downstream) const
{
    const auto& graph = m_scene.analysis->graph();
    const auto& outline = *m_scene.analysis->outline;
    std::vector<EntryId> found;
    // Every edge that crosses the entry's border, from whichever side.
    for (EntryId reader = 1; reader < outline.size(); ++reader) {
        const auto& each = outline[reader];
        const auto reads = each.kind == Outline::Kind::Layer ? graph.layer(each.layer).reads()
            : each.kind == Outline::Kind::Output             ? std::vector{each.value}
                                                             : std::vector<ValueId>();
        for (const auto value : reads) {
            const auto source = outline.sourceOf(value);
            if (source != noEntry && outline.contains(entry, source) == downstream
                && outline.contains(entry, reader) != downstream)
                found.push_back(visibleEntry(outline, m_scene.layout->expansion, downstream ? reader : source));
        }
    }
    return found;
}

void GraphState::selectNearest(const std::vector<EntryId>& entries)
{
    const auto& places = m_scene.layout->layout.places;
    const auto here = places[m_selection.entry()].centre();
    const auto nearest = std::ranges::min_element(entries, {}, [&](EntryId entry) {
        const auto there = places[entry].centre();
        return std::abs(there.x - here.x) + 4 * std::abs(there.y - here.y);
    });
    if (nearest != entries.end())
        m_selection.select(*nearest);
}

void GraphState::followEdge(int direction)
{
    if (!isReady())
        return;
    if (m_selection.entry() == noEntry)
        m_selection.select(Outline::root + 1);
    else
        selectNearest(neighboursOf(m_selection.entry(), direction > 0));
}

void GraphState::moveSideways(int direction)
{
    if (!isReady() || m_selection.entry() == noEntry)
        return;
    constexpr double reach = 160;
    const auto& layout = m_scene.layout->layout;
    const auto here = layout.places[m_selection.entry()];
    std::vector<EntryId> beside;
    for (const auto index : m_scene.layout->boxes.within({0, here.y - reach, layout.width, here.height + 2 * reach})) {
        const auto& [entry, rect] = layout.boxes[index];
        if (direction > 0 ? rect.x >= here.right() : rect.right() <= here.x)
            beside.push_back(entry);
    }
    selectNearest(beside);
}

void GraphState::save(const QString& file, bool dark)
{
    if (!isReady())
        return;
    m_jobs.post(Jobs::saving(&m_jobs, "the graph"),
        [file, dark, scene = m_scene](Ticket&) { drawableOf(scene, Palette::of(dark)).save(toPath(file)); });
}

} // namespace tensorscope
