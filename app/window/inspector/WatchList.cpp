#include "app/window/inspector/WatchList.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "core/debug/NonFinite.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {

namespace {

/// -1 if the shape has no such cell.
std::int64_t positionOfPin(const WatchedTensor& pin, const Shape& shape)
{
    if (!pin.index || pin.index->size() != shape.size())
        return -1;
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if ((*pin.index)[axis] < 0 || (*pin.index)[axis] >= shape[axis])
            return -1;
        position = position * shape[axis] + (*pin.index)[axis];
    }
    return position;
}

} // namespace

WatchList::WatchList(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    connect(&m_document, &Document::replaced, this, [this] {
        if (const auto& source = m_document.opening().source; source && source != m_source.lock()) {
            m_source = source;
            setPins({});
        }
    });
    connect(&m_debugger, &Debugger::changed, this, &WatchList::refresh);
    connect(&inspector, &Inspector::changed, this, &WatchList::aimed);
    connect(inspector.probe(), &TensorProbe::changed, this, &WatchList::aimed);
    connect(this, &WatchList::changed, this, &WatchList::aimed);
}

bool WatchList::isPossible() const
{
    return m_document.opening().source && m_inspector.value() != noValue && m_inspector.tab() != Inspector::Attention;
}

WatchedTensor WatchList::inspected() const
{
    const auto* probe = m_inspector.probe();
    const bool hasCell = probe->isReady() && probe->cell() >= 0 && probe->plane() >= 0;
    return {m_inspector.tensorName().toStdString(),
        hasCell ? std::optional(probe->view()->planes().indexOf(probe->cell())) : std::nullopt};
}

bool WatchList::isPinned() const
{
    return isPossible() && std::ranges::count(m_pins, inspected()) > 0;
}

void WatchList::toggle()
{
    if (isPinned()) {
        remove(static_cast<int>(std::ranges::find(m_pins, inspected()) - m_pins.begin()));
    } else if (isPossible()) {
        m_pins.push_back(inspected());
        m_headlines.emplace_back();
        refresh();
        Q_EMIT added();
    }
}

void WatchList::remove(int index)
{
    if (index < 0 || index >= std::ssize(m_pins))
        return;
    m_pins.erase(m_pins.begin() + index);
    m_headlines.erase(m_headlines.begin() + index);
    refresh();
}

void WatchList::setPins(std::vector<WatchedTensor> pins)
{
    m_pins = std::move(pins);
    m_headlines.assign(m_pins.size(), {});
    refresh();
}

void WatchList::show(int index)
{
    if (index < 0 || index >= std::ssize(m_pins) || !m_document.isOpen())
        return;
    const auto& analysis = *m_document.analysis();
    if (const auto id = analysis.graph().findValue(m_pins[index].tensor); id != noValue) {
        const auto* type = typeOf(analysis, m_debugger.record(), id);
        m_inspector.goTo(id, type != nullptr ? positionOfPin(m_pins[index], type->shape) : -1, true);
    }
}

WatchRow WatchList::read(const Snapshot& snapshot, const WatchedTensor& pin)
{
    const auto& graph = snapshot.setup.analysis->graph();
    const auto id = graph.findValue(pin.tensor);
    if (id == noValue || (!snapshot.record.values[id].type && !graph.value(id).constant))
        return {};
    auto statistics = snapshot.record.values[id].statistics;
    const auto tensor = pin.index || !statistics ? snapshot.fetch(id) : Tensor();
    if (!statistics)
        statistics = tensor.backend().statistics({&tensor, 1}).front();
    WatchRow row{toQt("mean " + numberText(statistics->mean)),
        toQt(numberText(statistics->minimum) + " to " + numberText(statistics->maximum)), {},
        statistics->nans > 0 || (statistics->infinities > 0 && valuesOnNonFiniteTrails(graph, snapshot.record)[id])};
    if (!statistics->allFinite())
        row.range = toQt(fmt::format("{} NaN, {} ∞", statistics->nans, statistics->infinities));
    const bool hasCell = pin.index && positionOfPin(pin, tensor.shape()) >= 0;
    if (hasCell) {
        const auto words = std::make_shared<const std::vector<std::string>>(
            tokenLabelsIn(*snapshot.setup.analysis->model, *snapshot.setup.inputs));
        if (const auto labels = labelsAt(withTokenLabels(snapshot.setup.analysis->axes.of(id), words), *pin.index);
            !labels.empty())
            row.range = toQt("at" + labels);
    }
    if (pin.index)
        row.headline = toQt(hasCell ? numberText(cellOf(tensor, *pin.index).toData().at(0), 5) : "no such cell");
    if (const auto& backprop = snapshot.backprop; backprop && hasCell && backprop->sums[id])
        row.gradient = toQt("∇ " + numberText(cellOf(backprop->sums[id], *pin.index).toData().at(0)));
    else if (backprop && backprop->record.gradients[id])
        row.gradient = toQt("‖∇‖ " + numberText(backprop->record.gradients[id]->norm()));
    return row;
}

void WatchList::refresh()
{
    m_jobs.drop(this);
    const auto snapshot = m_debugger.snapshot();
    if (!snapshot || !m_document.opening().source || m_items.size() != std::ssize(m_pins))
        publish(QList<WatchRow>(m_document.opening().source ? std::ssize(m_pins) : 0));
    if (!snapshot || m_items.isEmpty())
        return;
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Reading the watches"},
        [snapshot, pins = m_pins](Ticket&) {
            QList<WatchRow> rows;
            for (const auto& pin : pins)
                rows.push_back(read(*snapshot, pin));
            return rows;
        },
        [this](const QList<WatchRow>& rows) { publish(rows); });
}

void WatchList::publish(const QList<WatchRow>& rows)
{
    if (m_items.isEmpty() && rows.empty())
        return;
    m_items = rows;
    const auto& snapshot = m_debugger.snapshot();
    for (qsizetype i = 0; i < m_items.size(); ++i) {
        const auto& [tensor, index] = m_pins[i];
        auto& row = m_items[i];
        auto& [latest, earlier] = m_headlines[i];
        if (!row.headline.isEmpty() && row.headline != latest)
            earlier = std::exchange(latest, row.headline);
        const auto id = snapshot ? snapshot->setup.analysis->graph().findValue(tensor) : noValue;
        row.name = toQt(index ? fmt::format("{}[{}]", tensor, fmt::join(*index, ", ")) : tensor);
        row.picture = QmlPicture::of(id == noValue ? QImage() : toQt(snapshot->thumbnailOf(id)));
        if (!earlier.isEmpty() && !row.headline.isEmpty())
            row.was = "was " + QString(earlier).remove("mean ");
    }
    Q_EMIT changed();
}

} // namespace tensorscope
