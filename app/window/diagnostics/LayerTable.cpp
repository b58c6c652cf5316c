#include "app/window/diagnostics/LayerTable.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {
namespace {

bool holdsWords(LayerTable::Column column)
{
    return column == LayerTable::Name || column == LayerTable::Operator || column == LayerTable::Place;
}

std::string placeOf(const Snapshot* snapshot, LayerId layer)
{
    if (snapshot == nullptr)
        return {};
    const auto& record = snapshot->record.layers[layer];
    if (record.state == LayerState::Done)
        return record.onHost || snapshot->device().kind == DeviceKind::Cpu ? "CPU" : "Vulkan";
    return record.state == LayerState::Failed ? "failed" : record.state == LayerState::Blocked ? "blocked" : "";
}

} // namespace

LayerTable::LayerTable(Document& document, Selection& selection, Debugger& debugger)
    : m_document(document), m_selection(selection), m_debugger(debugger)
{
    connect(&document, &Document::closing, this, [this] {
        beginResetModel();
        m_rows.clear();
        m_rowCount = 0;
        endResetModel();
    });
    connect(&debugger, &Debugger::changed, this, &LayerTable::refresh);
    connect(&selection, &Selection::changed, this, &LayerTable::currentRowChanged);
}

int LayerTable::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : m_rowCount;
}

double LayerTable::figureOf(EntryId entry, Column column) const
{
    const auto& facts = (*m_debugger.facts())[entry];
    switch (column) {
    case Output:
        return facts.activationBytes;
    case Time:
    case Share:
        return facts.milliseconds;
    case Backward:
        return facts.backwardMilliseconds;
    case Gradient:
        // NaN would break the sorting.
        return std::isnan(facts.of(Metric::Gradient)) ? HUGE_VAL : facts.of(Metric::Gradient);
    case Deviation: {
        const auto& snapshot = m_debugger.snapshot();
        const auto layer = (*m_document.analysis()->outline)[entry].layer;
        const bool isKnown = snapshot && snapshot->timing && snapshot->timing->runs > 1 && facts.milliseconds > 0;
        return isKnown ? snapshot->timing->layers[layer].deviation / facts.milliseconds : -1;
    }
    case FlopRate:
    case ByteRate:
        return facts.milliseconds > 0 ? (column == FlopRate ? facts.flops : facts.bytes) / facts.milliseconds * 1000
                                      : 0;
    case Flops:
        return facts.flops;
    case Bytes:
        return facts.bytes;
    case Parameters:
        return facts.parameters;
    default:
        return (*m_document.analysis()->outline)[entry].layer;
    }
}

std::string LayerTable::textOf(EntryId entry, Column column) const
{
    const auto& analysis = *m_document.analysis();
    const auto& shown = (*analysis.outline)[entry];
    const auto& facts = *m_debugger.facts();
    const auto figure = figureOf(entry, column);
    const auto total = facts[Outline::root].milliseconds;
    switch (column) {
    case Order:
        return std::to_string(shown.layer + 1);
    case Name:
        return shortPath(*analysis.outline, entry);
    case Operator:
        return describe(analysis, entry);
    case Output:
        return shown.value == noValue ? "" : shapeTextOf(analysis, m_debugger.record(), shown.value);
    case Time:
        return facts[entry].layersDone > 0 ? timeText(figure) : "";
    case Share:
        return facts[entry].layersDone > 0 && total > 0 ? shareText(figure / total) : "";
    case Bytes:
        return figure > 0 ? bytesText(figure) : "";
    case Backward:
        return facts[entry].stepsTaken > 0 ? timeText(figure) : "";
    case Gradient:
        return facts[entry].gradientNorm ? numberText(*facts[entry].gradientNorm) : "";
    case Deviation:
        return figure >= 0 ? fmt::format("{:.0f}%", 100 * figure) : "";
    case Place:
        return placeOf(m_debugger.snapshot().get(), shown.layer);
    default:
        return figure > 0 ? countText(figure) : "";
    }
}

QVariant LayerTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || index.row() >= rowCount() || !m_debugger.facts())
        return {};
    const auto entry = rows()[index.row()];
    if (role == Entry)
        return entry;
    if (role == Portion)
        return m_longest > 0 ? figureOf(entry, Time) / m_longest : 0.0;
    if (role != Cells)
        return {};
    QStringList cells;
    for (int column = 0; column < Columns; ++column)
        cells.push_back(toQt(textOf(entry, static_cast<Column>(column))));
    return cells;
}

QHash<int, QByteArray> LayerTable::roleNames() const
{
    return {{Entry, "entry"}, {Cells, "cells"}, {Portion, "portion"}};
}

void LayerTable::sortBy(int column)
{
    if (column < 0 || column >= Columns)
        return;
    const auto chosen = static_cast<Column>(column);
    m_descending = chosen == m_column ? !m_descending : chosen != Order && !holdsWords(chosen);
    m_column = chosen;
    refresh();
    Q_EMIT sorted();
}

const std::vector<EntryId>& LayerTable::rows() const
{
    if (std::ssize(m_rows) == m_rowCount)
        return m_rows;
    struct Keyed {
        EntryId entry;
        std::pair<std::string, double> key;
    };
    std::vector<Keyed> keyed;
    m_longest = 0;
    for (LayerId layer = 0; layer < std::ssize(m_document.analysis()->graph().layers); ++layer) {
        if (const auto entry = m_document.analysis()->outline->entryOf(layer); entry != noEntry) {
            keyed.push_back({entry, {holdsWords(m_column) ? textOf(entry, m_column) : "", figureOf(entry, m_column)}});
            m_longest = std::max(m_longest, figureOf(entry, Time));
        }
    }
    std::ranges::stable_sort(
        keyed, [&](const Keyed& a, const Keyed& b) { return m_descending ? b.key < a.key : a.key < b.key; });

    std::ranges::transform(keyed, std::back_inserter(m_rows), &Keyed::entry);
    return m_rows;
}

void LayerTable::refresh()
{
    const auto count = m_debugger.facts() ? (*m_document.analysis()->outline)[Outline::root].layerCount : 0;
    const bool resized = count != m_rowCount;
    if (resized)
        beginResetModel();
    m_rows.clear();
    m_rowCount = count;
    if (resized)
        endResetModel();
    else if (count > 0)
        Q_EMIT dataChanged(index(0), index(count - 1));
    Q_EMIT currentRowChanged();
}

int LayerTable::currentRow() const
{
    const auto found = std::ranges::find(rows(), m_selection.entry());
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

void LayerTable::move(int by)
{
    if (m_rowCount > 0)
        m_selection.select(rows()[std::clamp(currentRow() + by, 0, rowCount() - 1)]);
}

} // namespace tensorscope
