#include "core/debug/NonFinite.h"
#include "core/session/Facts.h"
#include <utility>

namespace tensorscope {

void FactTracker::touch(EntryId entry)
{
    for (; entry != noEntry && !m_isStale[entry]; entry = (*m_analysis.outline)[entry].parent) {
        m_isStale[entry] = true;
        m_stale.push_back(entry);
    }
}

void FactTracker::touchLayer(LayerId layer)
{
    touch(layer == noLayer ? noEntry : m_analysis.outline->entryOf(layer));
}

void FactTracker::noteForward(const RunRecord& run)
{
    const auto& graph = m_analysis.graph();
    const auto before = std::exchange(m_run, run);
    for (const auto id : run.layers.changedSince(before.layers))
        touchLayer(id);
    for (const auto* record : {&before, &run}) {
        for (const auto& failure : record->failures)
            touchLayer(failure.layer);
    }
    const auto changed = run.values.changedSince(before.values);
    for (const auto id : changed) {
        touch(m_analysis.outline->sourceOf(id));
        if (run.values[id].statistics.value_or(Statistics()).allFinite())
            m_nonFinite.erase(id);
        else
            m_nonFinite.insert(id);
    }
    if (changed.empty() || (m_nonFinite.empty() && m_onTrail.empty()))
        return;
    m_onTrail = m_nonFinite.empty() ? std::vector<bool>() : valuesOnNonFiniteTrails(graph, run);
    for (const auto id : m_nonFinite)
        touch(m_analysis.outline->sourceOf(id));
    touchLayer(std::exchange(m_firstNonFinite, run.firstNonFinite(graph)));
    touchLayer(m_firstNonFinite);
}

void FactTracker::noteBackward(const BackwardSnapshot* backprop)
{
    const auto before = std::exchange(m_backward, backprop != nullptr ? backprop->record : BackwardRecord());
    for (const auto id : m_backward.gradients.changedSince(before.gradients))
        touch(m_analysis.outline->sourceOf(id));
    for (const std::size_t step : m_backward.steps.changedSince(before.steps)) {
        for (const auto* steps : {&before.steps, &std::as_const(m_backward).steps})
            touchLayer(step < steps->size() ? (*steps)[step].layer : noLayer);
    }
    const auto* spoilt = m_backward.firstNonFinite();
    touchLayer(std::exchange(m_firstNonFiniteStep, spoilt != nullptr ? spoilt->layer : noLayer));
    touchLayer(m_firstNonFiniteStep);
}

Facts FactTracker::factsOf(EntryId id, const BackwardSnapshot* backprop) const
{
    const auto& outline = *m_analysis.outline;
    const auto& entry = outline[id];
    const auto& inferred = m_analysis.inferred;
    Facts facts;
    const auto addValue = [&](ValueId value) {
        if (const auto* type = typeOf(m_analysis, &m_run, value))
            facts.activationBytes += static_cast<double>(type->byteCount());
        const auto statistics = m_run.values[value].statistics.value_or(Statistics());
        facts.hasNan = facts.hasNan || statistics.nans > 0;
        facts.hasInfinity = facts.hasInfinity || (statistics.infinities > 0 && m_onTrail[value]);
    };
    if (entry.kind == Outline::Kind::Group) {
        for (const auto child : entry.children) {
            if (outline[child].kind != Outline::Kind::Output)
                facts.add(m_facts[child]);
        }
    } else if (entry.kind != Outline::Kind::Layer) {
        addValue(entry.value);
    } else {
        const bool done = m_run.layers[entry.layer].state == LayerState::Done;
        const auto& record = (done ? m_run : inferred.record).layers[entry.layer];
        const auto* step = backprop != nullptr ? backprop->stepAt(entry.layer) : nullptr;
        facts = {.milliseconds = record.milliseconds,
            .flops = record.flops,
            .bytes = record.bytes,
            .parameters = static_cast<double>(inferred.layerParameters[entry.layer]),
            .layersDone = done ? 1 : 0,
            .fails = inferred.lacksOperator[entry.layer],
            .unsupported = inferred.lacksOperator[entry.layer],
            .startsNonFinite = entry.layer == m_firstNonFinite,
            .backwardMilliseconds = step != nullptr ? step->milliseconds : 0,
            .stepsTaken = step != nullptr ? 1 : 0,
            .startsNonFiniteGradient = entry.layer == m_firstNonFiniteStep};
        for (const auto output : m_analysis.graph().layer(entry.layer).outputs) {
            if (output != noValue)
                addValue(output);
        }
    }
    if (backprop != nullptr && id != Outline::root && entry.value != noValue && m_backward.gradients[entry.value])
        facts.gradientNorm = m_backward.gradients[entry.value]->norm();
    return facts;
}

const FactList& FactTracker::update(const RunRecord* run, const BackwardSnapshot* backprop)
{
    const auto& outline = *m_analysis.outline;
    const auto& graph = m_analysis.graph();
    if (m_facts.empty()) {
        m_facts = FactList(outline.size());
        m_isStale.resize(outline.size());
        for (EntryId id = 0; id < outline.size(); ++id) {
            touch(id);
            if (outline[id].kind == Outline::Kind::Output)
                m_outputs.push_back(id);
        }
    }
    noteForward(run != nullptr ? *run
                               : RunRecord{SharedVector<LayerRecord>(graph.layers.size()),
                                     SharedVector<ValueRecord>(graph.values.size())});
    noteBackward(backprop);
    for (const auto id : m_outputs)
        touch(id);
    std::map<LayerId, Failure::Kind> failures;
    for (const auto* record : {&m_analysis.inferred.record, &std::as_const(m_run)}) {
        for (const auto& failure : record->failures)
            failures[failure.layer] = failure.kind;
    }
    // Entries are numbered parents first.
    std::ranges::sort(m_stale, std::greater());
    for (const auto id : std::exchange(m_stale, {})) {
        auto& facts = m_facts.edit(id) = factsOf(id, backprop);
        m_isStale[id] = false;
        if (outline[id].kind == Outline::Kind::Layer && facts.layersDone == 0 && failures.contains(outline[id].layer)) {
            facts.fails = true;
            facts.unsupported = failures[outline[id].layer] == Failure::Kind::Unsupported;
        }
    }
    return m_facts;
}

} // namespace tensorscope
