#include "core/debug/Run.h"

#include "core/debug/Placement.h"
#include "core/debug/Retrying.h"
#include "core/tensor/MetaBackend.h"

#include <algorithm>
#include <cstdlib>

namespace tensorscope {
namespace {

constexpr auto randomStreamKey = "tensorscope.random_stream";

} // namespace

void setRandomStream(Model& model, std::uint64_t stream)
{
    model.metadata[randomStreamKey] = std::to_string(stream);
}

Run::Run(std::shared_ptr<Program> program, const Feeds& feeds, RunOptions options, Run* outer)
    : m_program(std::move(program)), m_graph(m_program->graph()), m_options(options),
      m_record{SharedVector<LayerRecord>(m_graph.layers.size()), SharedVector<ValueRecord>(m_graph.values.size())},
      m_cache(*m_program, options.keepAll, outer == nullptr && !options.histories),
      m_traces(options.traces ? m_graph.layers.size() : 0), m_fed(m_graph.values.size()), m_outer(outer)
{
    const auto& metadata = m_program->model().metadata;
    if (const auto stream = outer != nullptr ? metadata.end() : metadata.find(randomStreamKey);
        stream != metadata.end())
        m_stream = std::strtoull(stream->second.c_str(), nullptr, 10);
    for (const auto& [id, tensor] : feeds) {
        store(id, outer != nullptr ? tensor : tensor.to(m_program->backend()));
        m_fed[id] = true;
        m_cache.pin(id);
    }
    skipUnneeded();
    moveOn(0);
}

void Run::skipUnneeded()
{
    std::vector<bool> isOutput(m_graph.values.size());
    for (const auto id : m_graph.outputs)
        isOutput[id] = true;
    for (auto id = static_cast<LayerId>(m_graph.layers.size()); id-- > 0;) {
        const auto& layer = m_graph.layer(id);
        bool superseded = false;
        bool needed = false;
        for (const auto output : layer.writes()) {
            const auto& consumers = m_graph.value(output).consumers;
            const auto runs = [&](LayerId consumer) { return m_record.layers[consumer].state != LayerState::Skipped; };
            superseded = superseded || m_fed[output] || !consumers.empty();
            needed = needed || (!m_fed[output] && (isOutput[output] || std::ranges::any_of(consumers, runs)));
        }
        if (layer.isConstant || (superseded && !needed))
            m_record.layers.edit(id).state = LayerState::Skipped;
    }
}

void Run::moveOn(LayerId from)
{
    for (m_next = from; m_next < std::ssize(m_graph.layers); ++m_next) {
        if (m_record.layers[m_next].state != LayerState::Pending)
            continue;
        if (!isBlocked(m_graph.layer(m_next)))
            return;
        m_record.layers.edit(m_next).state = LayerState::Blocked;
        standIn(m_graph.layer(m_next));
    }
    m_next = noLayer;
}

bool Run::isBlocked(const Layer& layer) const
{
    return !m_record.failures.empty() && std::ranges::any_of(layer.reads(), [&](ValueId id) {
        const auto& value = m_graph.value(id);
        return !m_record.values[id].type && !value.constant && value.producer != noLayer;
    });
}

void Run::step()
{
    if (finished())
        return;
    const auto id = m_next;
    m_hasBegun = true;
    try {
        computeNext();
    } catch (const DeferredError& error) {
        if (m_outer != nullptr)
            throw;
        blame(error);
        return;
    } catch (const OutOfMemory& error) {
        // The outermost run is the one that keeps tensors.
        if (m_outer != nullptr)
            throw;
        blame(id, Failure::Kind::Invalid, error.what());
    } catch (const ValuesUnknown& error) {
        blame(id, Failure::Kind::NeedsValues, error.what());
    } catch (const Unsupported& error) {
        blame(id, Failure::Kind::Unsupported, error.what());
    } catch (const Error& error) {
        blame(id, Failure::Kind::Invalid, error.what());
    } catch (const std::bad_alloc&) {
        blame(id, Failure::Kind::Invalid, "there is not enough memory");
    } catch (const std::length_error&) {
        blame(id, Failure::Kind::Invalid, "there is not enough memory");
    }
    moveOn(id + 1);
    for (const auto& hook : m_hooks) {
        if (hook.afterLayer)
            hook.afterLayer(*this, id);
    }
}

void Run::computeNext()
{
    const auto id = m_next;
    const auto& layer = m_graph.layer(id);
    if (m_program->operatorOf(id) == nullptr)
        throw Unsupported(
            fmt::format("the operator {} (version {}) is not supported", operatorName(layer), layer.version));
    const auto attempt = [&] {
        if (m_traces.empty())
            return compute(id, inputsOf(layer), m_options.timings);
        const auto leaves = leavesOf(layer);
        auto computed = compute(id, leaves, m_options.timings);
        if (!m_traces.empty())
            m_traces[id] = {leaves, computed.results};
        return computed;
    };
    const auto [results, record] = retrying(attempt, [this] { return makeRoom(); });
    for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
        const auto output = layer.outputs[i];
        if (output == noValue || m_fed[output])
            continue;
        auto result = keepsHistories() ? results[i] : results[i].detached();
        for (const auto& hook : m_hooks) {
            if (hook.onResult)
                hook.onResult(output, result);
        }
        // Copies of a tensor share their type, so this one is a replacement, which could not be computed again.
        if (m_options.keepAll && &result.type() != &results[i].type())
            m_cache.pin(output);
        store(output, std::move(result));
    }
    m_record.layers.edit(id) = record;
    m_cache.release(id, m_record);
    shed();
    if (m_statistics.isDue(m_program->backend()))
        m_statistics.flush(m_program->backend(), m_record);
}

