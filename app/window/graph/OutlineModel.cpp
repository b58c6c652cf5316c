#include "app/window/graph/OutlineModel.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {
OutlineModel::OutlineModel(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_document, &Document::closing, this, [this] {
        setQuery({});
        beginResetModel();
        m_rows.clear();
        m_haystacks.clear();
        endResetModel();
    });
    const auto searchAgain = [this] {
        if (m_hasFields)
            search();
    };
    connect(&m_debugger, &Debugger::changed, this, searchAgain, Qt::QueuedConnection);
    connect(&m_folding, &Folding::changed, this, &OutlineModel::updateRows);
    connect(&m_selection, &Selection::changed, this, &OutlineModel::currentRowChanged);
    connect(&m_debugger, &Debugger::changed, this, &OutlineModel::repaint);
    connect(&m_debugger, &Debugger::breakpointsChanged, this, &OutlineModel::repaint);
}

int OutlineModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || index.row() >= rowCount())
        return {};
    const auto& outline = m_document.outline();
    const auto id = m_rows[index.row()];
    const auto& entry = outline[id];
    const auto facts = m_debugger.facts() ? (*m_debugger.facts())[id] : Facts();
    switch (role) {
    case Entry:
        return id;
    case Label:
        return toQt(m_matches ? shortPath(outline, id) : entry.label);
    case Depth:
        return m_matches ? 0 : entry.depth - 1;
    case IsGroup:
        return !m_matches && entry.kind == Outline::Kind::Group;
    case Expanded:
        return static_cast<bool>(m_folding.expansion()[id]);
    case Figure:
        if (entry.layerCount == 0)
            return toQt(describe(*m_document.analysis(), id)).toLower();
        return facts.parameters > 0 ? toQt(countText(facts.parameters)) : QString("");
    case HasBreakpoint: {
        const auto first = m_debugger.breakpoints().lower_bound(id);
        const auto end = m_folding.expansion()[id] ? id + 1 : entry.end;
        return first != m_debugger.breakpoints().end() && *first < end;
    }
    case Troubled:
        return facts.isTroubled();
    default:
        return {};
    }
}

QHash<int, QByteArray> OutlineModel::roleNames() const
{
    return {{Entry, "entry"}, {Label, "label"}, {Depth, "depth"}, {IsGroup, "isGroup"}, {Expanded, "expanded"},
        {Figure, "figure"}, {HasBreakpoint, "hasBreakpoint"}, {Troubled, "troubled"}};
}

void OutlineModel::setQuery(const QString& query)
{
    if (query == m_query)
        return;
    m_query = query;
    search();
}

void OutlineModel::search()
{
    m_matches.reset();
    m_mistake.clear();
    m_hasFields = false;
    if (!m_query.trimmed().isEmpty() && m_document.isOpen()) {
        const auto& analysis = *m_document.analysis();
        for (auto id = static_cast<EntryId>(m_haystacks.size()); id < analysis.outline->size(); ++id)
            m_haystacks.push_back(Query::haystackOf(analysis, id));
        m_matches.emplace();
        try {
            const Query query(m_query.toStdString());
            const auto* backprop = m_debugger.backprop();
            m_hasFields = query.hasFields();
            for (EntryId id = 1; id < std::ssize(m_haystacks); ++id) {
                if (query.findsWordsIn(m_haystacks[id])
                    && query.holdsFor({analysis, id, m_debugger.record(),
                        backprop != nullptr ? &backprop->record : nullptr, (*m_debugger.facts())[id]}))
                    m_matches->insert(m_matches->end(), id);
            }
        } catch (const Error& error) {
            m_mistake = toQt(error.what());
        }
    }
    updateRows();
    Q_EMIT matchesChanged();
}

std::vector<EntryId> OutlineModel::wantedRows() const
{
    if (m_matches)
        return {m_matches->begin(), m_matches->end()};
    std::vector<EntryId> rows;
    const auto& expansion = m_folding.expansion();
    for (EntryId id = 1; id < std::ssize(expansion); id = expansion[id] ? id + 1 : m_document.outline()[id].end)
        rows.push_back(id);
    return rows;
}

/// Replaces only the stretch that differs, so that a view keeps its place.
void OutlineModel::updateRows()
{
    const auto wanted = wantedRows();
    const auto head = static_cast<int>(std::ranges::mismatch(m_rows, wanted).in1 - m_rows.begin());
    const auto tail = static_cast<int>(
        std::mismatch(m_rows.rbegin(), m_rows.rend() - head, wanted.rbegin(), wanted.rend() - head).first
        - m_rows.rbegin());
    if (const auto end = rowCount() - tail; end > head) {
        beginRemoveRows({}, head, end - 1);
        m_rows.erase(m_rows.begin() + head, m_rows.begin() + end);
        endRemoveRows();
    }
    if (const auto end = static_cast<int>(wanted.size()) - tail; end > head) {
        beginInsertRows({}, head, end - 1);
        m_rows = wanted;
        endInsertRows();
    }
    repaint();
    Q_EMIT currentRowChanged();
}

void OutlineModel::repaint()
{
    if (!m_rows.empty())
        Q_EMIT dataChanged(index(0), index(rowCount() - 1));
}

int OutlineModel::currentRow() const
{
    const auto found = std::ranges::lower_bound(m_rows, m_selection.entry());
    return found != m_rows.end() && *found == m_selection.entry() ? static_cast<int>(found - m_rows.begin()) : -1;
}

void OutlineModel::move(int rows)
{
    const auto count = rowCount();
    if (count == 0)
        return;
    const auto row = currentRow() < 0 && rows < 0 ? count - 1 : currentRow() + rows;
    m_selection.select(m_rows[m_matches ? (row % count + count) % count : std::clamp(row, 0, count - 1)]);
}

} // namespace tensorscope
