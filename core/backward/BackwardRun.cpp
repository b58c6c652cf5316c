#include "core/backward/BackwardRun.h"

#include "core/debug/Retrying.h"
#include "core/tensor/IntervalScope.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

BackwardOptions completed(BackwardOptions options, const Run& run)
{
    if (!options.sources)
        options.sources = inputsAndWeights(run, true);
    return options;
}

std::vector<ValueId> endsOf(const Objective& objective)
{
    std::set<ValueId> ends;
    for (const auto& term : objective.terms)
        ends.insert(term.value);
    return {ends.begin(), ends.end()};
}

} // namespace

double BackwardRecord::milliseconds() const
{
    double total = 0;
    for (const auto& step : steps)
        total += step.milliseconds;
    return total;
}

double BackwardRecord::largest() const
{
    double most = 0;
    for (const auto& each : gradients)
        most = each && each->finiteCount() > 0 ? std::max({most, -each->minimum, each->maximum}) : most;
    return most;
}

const LayerStep* BackwardRecord::firstNonFinite() const
{
    const auto found = std::ranges::find_if(steps, [](const LayerStep& step) {
        return std::ranges::any_of(
            step.contributions, [](const auto& each) { return each.ofSum && !each.ofSum->allFinite(); });
    });
    return found == steps.end() ? nullptr : &*found;
}

BackwardRun::BackwardRun(Run& run, const Objective& objective, BackwardOptions options)
    : m_run(run), m_graph(run.program().graph()), m_objective(objective), m_options(completed(std::move(options), run)),
      m_plan(run, sources(), endsOf(objective)), m_isSource(m_graph.values.size())
{
    // The forward pass's intervals must not be taken for ours.
    if (m_options.timings)
        run.record();
    for (const auto id : sources())
        m_isSource[id] = true;
    seed();
}

void BackwardRun::seed()
{
    const auto values = m_graph.values.size();
    m_record = {{}, SharedVector<std::optional<Statistics>>(values), SharedVector<int>(values)};
    m_sums = SharedVector<Tensor>(values);
    m_history.clear();
    m_bytesUpTo = {0};
    m_summarised = m_dropped = 0;
    for (const auto& [id, start] : m_objective.seedsIn(m_run)) {
        m_sums.edit(id) = start.to(m_run.program().backend());
        m_record.arrived.edit(id) = 1;
        if (m_options.statistics)
            m_record.gradients.edit(id) = m_run.program().backend().statistics({&m_sums[id], 1}).front();
    }
}

Walker BackwardRun::walkerOf(const Layer& layer, const LayerTrace& trace) const
{
    std::vector<Seed> seeds;
    for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
        if (const auto id = layer.outputs[i]; id != noValue && m_sums[id] && !m_run.isFed(id))
            seeds.push_back({trace.outputs[i], m_sums[id]});
    }
    WalkOptions options{.staysOnDevice = true};
    const auto operands = layer.operands();
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
        if (operands[slot] != noValue && m_plan.varies[operands[slot]])
            options.wanted.push_back(trace.inputs[slot]);
    }
    return Walker(options.wanted.empty() ? std::span<const Seed>() : seeds, options);
}

std::string BackwardRun::whyFixed(ValueId value, const Tensor& tensor) const
{
    const auto cut = m_plan.cutAt[value];
    const auto origin = cut == noLayer ? "" : fmt::format("{} ({})", m_graph.layer(cut).name, m_graph.layer(cut).op);
    if (!isFloating(tensor.dtype())) {
        return fmt::format("it is {}{}, and only floating tensors have gradients", nameOf(tensor.dtype()),
            origin.empty() ? "" : ", from " + origin);
    }
    return origin.empty()
        ? ""
        : fmt::format("it comes from the whole numbers of {}, which a small change leaves as they are", origin);
}

LayerStep BackwardRun::walk(LayerId id)
{
    const auto& layer = m_graph.layer(id);
    LayerStep step{id, std::ranges::any_of(layer.writes(), [&](ValueId output) { return bool(m_sums[output]); })};
    const auto trace = m_run.trace(id);
    auto& backend = m_run.program().backend();
    const IntervalScope interval(backend, id, m_options.timings, m_run.cancellation());
    auto walker = walkerOf(layer, trace);
    if (m_options.keepAll) {
        for (m_latest = {id, {trace}}; !walker.finished();)
            m_latest.second.steps.push_back(walker.step());
    }
    const auto gradients = walker.finish();
    std::map<ValueId, Tensor> sums;
    const auto operands = layer.operands();
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
        const auto value = operands[slot];
        if (value == noValue)
            continue;
        LayerContribution contribution{{slot}, value};
        const auto& input = trace.inputs[slot];
        if (!m_plan.varies[value])
            contribution.stop = whyFixed(value, input);
        else if (gradients.reach(input))
            contribution.gradient = gradients.wrt(input).to(backend);
        else if (!step.reached)
            contribution.stop = "none reached this layer";
        else if (const auto stated = traitsOf(layer).withoutGradient; !stated.empty())
            contribution.stop = stated;
        else
            contribution.stop = whyNoGradient(trace.outputs, input);
        if (!contribution.gradient && contribution.stop.empty())
            continue;
        // A weight that goes by several names gets the contributions to all of them.
        do {
            auto& sum = sums.try_emplace(contribution.value, m_sums[contribution.value]).first->second;
            contribution.sum = sum && contribution.gradient ? sum + contribution.gradient
                : sum                                       ? sum
                                                            : contribution.gradient;
            sum = contribution.sum;
            step.contributions.push_back(contribution);
            contribution.value = aliasedConstant(m_graph, contribution.value);
        } while (contribution.value != noValue && m_plan.varies[value] && m_plan.varies[contribution.value]);
    }
    return step;
}