std::vector<Tensor> Run::inputsOf(const Layer& layer)
{
    std::vector<Tensor> inputs;
    inputs.reserve(layer.inputs.size());
    for (const auto id : layer.operands()) {
        inputs.push_back(id == noValue ? Tensor() : tensor(id));
        if (id == noValue || inputs.back())
            continue;
        const auto& value = m_graph.value(id);
        if (!value.foreignType.empty() && !value.dtype)
            throw Unsupported(
                fmt::format("cannot compute with {}, which is of type {}", value.name, value.foreignType));
        if (std::ranges::count(m_graph.inputs, id) == 0)
            fail("nothing gives its input {}", value.name);
        if (m_program->backend().info().kind == DeviceKind::Meta)
            throw ValuesUnknown();
        fail("the input {} has no values; give it a file or a shape", value.name);
    }
    return inputs;
}

std::vector<Tensor> Run::leavesOf(const Layer& layer)
{
    auto inputs = inputsOf(layer);
    for (auto& input : inputs)
        input = input && isFloating(input.dtype()) ? input.requiringGradient() : input;
    return inputs;
}

LayerTrace Run::trace(LayerId id)
{
    if (!m_traces.empty())
        return m_traces[id];
    if (!m_options.keepAll)
        fail("a backward pass needs a run that keeps its tensors or its traces");
    const auto attempt = [&] {
        const auto leaves = leavesOf(m_graph.layer(id));
        return LayerTrace{leaves, compute(id, leaves, false).results};
    };
    return retrying(attempt, [this] { return makeRoom(); });
}

ComputedLayer Run::compute(LayerId id, std::vector<Tensor> inputs, bool timed)
{
    const auto& layer = m_graph.layer(id);
    LayerContext context{!keepsHistories(), timed, m_stream, m_isCancelled};
    if (!layer.bodyNames().empty()) {
        context.runBody = [&, turn = std::int64_t{0}](std::string_view name, auto given, auto captures) mutable {
            return runBody(layer, name, given, captures, turn++);
        };
    }
    m_awaitsTimes = m_awaitsTimes || timed;
    m_bodyRuns = 0;
    return computeLayer(*m_program, id, std::move(inputs), context);
}

