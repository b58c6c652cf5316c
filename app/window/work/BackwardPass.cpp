#include "app/window/work/BackwardPass.h"

#include "app/window/work/Jobs.h"
#include "app/window/work/Thumbnails.h"

#include <QScopeGuard>

namespace tensorscope {

void BackwardPass::stop()
{
    if (m_run)
        m_run->leaveRoomFor(0);
    m_pass.reset();
    m_run.reset();
    m_check.reset();
    m_drawn.clear();
    m_thumbnails.clear();
}

void BackwardPass::start(Target target, Ticket& ticket)
{
    const auto& analysis = *m_forward.setup().analysis;
    if (!target && m_targetsOutline.lock() == analysis.outline)
        target = m_target;
    else if (!target && analysis.loss != noValue)
        target = [loss = analysis.loss](
                     Run& run) { return sumOf(run.program().graph(), loss, run.tensor(loss).rank() == 0); };
    else if (!target)
        target = usualObjective;
    const auto run = m_forward.finish(ticket);
    if (!run->finished())
        return;
    auto objective = target(*run);
    auto pass = std::make_unique<BackwardRun>(
        *run, objective, BackwardOptions{inputsAndWeights(*run, false), true, true, true});
    m_objectiveValue = objective.valueIn(*run);
    stop();
    m_target = std::move(target);
    m_targetsOutline = analysis.outline;
    m_objective = std::make_shared<Objective>(std::move(objective));
    m_run = run;
    m_pass = std::move(pass);
    m_thumbnails.resize(analysis.graph().values.size());
    m_pass->beforeDropping([this](ValueId id, const Tensor& sum) {
        if (sum.size() > 0)
            m_thumbnails[id] = thumbnailOf(m_forward.setup().analysis->axes, id, sum);
    });
}

void BackwardPass::advance(const std::function<bool(EntryId, EntryId)>& pauses, Ticket& ticket)
{
    if (!isPaused())
        return;
    m_run->cancelWhen([&ticket] { return ticket.cancelled(); });
    const auto forgetTicket = qScopeGuard([this] { m_run->cancelWhen({}); });
    while (isPaused()) {
        const auto taken = outline().entryOf(m_pass->next());
        m_pass->step();
        ticket.report(static_cast<double>(position()) / static_cast<double>(m_pass->plan().layers.size()));
        if (isPaused() && (ticket.cancelled() || pauses(taken, outline().entryOf(m_pass->next()))))
            return;
    }
}

void BackwardPass::run(const std::set<EntryId>& breakpoints, Ticket& ticket, bool isFresh, const Query* condition)
{
    const auto pauses = [&](EntryId from, EntryId to) {
        return entersBreakpoint(outline(), breakpoints, from, to)
            || (condition != nullptr
                && condition->stopsAt(
                    *m_forward.setup().analysis, outline()[to].layer, m_run->recordSoFar(), &m_pass->record()));
    };
    const Stopwatch stopwatch;
    if (isPaused() && !(isFresh && pauses(noEntry, outline().entryOf(m_pass->next()))))
        advance(pauses, ticket);
    if (isFresh && !isPaused() && isWorthRepeating(stopwatch)
        && std::exchange(m_warmed, m_forward.program()).lock() != m_forward.program()) {
        seek(0, ticket);
        advance(pauses, ticket);
    }
}

void BackwardPass::step(const Expansion& expansion, const std::set<EntryId>& breakpoints, Ticket& ticket)
{
    // A program's pass is run to its end unasked, so stepping begins it again.
    if (isStarted() && !isPaused() && m_forward.setup().analysis->isOfProgram())
        seek(0, ticket);
    if (!isPaused())
        return;
    const auto box = visibleEntry(outline(), expansion, outline().entryOf(m_pass->next()));
    advance(atEndOfBox(outline(), breakpoints, box), ticket);
}

void BackwardPass::stepBack(const Expansion& expansion)
{
    if (position() == 0)
        return;
    const auto latest = [&] { return outline().entryOf(m_pass->plan().layers[position() - 1]); };
    const auto box = visibleEntry(outline(), expansion, latest());
    while (position() > 0 && outline().contains(box, latest()))
        m_pass->stepBack();
}

void BackwardPass::seek(std::size_t position, Ticket& ticket)
{
    while (this->position() > position)
        m_pass->stepBack();
    if (this->position() < position)
        advance([&](EntryId, EntryId) { return this->position() == position; }, ticket);
}

void BackwardPass::describeIn(Snapshot& snapshot)
{
    if (!m_pass)
        return;
    const auto backprop = std::make_shared<const BackwardSnapshot>(*m_pass, m_objective, m_objectiveValue);
    m_drawn.resize(backprop->sums.size());
    m_thumbnails.resize(backprop->sums.size());
    std::vector<ValueId> wanted;
    for (ValueId id = 0; id < std::ssize(m_drawn); ++id) {
        const auto& sum = backprop->sums[id];
        const auto drawn = std::exchange(m_drawn[id], sum);
        const bool isUnchanged = sum && sum.buffer() == drawn.buffer();
        // A gradient that the memory budget has dropped was drawn as it went.
        const bool isDropped = !sum && backprop->record.gradients[id];
        if (isUnchanged || isDropped)
            continue;
        m_thumbnails[id] = {};
        if (sum && sum.size() > 0 && !m_pass->graph().value(id).constant)
            wanted.push_back(id);
    }
    redrawThumbnails(m_forward.setup().analysis->axes, m_thumbnails, backprop->sums, wanted);
    for (std::size_t id = 0; id < m_thumbnails.size(); ++id) {
        if (!m_thumbnails[id].isNull())
            snapshot.thumbnails[id] = m_thumbnails[id];
    }
    snapshot.backprop = backprop;
    addBackwardFacts(snapshot.facts, *snapshot.setup.analysis, *backprop);
}

std::optional<Card> BackwardPass::card(LayerId layer, int primitive, std::int64_t channel)
{
    if (!m_pass || layer >= std::ssize(m_pass->plan().stepOf) || m_pass->plan().stepOf[layer] < 0)
        return std::nullopt;
    if (!m_pass->hasDropped(layer))
        return cardOf(*m_forward.setup().analysis, *m_run, *m_pass, layer, primitive, channel);
    auto again = m_pass->repeatedUpTo(layer);
    return cardOf(*m_forward.setup().analysis, *m_run, again, layer, primitive, channel);
}

Tensor BackwardPass::gradient(ValueId value) const
{
    if (!m_pass)
        fail("the backward pass has ended");
    return m_pass->gradient(value);
}

Slope BackwardPass::check(ValueId value, std::int64_t position, const std::shared_ptr<Backend>& cpu)
{
    if (!m_pass)
        fail("the backward pass has ended");
    const auto& setup = m_forward.setup();
    if (setup.backend->precision() != Precision::Full)
        fail("The check cannot tell float16's roundings from faults. Choose float32 beside the device.");
    if (!m_check)
        m_check = std::make_unique<GradientCheck>(
            *setup.analysis->model, m_forward.registry(), cpu, upload(*setup.inputs, *cpu), *m_objective);
    const auto whole = m_pass->record().gradients[value].value_or(Statistics());
    return m_check->at(value, position, m_pass->gradient(value).toData().at(position),
        std::max(-whole.minimum, whole.maximum), m_pass->record().largest());
}

Snapshot Passes::snapshot()
{
    auto result = forward.snapshot();
    backward.describeIn(result);
    std::vector<Tensor> tensors;
    std::vector<std::optional<Data>*> places;
    for (ValueId id = 0; result.setup.analysis->isOfProgram() && id < std::ssize(result.tensors); ++id) {
        if (!result.tensors[id] || result.tensors[id].size() > mostWrittenCells)
            continue;
        tensors.push_back(result.tensors[id]);
        places.push_back(&result.written[id].values);
        if (result.backprop && result.backprop->sums[id]) {
            tensors.push_back(result.backprop->sums[id]);
            places.push_back(&result.written[id].gradient);
        }
    }
    const auto arrays = toData(tensors);
    for (std::size_t i = 0; i < arrays.size(); ++i)
        *places[i] = arrays[i];
    return result;
}

} // namespace tensorscope