void BackwardRun::accumulate(LayerContribution& contribution, std::vector<Before>& undo)
{
    const auto id = contribution.value;
    if (!m_plan.varies[id])
        return;
    undo.push_back({id, std::exchange(m_sums.edit(id), contribution.sum)});
    contribution.remaining = m_plan.uses[id] - ++m_record.arrived.edit(id);
}

void BackwardRun::step()
{
    if (finished())
        return;
    const auto& layer = m_graph.layer(next());
    try {
        m_record.steps.push_back(retrying([this] { return walk(next()); }, [this] { return makeRoom(); }));
    } catch (const Error& error) {
        fail("{} ({}), going backward: {}", layer.name, layer.op, error.what());
    }
    std::vector<Before> undo;
    for (auto& contribution : m_record.steps.edit(position() - 1).contributions)
        accumulate(contribution, undo);
    if (m_options.keepAll) {
        m_history.push_back(std::move(undo));
        shed();
        return;
    }
    summarise();
    for (auto& contribution : m_record.steps.edit(position() - 1).contributions)
        contribution.gradient = contribution.sum = {};
    for (const auto output : layer.writes()) {
        if (!m_isSource[output])
            m_sums.edit(output) = {};
    }
}

void BackwardRun::finish()
{
    while (!finished())
        step();
}

void BackwardRun::summarise()
{
    const auto first = std::exchange(m_summarised, position());
    if (!m_options.statistics)
        return;

    const auto isAlone = [](const Contribution& each) { return each.sum.buffer() == each.gradient.buffer(); };
    std::vector<Tensor> tensors;
    for (auto index = first; index < position(); ++index) {
        for (const auto& each : m_record.steps[index].contributions) {
            if (each.gradient)
                tensors.push_back(each.gradient);
            if (each.gradient && !isAlone(each))
                tensors.push_back(each.sum);
        }
    }
    const auto summaries = m_run.program().backend().statistics(tensors);
    auto summary = summaries.begin();
    for (auto index = first; index < position(); ++index) {
        for (auto& before : m_options.keepAll ? std::span(m_history[index]) : std::span<Before>())
            before.statistics = m_record.gradients[before.value];
        for (auto& each : m_record.steps.edit(index).contributions) {
            if (!each.gradient)
                continue;
            each.ofGradient = *summary++;
            m_record.gradients.edit(each.value) = each.ofSum = isAlone(each) ? each.ofGradient : *summary++;
        }
    }
}

void BackwardRun::stepBack()
{
    if (!m_options.keepAll)
        fail("stepping back needs every gradient kept");
    if (position() == 0)
        return;
    record();
    if (m_dropped > 0 && m_dropped + 1 == position()) {
        const auto steps = m_dropped;
        for (seed(); position() < steps;)
            step();
        return;
    }
    m_bytesUpTo.pop_back();
    for (auto& undo = m_history.back(); !undo.empty(); undo.pop_back()) {
        const auto& [id, sum, statistics] = undo.back();
        m_sums.edit(id) = sum;
        m_record.gradients.edit(id) = statistics;
        --m_record.arrived.edit(id);
    }
    m_history.pop_back();
    m_record.steps.pop_back();
    m_summarised = position();
}

const BackwardRecord& BackwardRun::record()
{
    summarise();
    for (const auto& [tag, milliseconds] : m_run.program().backend().takeIntervals()) {
        const auto step = tag >= 0 && tag < std::ssize(m_plan.stepOf) ? m_plan.stepOf[tag] : -1;
        if (step >= 0 && step < std::ssize(m_record.steps))
            m_record.steps.edit(step).milliseconds = milliseconds;
    }
    return m_record;
}

Tensor BackwardRun::gradient(ValueId value) const
{
    if (m_sums[value])
        return m_sums[value];
    if (const auto producer = m_graph.value(value).producer; producer != noLayer && hasDropped(producer)) {
        if (auto sum = repeatedUpTo(producer).sumSoFar(value))
            return sum;
    }
    const auto& [name, constant] = std::tie(m_graph.value(value).name, m_graph.value(value).constant);
    const auto type = constant ? TensorType{constant->dtype, constant->shape} : m_run.recordSoFar().values[value].type;
    if (!type)
        fail("{} has no gradient, as the run has not computed it", name);
    if (!isFloating(type->dtype))
        fail("{} has no gradient, as it is {}; only floating tensors have one", name, nameOf(type->dtype));
    return full(type->shape, 0, type->dtype, m_run.program().backend());
}

BackwardRun::Inside BackwardRun::inside(LayerId layer) const
{
    if (layer == m_latest.first)
        return m_latest.second;
    if (hasDropped(layer))
        return repeatedUpTo(layer).m_latest.second;
    Inside inside{m_run.trace(layer)};
    for (auto walker = walkerOf(m_graph.layer(layer), inside.trace); !walker.finished();)
        inside.steps.push_back(walker.step());
    return inside;
}

} // namespace tensorscope
