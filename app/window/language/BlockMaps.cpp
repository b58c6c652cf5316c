#include "app/window/language/BlockMaps.h"

#include "app/window/language/BlockTables.h"
#include "core/graph/Decoder.h"

namespace tensorscope {
namespace {

QStringList pageNames()
{
    return {"Lens", "Heads", "Patching"};
}

} // namespace

BlockMaps::BlockMaps(const Collaborators& collaborators, NextTokens& next, Inspector& inspector, GraphState& graph)
    : Collaborators(collaborators), m_next(next), m_inspector(inspector), m_graph(graph)
{
    connect(this, &BlockMaps::asked, this, &BlockMaps::refresh);
    connect(&m_debugger, &Debugger::changed, this, &BlockMaps::refresh);
    connect(&m_debugger, &Debugger::changed, this, &BlockMaps::showFirstHeads);
    connect(&m_document, &Document::replaced, this, [this] {
        m_isFresh = !m_document.opening().revises && !m_document.opening().workspace;
        Q_EMIT pagesChanged();
        // Another model has other tokens, and may have fewer questions.
        if (!m_document.opening().revises) {
            m_question = m_key = 0;
            Q_EMIT asked();
        }
    });
}

QStringList BlockMaps::pages() const
{
    if (!m_document.isOpen())
        return {};
    const auto& model = *m_document.analysis()->model;
    if (model.decoder)
        return pageNames().first(model.tokenizer ? 3 : 2);
    return takesText(model) && !transcribes(model) ? QStringList{pageNames().at(qToUnderlying(Page::Heads))}
                                                   : QStringList();
}

QStringList BlockMaps::questions() const
{
    // In the order of HeadQuery::Kind.
    QStringList list{"Attends to the token before", "Attends to its own token", "Attends to the first token",
        "Attends to an earlier copy", "Attends to what followed a copy", "Attends from the end to a token"};
    if (m_document.isOpen() && m_document.analysis()->model->decoder)
        list.prepend("Adds to the logit");
    return list;
}

void BlockMaps::showFirstHeads()
{
    if (!m_debugger.isStarted() || !std::exchange(m_isFresh, false) || m_selection.entry() != noEntry
        || m_debugger.isPaused())
        return;
    if (const auto& decoder = m_document.analysis()->model->decoder; decoder && !m_debugger.goesBackward()) {
        const auto layer = m_document.graph().findLayer(decoder->blocks.front().attention);
        m_selection.select(m_folding.visible(m_document.outline().entryOf(layer)), false);
        showHead(0);
    }
}

void BlockMaps::showHead(int head)
{
    m_inspector.setTab(Inspector::Attention);
    const auto tokens = std::ssize(tokensIn(m_document.graph(), *m_inputs.prepared()));
    m_inspector.probe()->reveal((head + 1) * tokens * tokens - 1);
}

void BlockMaps::publish(BlockTable table, const QString& note)
{
    m_table = std::move(table);
    m_note = note;
    m_graph.showPredictions(m_table.predictions);
    Q_EMIT changed();
}

BlockTable BlockMaps::tableOf(
    const Subject& subject, Session& session, const Snapshot& snapshot, const Progress& progress)
{
    if (subject.page == Page::Lens)
        return lensTable(session, snapshot, progress);
    if (subject.page == Page::Patching) {
        return patchTable(session, snapshot,
            {.target = {subject.token}, .isByHead = subject.isByHead, .isByGradient = !subject.isExact}, subject.source,
            progress);
    }
    const auto kind = subject.question - (subject.setup.analysis->model->decoder ? 1 : 0);
    return kind < 0 ? sharesTable(snapshot, subject.token)
                    : headsTable(snapshot, {static_cast<HeadQuery::Kind>(kind), subject.key}, progress);
}

void BlockMaps::refresh()
{
    const auto snapshot = m_debugger.snapshot();
    const bool isReady =
        snapshot && snapshot->next == noLayer && snapshot->record.failures.empty() && pages().contains(m_page);
    const auto page = isReady ? static_cast<Page>(pageNames().indexOf(m_page)) : Page::Lens;
    const auto token = TokenId{page == Page::Lens ? -1 : m_next.chosen()};
    const auto subject =
        isReady ? Subject{snapshot->setup, page, token, m_question, m_key, m_source, m_byHead, m_exact} : Subject();
    const auto before = std::exchange(m_subject, subject);
    if (before == subject && isReady)
        return;
    m_jobs.drop(this);
    if (!isReady)
        return publish({}, "Run the model to its end (F5) to see this.");
    if (page == Page::Patching && m_source.isEmpty())
        return publish({},
            "Type a second text of as many tokens. Each cell says how the logit changes when that one activation is "
            "taken from it.");
    // While a person types, the last table stays until the next is there.
    if (before.page != page || before.setup.analysis != subject.setup.analysis)
        publish({});
    const auto failed = [this](const QString& message) { publish({}, asSentence(message)); };
    m_jobs.post(
        {Jobs::Lane::Engine, this,
            page == Page::Lens        ? "Looking through the lens"
                : page == Page::Heads ? "Going through the heads"
                                      : "Patching",
            failed},
        [session = m_debugger.session(), snapshot, subject](Ticket& ticket) {
            if (ticket.cancelled())
                fail("it was cancelled");
            return tableOf(subject, *session, *snapshot, ticket.progress());
        },
        [this](const BlockTable& table) { publish(table); });
}

void BlockMaps::show(int row, int column)
{
    if (row < 0 || row >= std::ssize(m_table.rows) || column < 0 || m_subject.setup.analysis != m_document.analysis())
        return;
    if (column >= m_table.heads)
        return m_inspector.goTo(m_table.results[row], -1, true);
    const auto& outline = m_document.outline();
    if (const auto layer = m_table.attention[row]; layer != noLayer) {
        const auto parent = outline[outline.entryOf(layer)].parent;
        m_selection.select(m_document.analysis()->model->decoder ? parent : outline.entryOf(layer));
        showHead(column);
    }
}

} // namespace tensorscope
