#include "app/window/editing/ChangeList.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "core/edit/AttributeText.h"
#include "core/session/Workspace.h"
#include "core/tensor/Views.h"

#include <QFileInfo>
#include <cmath>

namespace tensorscope {

ChangeList::ChangeList(
    const Collaborators& collaborators, Revisions& revisions, const Training& training, Inspector& inspector)
    : Collaborators(collaborators), m_revisions(revisions), m_training(training), m_inspector(inspector)
{
    connect(&revisions, &Revisions::changed, this, &ChangeList::follow);
    connect(&m_selection, &Selection::chosen, this, [this] { setPainting(false); });
    connect(&m_jobs, &Jobs::cancelled, this, [this] { setPainting(false); });
    connect(&training, &Training::changed, this, &ChangeList::changed);
    connect(this, &ChangeList::changed, this, &ChangeList::aimed);
    connect(&inspector, &Inspector::changed, this, &ChangeList::aimed);
    connect(inspector.probe(), &TensorProbe::changed, this, &ChangeList::aimed);
}

void ChangeList::follow()
{
    const auto edits = m_revisions.analysis() ? m_revisions.analysis()->edits : nullptr;
    if (const auto base = edits ? edits->base : m_revisions.model(); base != m_base) {
        m_jobs.drop(this);
        m_base = base;
        m_changes = edits ? edits->changes : std::vector<Change>();
        m_done = m_changes.size();
        m_shown = {m_changes, m_done};
        m_painting = false;
    }
    Q_EMIT changed();
}

bool ChangeList::canChangeTensor() const
{
    return isAvailable() && m_inspector.probe()->isReady() && m_inspector.value() != noValue
        && m_inspector.tab() < Inspector::Details;
}

QString ChangeList::part() const
{
    const auto* probe = m_inspector.probe();
    return probe->planeCount() > 1 && probe->plane() >= 0 ? "channel " + probe->planeText() : "the whole tensor";
}

void ChangeList::showEditedValues()
{
    if (auto* probe = m_inspector.probe(); probe->view() && probe->view()->quantised())
        probe->showRealValues(false);
}

void ChangeList::setPainting(bool painting)
{
    m_painting = painting;
    if (painting)
        showEditedValues();
    if (auto* probe = m_inspector.probe(); painting && probe->plane() < 0)
        probe->turn(1);
    Q_EMIT aimed();
}

Change ChangeList::changeOfTensor(Change::Kind kind) const
{
    const auto* probe = m_inspector.probe();
    const auto& view = *probe->view();
    const auto& values = view.quantised() ? view.quantised()->integers : view.tensor();
    Change change{kind, m_inspector.tensorName().toStdString(), values.dtype(), values.shape(),
        Shape(values.shape().size(), Change::all)};
    const auto& axes = view.planes().axes();
    for (int axis = 0; probe->planeCount() > 1 && probe->plane() >= 0 && axis < std::ssize(change.region); ++axis) {
        if (axis != axes.rows && axis != axes.columns)
            change.region[axis] = axis == axes.series ? probe->plane() : axes.fixed[axis];
    }
    return change;
}

std::optional<double> ChangeList::numberIn(const QString& text)
{
    bool isNumber = false;
    const auto number = text.trimmed().replace(',', '.').toDouble(&isNumber);
    if (!isNumber)
        Q_EMIT m_jobs.problem("“" + text + "” is no number; write one as 0.5, -2 or 1e-3.");
    return isNumber ? std::optional(number) : std::nullopt;
}

void ChangeList::zero()
{
    if (!canChangeTensor())
        return;
    auto change = changeOfTensor(Change::Kind::Zero);
    if (!m_inspector.probe()->view()->quantised())
        return add(std::move(change));
    const auto withZeroPoint = [change](const TensorView& view) {
        auto points = broadcastTo(view.quantised()->zeroPoint, change.shape);
        for (std::int64_t axis = 0; axis < std::ssize(change.region); ++axis) {
            if (change.region[axis] != Change::all)
                points = narrow(points, axis, change.region[axis], 1);
        }
        const auto range = points.backend().statistics(std::array{points}).front();
        if (range.minimum != range.maximum)
            fail("{} has several zero points here; zero one channel, or paint the cells", change.target);
        auto whole = change;
        whole.number = range.minimum;
        return whole;
    };
    m_inspector.probe()->search(withZeroPoint, [this](const Change& whole) {
        if (isAvailable())
            add(whole);
    });
}

void ChangeList::scale(const QString& factor)
{
    if (const auto number = canChangeTensor() ? numberIn(factor) : std::nullopt) {
        auto change = changeOfTensor(Change::Kind::Scale);
        change.number = *number;
        add(std::move(change));
    }
}

void ChangeList::paintPicked()
{
    if (const auto cell = m_inspector.probe()->cell(); cell >= 0)
        paint({cell});
}

void ChangeList::paintNonFinite()
{
    const auto find = [](const TensorView& view) {
        const auto values = view.tensor().toData();
        std::vector<std::int64_t> cells;
        for (std::int64_t cell = 0; cell < values.size(); ++cell) {
            if (!std::isfinite(values.at(cell)))
                cells.push_back(cell);
        }
        return cells;
    };
    if (hasNonFinite())
        m_inspector.probe()->search(find, [this](const auto& cells) { paint(cells); });
}

void ChangeList::paint(std::vector<std::int64_t> cells)
{
    if (const auto number = canChangeTensor() && !cells.empty() ? numberIn(m_paintValue) : std::nullopt) {
        auto change = changeOfTensor(Change::Kind::Paint);
        change.number = *number;
        change.cells = std::move(cells);
        add(std::move(change));
    }
}

void ChangeList::replace(const QString& file)
{
    if (canChangeTensor())
        addReplacement(changeOfTensor(Change::Kind::Replace), file);
}

void ChangeList::addDirection(const QString& file, const QString& factor)
{
    if (const auto number = canChangeTensor() ? numberIn(factor) : std::nullopt) {
        auto change = changeOfTensor(Change::Kind::Add);
        change.number = *number;
        addReplacement(std::move(change), file);
    }
}

void ChangeList::replaceWeight(const QString& name, const QString& file)
{
    if (!isAvailable())
        return;
    const auto& graph = m_document.graph();
    const auto id = graph.findValue(name.toStdString());
    if (const auto weight = id == noValue ? std::nullopt : graph.value(id).constant)
        addReplacement({Change::Kind::Replace, name.toStdString(), weight->dtype, weight->shape,
                           Shape(weight->shape.size(), Change::all)},
            file);
}

void ChangeList::addReplacement(Change change, const QString& file)
{
    change.file = QFileInfo(file).absoluteFilePath().toStdString();
    m_jobs.post(
        {Jobs::Lane::Files, &m_jobs, "Reading " + QFileInfo(file).fileName()},
        [change](Ticket&) {
            auto whole = change;
            readReplacement(whole, desktop());
            const auto& given = whole.data;
            if (whole.kind == Change::Kind::Replace && !isFloating(whole.dtype) && isFloating(given.dtype())
                && given.converted(whole.dtype).converted(given.dtype()) != given) {
                fail("{}: not all its values are {}, as {} is; a quantised tensor takes its integers", whole.file,
                    nameOf(whole.dtype), whole.target);
            }
            return whole;
        },
        [this, base = m_base](const Change& whole) {
            if (base == m_base && isAvailable())
                add(whole);
        });
}

void ChangeList::setAttribute(const QString& name, const QString& text)
{
    if (!canChangeLayer())
        return;
    add({.kind = Change::Kind::Attribute,
        .target = m_document.graph().layer(m_selection.layer()).name,
        .attribute = name.trimmed().toStdString(),
        .text = text.trimmed().toStdString()});
}

QList<NamedValue> ChangeList::attributes() const
{
    QList<NamedValue> list;
    if (!canChangeLayer())
        return list;
    for (const auto& [name, value] : m_document.graph().layer(m_selection.layer()).attributes) {
        if (const auto text = editableText(value))
            list.push_back({toQt(name), toQt(*text)});
    }
    return list;
}

void ChangeList::add(Change change)
{
    const auto& graph = m_document.graph();
    const auto id = change.kind == Change::Kind::Attribute ? noValue : graph.findValue(change.target);
    if (id != noValue && graph.value(id).producer != noLayer && m_inputs.choices().contains(id)) {
        Q_EMIT m_jobs.problem(toQt(change.target) + " comes from a file, as an input does; change a later tensor.");
        return;
    }
    if (id != noValue && id == m_inspector.value())
        showEditedValues();
    auto changes = m_changes;
    changes.resize(m_done);
    changes.push_back(std::move(change));
    moveTo(changes, changes.size());
}

void ChangeList::undo()
{
    if (canUndo())
        moveTo(m_changes, m_done - 1);
}

void ChangeList::redo()
{
    if (canRedo())
        moveTo(m_changes, m_done + 1);
}

void ChangeList::undoAll()
{
    if (canUndo())
        moveTo(m_changes, 0);
}

void ChangeList::moveTo(std::vector<Change> changes, std::size_t done)
{
    m_changes = std::move(changes);
    m_done = done;
    const auto refuse = [this](const QString& message) {
        std::tie(m_changes, m_done) = m_shown;
        Q_EMIT m_jobs.problem(message);
        Q_EMIT changed();
    };
    const auto& prepared = m_inputs.prepared();
    m_jobs.replace(
        {Jobs::Lane::Files, this, "Changing the model", refuse},
        [base = m_base, applied = std::vector(m_changes.begin(), m_changes.begin() + static_cast<std::ptrdiff_t>(done)),
            shapes = prepared ? shapesOf(*prepared) : InputShapes(),
            analyser = m_document.analyser()](Ticket&) { return analyser(applyChanges(base, applied), shapes); },
        [this](const std::shared_ptr<const Analysis>& analysis) {
            const bool wentBack = m_done < m_shown.second;
            const auto looked = m_inspector.tensorName().toStdString();
            // Whoever silences a head goes on to the next, and not to the layer that does the silencing.
            const bool staysOnHeads = m_inspector.tab() == Inspector::Attention;
            const auto pickedCell = m_inspector.probe()->cell();
            m_shown = {m_changes, m_done};
            m_revisions.edit(analysis);
            if (m_document.analysis() != analysis)
                return;
            // An undone layer was the selection, and its tensor is the last one's again.
            const auto value = analysis->graph().findValue(looked);
            if (staysOnHeads && m_inspector.attends()) {
                m_inspector.setTab(Inspector::Attention);
                if (pickedCell >= 0)
                    m_inspector.probe()->reveal(pickedCell);
            } else if (!wentBack && m_done > 0)
                select(*analysis->edits, m_done - 1, false);
            else if (value != noValue && m_selection.entry() == noEntry)
                m_selection.select(analysis->outline->sourceOf(value), false);
            if (wentBack && value != noValue && m_inspector.tab() < Inspector::Details)
                m_inspector.reveal(value, -1);
        });
}

void ChangeList::select(const EditedModel& edits, std::size_t index, bool bringsIntoView)
{
    const auto& analysis = *m_document.analysis();
    const auto value = edits.results[index];
    if (value == noValue) {
        m_selection.select(
            analysis.outline->entryOf(analysis.graph().findLayer(edits.changes[index].target)), bringsIntoView);
        return;
    }
    m_inspector.goTo(value, -1, bringsIntoView);
}

void ChangeList::show(int index)
{
    const auto edits = isAvailable() ? m_document.analysis()->edits : nullptr;
    if (edits && index >= 0 && index < std::ssize(edits->changes))
        select(*edits, static_cast<std::size_t>(index), true);
}

QList<ChangeRow> ChangeList::items() const
{
    QList<ChangeRow> list;
    for (const auto& change : m_revisions.isAvailable() ? std::span(m_shown.first) : std::span<const Change>()) {
        list.push_back(
            {toQt(change.target), toQt(describe(change)), static_cast<std::size_t>(list.size()) >= m_shown.second});
    }
    return list;
}

} // namespace tensorscope
