// The part of Run that keeps tensors, drops them and gets them back.

#include "core/debug/Run.h"

#include "core/debug/Retrying.h"

#include <algorithm>
#include <set>

namespace tensorscope {

namespace {

/// In FLOPs. A processor does about this many in the time that it moves a byte.
double effortOf(const LayerRecord& layer)
{
    constexpr double flopsPerByte = 8;
    return 1 + layer.flops + flopsPerByte * layer.bytes;
}

} // namespace

void showBeforeDropping(const Run::Observer& observer, ValueId value, const Tensor& tensor)
try {
    if (observer)
        observer(value, tensor);
} catch (const OutOfMemory&) {
    // It can ask for the tensor again, once there is room.
    return;
}

void Run::hold(ValueId id, Tensor tensor)
{
    if (m_cache)
        m_cache->hold(id, tensor);
    if (tensor)
        m_isContainer[id] = tensor.container() != nullptr;
    m_tensors[id] = std::move(tensor);
}

void Run::release(LayerId id)
{
    if (m_options.keepAll && !m_cache)
        return shed();
    const auto& layer = m_graph.layer(id);
    for (const auto* list : {&layer.inputs, &layer.captures, &layer.outputs}) {
        for (const auto value : *list) {
            if (value == noValue)
                continue;
            if (const auto& consumers = m_graph.value(value).consumers; !consumers.empty() && consumers.back() != id)
                continue;
            if (m_cache)
                offer(value);
            else if (!m_isOutput[value] && !m_fed[value])
                m_tensors[value] = {};
        }
    }
    shed();
}

void Run::offer(ValueId id)
{
    const auto producer = m_graph.value(id).producer;
    if (m_cache && producer != noLayer && !m_isOutput[id] && !m_fed[id] && !m_replaced.contains(id))
        m_cache->offer(id, effortOf(m_record.layers[producer]));
}

/// A run that fits is spared the bookkeeping.
void Run::startCache()
{
    m_cache.emplace(m_tensors.size());
    m_options.traces = false;
    std::ranges::fill(m_traces, LayerTrace());
    for (ValueId id = 0; id < std::ssize(m_tensors); ++id)
        m_cache->hold(id, m_tensors[id]);
    const auto isPending = [&](LayerId id) { return m_record.layers[id].state == LayerState::Pending; };
    for (const auto& layer : m_graph.layers) {
        for (const auto id : layer.outputs) {
            if (id != noValue && std::ranges::none_of(m_graph.value(id).consumers, isPending))
                offer(id);
        }
    }
}

bool Run::makeRoom()
{
    if (!mayDrop())
        return false;
    if (!m_cache)
        startCache();
    const auto before = m_cache->bytes();
    m_ceiling = before / 2 + m_reserved;
    shed();
    if (m_cache->bytes() == before)
        m_ceiling = Program::unlimited;
    return m_cache->bytes() < before;
}

void Run::shed()
{
    // The rest is for the layer that comes next, whose size is not known yet.
    const auto room = std::min(m_program->memoryBudget() / 4 * 3, m_ceiling);
    if (auto& backend = m_program->backend();
        !m_cache && mayDrop() && backend.liveBytes() + backend.host().liveBytes() + m_reserved > room)
        startCache();
    while (m_cache && m_cache->bytes() + m_reserved > room) {
        const auto id = m_cache->victim();
        if (id == noValue)
            return;
        if (!m_unsummarised.empty())
            summarise();
        showBeforeDropping(m_beforeDropping, id, m_tensors[id]);
        passOnWork(id);
        hold(id, {});
    }
}

/// The nearest tensors after it that are kept now take that much longer to get back, so what stays is spaced out.
void Run::passOnWork(ValueId dropped)
{
    constexpr std::size_t furthestSearch = 256;
    std::set<ValueId> seen;
    std::vector<ValueId> heirs;
    for (std::vector<ValueId> gone{dropped}; !gone.empty() && seen.size() < furthestSearch;) {
        const auto& consumers = m_graph.value(gone.back()).consumers;
        gone.pop_back();
        for (const auto consumer : consumers) {
            for (const auto output : m_graph.layer(consumer).outputs) {
                if (output != noValue && seen.insert(output).second)
                    (isDropped(output) ? gone : heirs).push_back(output);
            }
        }
    }
    for (const auto heir : heirs)
        m_cache->burden(heir, m_cache->workOf(dropped) / static_cast<double>(heirs.size()));
}

void Run::leaveRoomFor(std::size_t bytes)
{
    m_reserved = bytes;
    shed();
}

std::size_t Run::keptBytes() const
{
    std::set<const Buffer*> counted;
    std::size_t bytes = 0;
    for (const auto& tensor : m_tensors) {
        if (tensor && !tensor.buffer()->isConstant() && counted.insert(tensor.buffer().get()).second)
            bytes += tensor.buffer()->byteCount();
    }
    return bytes;
}

bool Run::isDropped(ValueId value) const
{
    return m_options.keepAll && !m_tensors[value] && m_record.values[value].type.has_value();
}

Tensor Run::tensor(ValueId value)
{
    if (isDropped(value))
        return recover(value);
    return !m_tensors[value] && m_graph.value(value).constant ? m_program->constant(value) : m_tensors[value];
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
            hold(id, tensor);
            offer(id);
        }
    };
    for (std::vector<ValueId> missing{wanted}; !missing.empty();) {
        const auto id = missing.back();
        missing.pop_back();
        if (!isDropped(id)) {
            atHand[id] = tensor(id);
        } else if (const auto stored = m_archive ? m_archive(id) : Tensor()) {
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
    const auto record = m_record.layers[id];
    auto results = retrying([&] { return compute(id, inputs, false); }, [this] { return makeRoom(); });
    m_record.layers[id] = record;
    return results;
}

void Run::takeOver(LayerId id, const CachedLayer& cached)
{
    if (!m_options.keepAll)
        fail("only a run that keeps its tensors can take over another's");
    if (m_record.layers[id].state != LayerState::Pending)
        return;
    m_record.layers[id] = cached.record;
    const auto& outputs = m_graph.layer(id).outputs;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (outputs[i] == noValue || m_fed[outputs[i]])
            continue;
        m_record.values[outputs[i]] = cached.values.at(i);
        hold(outputs[i], i < cached.tensors.size() ? cached.tensors[i] : Tensor());
        offer(outputs[i]);
    }
    if (m_next == id)
        moveOn(id);
}

void Run::takeOver(const Failure& failure)
{
    m_record.failures.push_back(failure);
    if (failure.layer == noLayer)
        return;
    m_record.layers[failure.layer].state = LayerState::Failed;
    if (m_next == failure.layer)
        moveOn(m_next);
}

} // namespace tensorscope
