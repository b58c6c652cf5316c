#include "app/window/saving/Exports.h"

#include "app/desktop/Strings.h"
#include "app/report/Exports.h"
#include "core/edit/Cut.h"
#include "core/formats/Files.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

Exports::Exports(const Collaborators& collaborators, GraphState& graph) : Collaborators(collaborators), m_graph(graph)
{
    connect(&m_document, &Document::closing, this, [this] { m_marks.clear(); });
    connect(&m_selection, &Selection::changed, this, &Exports::showMarks);
    connect(&m_debugger, &Debugger::changed, this, &Exports::changed);
}

void Exports::saveTable(const QString& file)
{
    if (!m_document.isOpen())
        return;
    m_jobs.post(Jobs::saving(this, "the table"),
        [file, analysis = m_document.analysis(), snapshot = m_debugger.snapshot()](Ticket&) {
            writeFile(toPath(file),
                layerCsv(
                    *analysis, snapshot ? &snapshot->record : nullptr, snapshot ? snapshot->backprop.get() : nullptr));
        });
}

void Exports::saveTimeline(const QString& file)
{
    if (!m_debugger.isStarted())
        return;
    m_jobs.post(Jobs::saving(this, "the timeline"), [file, snapshot = m_debugger.snapshot()](Ticket&) {
        writeFile(toPath(file),
            chromeTrace(
                snapshot->setup.analysis->graph(), snapshot->record, snapshot->backprop.get(), snapshot->device()));
    });
}

std::vector<LayerId> Exports::layersToCut() const
{
    if (!m_document.isOpen())
        return {};
    const auto& outline = m_document.outline();
    auto entries = m_marks;
    if (m_selection.entry() != noEntry)
        entries.insert(m_selection.entry());
    std::vector<LayerId> layers;
    for (const auto entry : entries) {
        for (auto id = entry; id < outline[entry].end; ++id) {
            if (outline[id].kind == Outline::Kind::Layer)
                layers.push_back(outline[id].layer);
        }
    }
    return withLayersBetween(m_document.graph(), layers);
}

bool Exports::canCut() const
{
    const auto entry = m_selection.entry();
    return m_debugger.isStarted() && m_document.isOpen() && m_document.analysis()->presentation.isNetwork
        && (!m_marks.empty() || (entry != noEntry && m_document.outline()[entry].layerCount > 0));
}

QString Exports::cutNote() const
{
    return m_marks.empty() ? QString()
                           : toQt(fmt::format("The part has {}: those marked, the selection, and all in between.",
                                 plural(std::ssize(layersToCut()), "layer")));
}

void Exports::toggleMark()
{
    if (const auto entry = m_selection.entry(); entry != noEntry && m_marks.erase(entry) == 0)
        m_marks.insert(entry);
    m_graph.mark({});
    showMarks();
}

void Exports::clearMarks()
{
    m_marks.clear();
    m_graph.mark({});
    Q_EMIT changed();
}

void Exports::showMarks()
{
    if (!m_marks.empty()) {
        std::set<EntryId> entries;
        for (const auto layer : layersToCut())
            entries.insert(m_document.outline().entryOf(layer));
        m_graph.mark(std::move(entries));
    }
    Q_EMIT changed();
}

void Exports::saveCut(const QString& file)
{
    if (!canCut())
        return;
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Cutting out the part", {}, true},
        [file, layers = layersToCut(), snapshot = m_debugger.snapshot()](Ticket&) {
            writeCut(toPath(file), cutOut(*snapshot->liveRun(), layers));
            return std::ssize(layers);
        },
        [this, file](std::int64_t count) {
            clearMarks();
            Q_EMIT saved(QString("Saved %1 as %2, with the inputs and outputs beside it as .npz.")
                    .arg(toQt(plural(count, "layer")), file));
        });
}

} // namespace tensorscope