void Run::store(ValueId id, Tensor tensor)
{
    m_record.values.edit(id) = {tensor.type()};
    if (m_options.statistics)
        m_statistics.add(id, tensor, m_options.keepAll);
    m_cache.hold(id, std::move(tensor));
}

void Run::forget(LayerId id)
{
    if (m_record.layers[id].state == LayerState::Skipped)
        return;
    m_record.layers.edit(id) = {};
    std::erase_if(m_record.failures, [&](const Failure& failure) { return failure.layer == id; });
    for (const auto output : m_graph.layer(id).writes()) {
        if (!m_fed[output]) {
            m_cache.hold(output, {});
            m_record.values.edit(output) = {};
        }
    }
}

void Run::blame(LayerId id, Failure::Kind kind, std::string_view cause)
{
    const auto& layer = m_graph.layer(id);
    forget(id);
    m_record.layers.edit(id).state = LayerState::Failed;
    m_record.failures.push_back({id, kind, fmt::format("{} ({}): {}", layer.name, layer.op, cause)});
    standIn(layer);
}

/// Whatever ran after the culprit may have read nonsense, so the run ends there.
void Run::blame(const DeferredError& error)
{
    m_next = noLayer;
    if (error.tag() < 0 || error.tag() >= std::ssize(m_graph.layers)) {
        m_record.failures.push_back({noLayer, Failure::Kind::Invalid, error.what()});
        return;
    }
    const auto culprit = static_cast<LayerId>(error.tag());
    for (auto id = culprit + 1; id < std::ssize(m_graph.layers); ++id) {
        forget(id);
        if (auto& state = m_record.layers.edit(id).state; state == LayerState::Pending)
            state = LayerState::Blocked;
    }
    blame(culprit, Failure::Kind::Invalid, error.what());
}

void Run::standIn(const Layer& layer)
{
    for (const auto id : layer.writes()) {
        if (auto declared = standInFor(m_graph.value(id), m_program->backend()))
            store(id, std::move(declared));
    }
}

void Run::stepBack()
{
    if (!m_options.keepAll)
        fail("stepping back needs every tensor kept");
    record();
    const auto end = finished() ? static_cast<LayerId>(m_graph.layers.size()) : m_next;
    for (auto last = end; last-- > 0;) {
        if (const auto state = m_record.layers[last].state; state == LayerState::Done || state == LayerState::Failed) {
            for (auto id = last; id < end; ++id)
                forget(id);
            m_next = last;
            return;
        }
    }
}

void Run::advance(const std::function<bool(LayerId)>& pausesBefore)
{
    if (pausesBefore)
        stepOn(pausesBefore);
    else
        finish();
}

void Run::stepOn(const std::function<bool(LayerId)>& pausesBefore)
{
    do {
        step();
    } while (!finished() && !(pausesBefore && pausesBefore(m_next)));
}

const RunRecord& Run::record()
{
    auto& backend = m_program->backend();
    try {
        m_statistics.flush(backend, m_record);
        backend.synchronize();
    } catch (const DeferredError& error) {
        blame(error);
    }
    if (!std::exchange(m_awaitsTimes, false))
        return m_record;
    for (const auto& interval : backend.takeIntervals()) {
        if (interval.tag < 0 || interval.tag >= std::ssize(m_record.layers))
            continue;
        if (auto& layer = m_record.layers.edit(interval.tag); layer.state == LayerState::Done && !layer.onHost)
            layer.milliseconds = interval.milliseconds;
    }
    return m_record;
}

std::vector<Data> Run::outputs()
{
    advance();
    std::vector<Data> arrays;
    if (m_record.failures.empty()) {
        std::vector<Tensor> tensors;
        for (const auto id : m_graph.outputs) {
            tensors.push_back(tensor(id));
            if (!tensors.back())
                fail("nothing gives the output {}", m_graph.value(id).name);
        }
        try {
            arrays = toData(tensors);
        } catch (const DeferredError& error) {
            blame(error);
        }
    }
    if (!record().failures.empty())
        throw Error(m_record.failures.front().message);
    return arrays;
}

} // namespace tensorscope
