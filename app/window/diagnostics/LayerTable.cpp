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
        m_sums.clear();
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

LayerTable::Row LayerTable::rowOf(std::span<const LayerId> layers) const
{
    const auto& facts = *m_debugger.facts();
    Row row;
    for (const auto layer : layers) {
        const auto entry = m_document.analysis()->outline->entryOf(layer);
        row.entry =
            row.entry == noEntry || facts[entry].milliseconds > facts[row.entry].milliseconds ? entry : row.entry;
        row.facts.add(facts[entry]);
        row.theirMilliseconds += m_profile ? m_profile->milliseconds[layer] : 0;
    }
    row.facts.gradientNorm = layers.size() == 1 ? facts[row.entry].gradientNorm : std::nullopt;
    return row;
}

double LayerTable::figureOf(const Row& row, Column column) const
{
    const auto& [entry, facts, theirMilliseconds, sum] = row;
    switch (column) {
    case TheirTime:
        return theirMilliseconds;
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
        const bool isKnown =
            sum == nullptr && snapshot && snapshot->timing && snapshot->timing->runs > 1 && facts.milliseconds > 0;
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

std::string LayerTable::textOf(const Row& row, Column column) const
{
    const auto entry = row.entry;
    if (row.sum != nullptr && (column == Order || column == Output || holdsWords(column)))
        return column == Name ? row.sum->name : column == Operator ? plural(std::ssize(row.sum->layers), "layer") : "";
    const auto& analysis = *m_document.analysis();
    const auto& shown = (*analysis.outline)[entry];
    const auto& facts = row.facts;
    const auto figure = figureOf(row, column);
    const auto total = (*m_debugger.facts())[Outline::root].milliseconds;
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
        return facts.layersDone > 0 ? timeText(figure) : "";
    case Share:
        return facts.layersDone > 0 && total > 0 ? shareText(figure / total) : "";
    case TheirTime:
        return figure > 0 ? timeText(figure) : "";
    case Bytes:
        return figure > 0 ? bytesText(figure) : "";
    case Backward:
        return facts.stepsTaken > 0 ? timeText(figure) : "";
    case Gradient:
        return facts.gradientNorm ? numberText(*facts.gradientNorm) : "";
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
    const auto& row = rows()[index.row()];
    if (role == Entry)
        return row.entry;
    if (role == Portion)
        return m_longest > 0 ? figureOf(row, Time) / m_longest : 0.0;
    if (role != Cells)
        return {};
    QStringList cells;
    for (int column = 0; column < Columns; ++column)
        cells.push_back(toQt(textOf(row, static_cast<Column>(column))));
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

void LayerTable::setGrouping(int grouping)
{
    m_grouping = grouping;
    m_rows.clear();
    m_sums.clear();
    refresh();
    Q_EMIT sorted();
}

void LayerTable::showProfile(std::shared_ptr<const ForeignProfile> profile)
{
    m_profile = std::move(profile);
    if (m_rowCount > 0)
        refresh();
}

const std::vector<LayerTable::Row>& LayerTable::rows() const
{
    if (std::ssize(m_rows) == m_rowCount)
        return m_rows;
    struct Keyed {
        Row row;
        std::pair<std::string, double> key;
    };
    std::vector<Keyed> keyed;
    m_longest = 0;
    const auto add = [&](std::span<const LayerId> layers, const ProfileSum* sum) {
        auto row = rowOf(layers);
        row.sum = sum;
        keyed.push_back({row, {holdsWords(m_column) ? textOf(row, m_column) : "", figureOf(row, m_column)}});
        m_longest = std::max(m_longest, figureOf(row, Time));
    };
    for (const auto& sum : m_sums)
        add(sum.layers, &sum);
    for (LayerId layer = 0; m_grouping == 0 && layer < std::ssize(m_document.analysis()->graph().layers); ++layer) {
        if (m_document.analysis()->outline->entryOf(layer) != noEntry)
            add({&layer, 1}, nullptr);
    }
    std::ranges::stable_sort(
        keyed, [&](const Keyed& a, const Keyed& b) { return m_descending ? b.key < a.key : a.key < b.key; });

    std::ranges::transform(keyed, std::back_inserter(m_rows), &Keyed::row);
    return m_rows;
}

void LayerTable::refresh()
{
    if (m_debugger.facts() && m_grouping != 0 && m_sums.empty())
        m_sums = (m_grouping == 1 ? sumsByModule : sumsByOperator)(m_document.graph());
    const auto count = !m_debugger.facts() ? 0
        : m_grouping != 0                  ? static_cast<int>(m_sums.size())
                                           : m_document.outline()[Outline::root].layerCount;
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
    const auto found = std::ranges::find(rows(), m_selection.entry(), &Row::entry);
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

void LayerTable::move(int by)
{
    if (m_rowCount > 0)
        m_selection.select(rows()[std::clamp(currentRow() + by, 0, rowCount() - 1)].entry);
}

} // namespace tensorscope
