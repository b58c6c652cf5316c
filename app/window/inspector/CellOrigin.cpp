#include "app/window/inspector/CellOrigin.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "app/media/AttributionPicture.h"
#include "app/media/FieldPicture.h"
#include "core/backward/ReceptiveField.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Patches.h"
#include "core/tensor/Views.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {

namespace {

/// The first picture, or else the largest floating input; noValue if there is none.
ValueId likeliestInput(const PreparedInputs& inputs)
{
    std::pair<std::int64_t, ValueId> best{1, noValue};
    for (const auto& [id, input] : inputs) {
        if (!input.picture.isNull())
            return id;
        if (isFloating(input.data.dtype()) && !input.container && input.data.size() > best.first)
            best = {input.data.size(), id};
    }
    return best.second;
}

/// Empty if no gradient gets there.
Data slopesOf(Run& run, ValueId value, const Shape& index, ValueId input)
{
    try {
        const auto cell = objectiveOfCells(run.program().graph(), value, fmt::format("{}", fmt::join(index, ",")));
        BackwardRun pass(run, cell, {.sources = std::vector{input}});
        pass.finish();
        return pass.gradient(input).toData().converted(DType::Float32);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

CellOrigin::CellOrigin(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    connect(inspector.probe(), &TensorProbe::changed, this, &CellOrigin::refresh);
}

void CellOrigin::setEnabled(bool enabled)
{
    m_enabled = enabled;
    refresh();
    Q_EMIT changed();
}

void CellOrigin::dismiss()
{
    m_jobs.drop(this);
    show({});
}

void CellOrigin::show(Origin origin)
{
    m_origin = std::move(origin);
    Q_EMIT changed();
}

CellOrigin::Origin CellOrigin::fieldOf(const Snapshot& snapshot, ValueId value, std::int64_t cell)
{
    const auto& graph = snapshot.setup.analysis->graph();
    const auto input = likeliestInput(*snapshot.setup.inputs);
    if (input == noValue)
        return {};
    const auto run = snapshot.liveRun();
    const auto field = receptiveField(*run, value, cell, input);
    const auto index = indexOf(cell, snapshot.record.values[value].type->shape);
    Origin origin{toQt(fmt::format("Field of [{}]", fmt::join(index, ", ")))};
    if (field.from.empty()) {
        origin.text = toQt(field.obstacle == noLayer
                ? fmt::format("It does not depend on {}.", graph.value(input).name)
                : fmt::format("It cannot be followed through the integers of {}.", graph.layer(field.obstacle).name));
        return origin;
    }
    const auto axes = guessAxes(field.reach.shape(), snapshot.setup.analysis->axes.of(input));
    std::vector<std::string> ranges;
    std::vector<std::int64_t> sizes;
    for (const auto axis : {axes.rows, axes.columns}) {
        if (axis != PlaneAxes::none) {
            ranges.push_back(fmt::format("{}:{}", field.from[axis], field.to[axis]));
            sizes.push_back(field.to[axis] - field.from[axis]);
        }
    }
    origin.text = toQt(fmt::format("{} at [{}]", shapeText(sizes), fmt::join(ranges, ", ")));
    if (const auto& under = snapshot.setup.inputs->at(input).picture; sizes.size() == 2)
        origin.picture = drawField(field.reach, slopesOf(*run, value, index, input), axes,
            toQt(under.isNull() ? snapshot.thumbnailOf(input) : under));
    return origin;
}

CellOrigin::Origin CellOrigin::attentionOf(
    const Snapshot& snapshot, ValueId value, const Tensor& maps, std::int64_t cell)
{
    const auto index = indexOf(cell, maps.shape());
    const auto keys = maps.size(-1);
    const auto row = slice(maps, {index[0], index[1], index[2], 0}, {1, 1, 1, keys}, {1, 1, 1, 1})
                         .toData()
                         .converted(DType::Float32)
                         .reshaped({keys});
    const auto weights = row.values<float>();
    const auto most = std::ranges::max_element(weights);
    const auto& graph = snapshot.setup.analysis->graph();
    const auto picture = toQt(pictureOf(*snapshot.setup.inputs));
    const auto& axes = snapshot.setup.analysis->axes;
    const auto grid =
        patchGridOf(axes.of(picture.isNull() ? noValue : tokensAttendedBy(graph, axes, graph.value(value).producer)));
    return {toQt(fmt::format("Head {}, query {}", index[1], index[2])),
        toQt(fmt::format("{} on key {}", shareText(*most), most - weights.begin())),
        grid && grid->tokens == keys ? drawAttribution(grid->laidOut(row), picture) : QImage()};
}

void CellOrigin::refresh()
{
    const auto* probe = m_inspector.probe();
    if (probe->isReading())
        return;
    const auto snapshot = m_debugger.snapshot();
    const auto value = m_inspector.value();
    const bool attends = m_inspector.tab() == Inspector::Attention;
    const bool isWanted = m_enabled && snapshot && snapshot->setup.analysis->presentation.isNetwork && probe->isReady()
        && probe->plane() >= 0 && probe->cell() >= 0 && value != noValue && snapshot->record.values[value].type
        && !snapshot->setup.inputs->contains(value) && !(attends && probe->view()->labelsAlong(3) != nullptr);
    const auto subject = isWanted ? std::tuple(snapshot->setup, value, probe->cell(), attends) : decltype(m_subject)();
    if (std::exchange(m_subject, subject) == subject)
        return;
    if (!isWanted)
        return dismiss();
    m_jobs.replace(
        {attends ? probe->lane() : Jobs::Lane::Engine, this, "Following the cell back",
            [this](const QString& message) { show({"Receptive field", message}); }},
        [snapshot, value, cell = probe->cell(), attends, view = probe->view()](Ticket& ticket) {
            if (ticket.cancelled())
                return Origin();
            return attends ? attentionOf(*snapshot, value, view->tensor(), cell) : fieldOf(*snapshot, value, cell);
        },
        [this](const Origin& origin) { show(origin); });
}

} // namespace tensorscope
