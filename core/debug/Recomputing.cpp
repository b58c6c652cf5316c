// The part of Run that keeps to the budget: it drops tensors and gets them back, and takes over those of other runs.

#include "core/debug/Placement.h"
#include "core/debug/Retrying.h"
#include "core/debug/Run.h"
#include "core/plan/Replayer.h"

namespace tensorscope {

void Run::beforeDropping(ValueId value)
{
    m_statistics.flush(m_program->backend(), m_record);
    for (const auto& hook : m_hooks)
        hook.showDropped(value, m_cache[value]);
}

void Run::shed()
{
    m_cache.shed(m_record, [this](ValueId id) { beforeDropping(id); });
    // They would keep alive what was dropped.
    if (m_cache.isTight())
        m_traces.clear();
}

bool Run::makeRoom()
{
    if (m_program->replayer().clear())
        return true;
    const bool freed = m_cache.halve(m_record, [this](ValueId id) { beforeDropping(id); });
    shed();
    return freed;
}

void Run::leaveRoomFor(std::size_t bytes)
{
    m_cache.reserve(bytes);
    shed();
}

Tensor Run::tensor(ValueId value)
{
    if (isDropped(value))
        return recover(value);
    return !m_cache[value] && m_graph.value(value).constant ? m_program->constant(value) : m_cache[value];
}

Tensor Run::lookUp(ValueId value) const
{
    for (const auto& hook : m_hooks) {
        if (auto found = hook.lookUp ? hook.lookUp(value) : Tensor())
            return found;
    }
    return {};
}

Tensor Run::recover(ValueId wanted)
{
    // This holds what it still needs by itself, so the run is free to drop anything meanwhile.
    std::map<ValueId, Tensor> atHand;
    std::map<ValueId, LayerId> lastUse{{wanted, std::ssize(m_graph.layers)}};
    std::set<LayerId> layers;
    const auto regain = [&](ValueId id, const Tensor& tensor) {
        if (lastUse.contains(id))
            atHand.try_emplace(id, tensor);
        if (isDropped(id)) {
            m_cache.hold(id, tensor);
            m_cache.offer(id, m_record);
        }
    };
    for (std::vector<ValueId> missing{wanted}; !missing.empty();) {
        const auto id = missing.back();
        missing.pop_back();
        if (!isDropped(id)) {
            atHand[id] = tensor(id);
        } else if (const auto stored = lookUp(id)) {
            regain(id, stored);
        } else if (const auto producer = m_graph.value(id).producer; layers.insert(producer).second) {
            for (const auto read : m_graph.layer(producer).reads()) {
                const auto [use, isNew] = lastUse.try_emplace(read, producer);
                use->second = std::max(use->second, producer);
                if (isNew)
                    missing.push_back(read);
            }
        }
    }
    for (const auto id : layers) {
        const auto& layer = m_graph.layer(id);
        const auto results = computeAgain(id, atHand);
        for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
            if (layer.outputs[i] != noValue)
                regain(layer.outputs[i], results[i].detached());
        }
        for (const auto read : layer.reads()) {
            if (lastUse.at(read) == id)
                atHand.erase(read);
        }
        shed();
    }
    shed();
    return atHand.at(wanted);
}

Results Run::computeAgain(LayerId id, const std::map<ValueId, Tensor>& given)
{
    const auto& layer = m_graph.layer(id);
    std::vector<Tensor> inputs;
    for (const auto value : layer.operands()) {
        inputs.push_back(value == noValue ? Tensor() : given.at(value));
        if (value != noValue && !inputs.back())
            fail("{} ({}) cannot be computed again without {}", layer.name, layer.op, m_graph.value(value).name);
    }
    if (m_program->operatorOf(id) == nullptr)
        fail("{} ({}) cannot be computed again, as its operator is not supported", layer.name, layer.op);
    return retrying([&] { return compute(id, inputs, false).results; }, [this] { return makeRoom(); });
}

void Run::takeOver(LayerId id, const CachedLayer& cached)
{
    if (!m_options.keepAll)
        fail("only a run that keeps its tensors can take over another's");
    if (m_record.layers[id].state != LayerState::Pending)
        return;
    m_hasBegun = true;
    m_record.layers.edit(id) = cached.record;
    const auto& outputs = m_graph.layer(id).outputs;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (outputs[i] == noValue || m_fed[outputs[i]])
            continue;
        m_record.values.edit(outputs[i]) = cached.values.at(i);
        m_cache.hold(outputs[i], i < cached.tensors.size() ? cached.tensors[i] : Tensor());
        m_cache.offer(outputs[i], m_record);
    }
    if (m_next == id)
        moveOn(id);
}

void Run::takeOver(const Failure& failure)
{
    m_hasBegun = true;
    m_record.failures.push_back(failure);
    if (failure.layer == noLayer)
        return;
    m_record.layers.edit(failure.layer).state = LayerState::Failed;
    if (m_next == failure.layer)
        moveOn(m_next);
}

} // namespace tensorscope
