#include "core/debug/Run.h"

#include "core/debug/IntervalScope.h"
#include "core/debug/NonFinite.h"
#include "core/debug/Retrying.h"
#include "core/debug/Stopwatch.h"
#include "core/system/System.h"
#include "core/tensor/MetaBackend.h"

#include <algorithm>
#include <cstdlib>

namespace tensorscope {
namespace {

/// A larger result of shape arithmetic is data, and moves to the device.
constexpr std::int64_t largestHostResult = 256;
/// How much may be held only to be summarised in one batch.
constexpr std::size_t summaryBatchBytes = std::size_t{256} << 20U;

constexpr auto randomStreamKey = "tensorscope.random_stream";

/// Whether a layer reads only shapes and small constants, so that the device need not be drained for its result.
bool isShapeArithmetic(const std::vector<Tensor>& inputs, Backend& host)
{
    return !inputs.empty() && std::ranges::all_of(inputs, [&](const Tensor& input) {
        return !input || &input.backend() == &host || input.buffer()->hostCopy();
    });
}

/// A broadcast costs nothing to make, however large, but whatever looks at it must go through every cell.
void expectViewable(const Tensor& result)
{
    constexpr std::size_t alwaysViewable = std::size_t{1} << 30U;
    if (result.byteCount() <= result.buffer()->byteCount() || result.backend().info().kind == DeviceKind::Meta)
        return;
    result.backend().expectRoomFor(result.type());
    const auto memory = result.byteCount() > alwaysViewable ? host_system::installedBytes() : 0;
    if (memory > 0 && result.byteCount() > memory)
        fail("its result of {} is larger than this computer's memory", shapeText(result.shape()));
}

} // namespace

void setRandomStream(Model& model, std::uint64_t stream)
{
    model.metadata[randomStreamKey] = std::to_string(stream);
}

double RunRecord::milliseconds() const
{
    double total = 0;
    for (const auto& layer : layers)
        total += layer.milliseconds;
    return total;
}

LayerId RunRecord::firstNonFinite(const Graph& graph) const
{
    const auto trails = nonFiniteTrailsIn(graph, *this);
    return trails.empty() ? noLayer : trails.front().origin;
}

Run::Run(std::shared_ptr<Program> program, const Feeds& feeds, RunOptions options, Run* outer)
    : m_program(std::move(program)), m_graph(m_program->graph()), m_options(options), m_tensors(m_graph.values.size()),
      m_fed(m_graph.values.size()), m_isOutput(m_graph.values.size()), m_isContainer(m_graph.values.size()),
      m_outer(outer)
{
    const auto& metadata = m_program->model().metadata;
    if (const auto stream = outer != nullptr ? metadata.end() : metadata.find(randomStreamKey);
        stream != metadata.end())
        m_stream = std::strtoull(stream->second.c_str(), nullptr, 10);
    m_record.layers.resize(m_graph.layers.size());
    m_traces.resize(m_options.traces ? m_graph.layers.size() : 0);
    m_record.values.resize(m_graph.values.size());
    for (const auto id : m_graph.outputs)
        m_isOutput[id] = true;
    for (const auto& [id, tensor] : feeds) {
        store(id, outer != nullptr ? tensor : tensor.to(m_program->backend()));
        m_fed[id] = true;
    }
    skipUnneeded();
    moveOn(0);
}

void Run::skipUnneeded()
{
    for (auto id = static_cast<LayerId>(m_graph.layers.size()); id-- > 0;) {
        const auto& layer = m_graph.layer(id);
        bool superseded = false;
        bool needed = false;
        for (const auto output : layer.outputs) {
            if (output == noValue)
                continue;
            const auto& consumers = m_graph.value(output).consumers;
            const auto runs = [&](LayerId consumer) { return m_record.layers[consumer].state != LayerState::Skipped; };
            superseded = superseded || m_fed[output] || !consumers.empty();
            needed = needed || (!m_fed[output] && (m_isOutput[output] || std::ranges::any_of(consumers, runs)));
        }
        if (layer.isConstant || (superseded && !needed))
            m_record.layers[id].state = LayerState::Skipped;
    }
}

void Run::moveOn(LayerId from)
{
    for (m_next = from; m_next < std::ssize(m_graph.layers); ++m_next) {
        auto& state = m_record.layers[m_next].state;
        if (state == LayerState::Pending && !isBlocked(m_graph.layer(m_next)))
            return;
        if (state == LayerState::Pending) {
            state = LayerState::Blocked;
            standIn(m_graph.layer(m_next));
        }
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
    const auto& layer = m_graph.layer(id);
    try {
        if (m_program->operatorOf(id) == nullptr) {
            throw Unsupported(
                fmt::format("the operator {} (version {}) is not supported", operatorName(layer), layer.version));
        }
        const auto results = retrying([this] { return computeNext(); }, [this] { return makeRoom(); });
        for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
            if (layer.outputs[i] == noValue || m_fed[layer.outputs[i]])
                continue;
            store(layer.outputs[i], keepsHistories() ? results[i] : results[i].detached());
            if (m_whenMade)
                m_whenMade(layer.outputs[i], m_tensors[layer.outputs[i]]);
        }
        m_record.layers[id].state = LayerState::Done;
        release(id);
        // The CPU summarises a tensor while it is still in the cache; a device does many at once.
        if (auto& backend = m_program->backend();
            &backend == &backend.host() || m_unsummarisedBytes > summaryBatchBytes)
            summarise();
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
}

Results Run::computeNext()
{
    if (!m_options.traces)
        return compute(m_next, inputsOf(m_graph.layer(m_next)), m_options.timings);
    m_traces[m_next] = computeTrace(m_next, m_options.timings);
    return m_traces[m_next].outputs;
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
        if (!value.foreignType.empty())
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

LayerTrace Run::computeTrace(LayerId id, bool timed)
{
    auto inputs = inputsOf(m_graph.layer(id));
    for (auto& input : inputs)
        input = input && isFloating(input.dtype()) ? input.requiringGradient() : input;
    return {inputs, compute(id, inputs, timed)};
}

LayerTrace Run::trace(LayerId id)
{
    if (m_options.traces)
        return m_traces[id];
    if (!m_options.keepAll)
        fail("a backward pass needs a run that keeps its tensors or its traces");
    const auto record = m_record.layers[id];
    auto trace = retrying([&] { return computeTrace(id, false); }, [this] { return makeRoom(); });
    m_record.layers[id] = record;
    return trace;
}

Results Run::compute(LayerId id, std::vector<Tensor> inputs, bool timed)
{
    auto& device = m_program->backend();
    const bool isArithmetic = m_graph.layer(id).bodyNames().empty() && isShapeArithmetic(inputs, device.host());
    if (device.info().kind != DeviceKind::Meta)
        return computeOn(isArithmetic ? device.host() : device, id, std::move(inputs), timed);
    // What is too large for the host is no shape, and its type will do.
    for (auto* place = isArithmetic ? &device.host() : &device;; place = &device) {
        try {
            return computeOn(*place, id, inputs, timed);
        } catch (const OverLimit&) {
            if (place == &device)
                throw ValuesUnknown();
        }
    }
}

Results Run::computeOn(Backend& place, LayerId id, std::vector<Tensor> inputs, bool timed)
{
    const auto& layer = m_graph.layer(id);
    const auto* entry = m_program->operatorOf(id);
    auto& device = m_program->backend();
    auto& host = device.host();
    const bool hasBodies = !layer.bodyNames().empty();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i] && (&place == &host || std::ranges::count(entry->hostInputs, i) > 0))
            inputs[i] = inputs[i].to(host);
    }

    m_awaitsTimes = m_awaitsTimes || timed;
    const auto before = place.work();
    const Stopwatch stopwatch;
    Results results;
    {
        std::optional<IntervalScope> interval;
        if (!keepsHistories())
            interval.emplace(device, id, timed && &place == &device, m_isCancelled);
        const auto own = std::span(inputs).first(layer.inputs.size());
        std::int64_t turn = 0;
        const auto bodies = [&](std::string_view name, std::span<const Tensor> given) {
            return runBody(layer, name, given, std::span(inputs).subspan(own.size()), turn++);
        };
        m_bodyRuns = 0;
        results = entry->compute(Call(layer, own, place, hasBodies ? Call::BodyRunner(bodies) : nullptr, m_stream));
    }
    const auto elapsed = stopwatch.milliseconds();
    const auto after = place.work();

    results.resize(std::max(results.size(), layer.outputs.size()));
    bool allOnHost = true;
    for (std::size_t i = 0; i < layer.outputs.size(); ++i) {
        if (layer.outputs[i] == noValue)
            continue;
        if (!results[i])
            throw Unsupported(fmt::format("its output {} is not supported", i));
        allOnHost = allOnHost && &results[i].backend() == &host;
        if (results[i].size() > largestHostResult)
            results[i] = results[i].to(device);
        expectViewable(results[i]);
    }
    auto& record = m_record.layers[id];
    record.onHost = &device != &host && !hasBodies && (allOnHost || after.delegated > before.delegated);
    record.flops = after.flops - before.flops;
    record.bytes = after.bytes - before.bytes;
    record.milliseconds = timed && record.onHost ? elapsed : 0;
    return results;
}

void Run::store(ValueId id, Tensor tensor)
{
    m_record.values[id] = {tensor.type()};
    if (m_options.statistics) {
        m_unsummarised.emplace_back(id, tensor);
        m_unsummarisedBytes += m_options.keepAll ? 0 : tensor.byteCount();
    }
    hold(id, std::move(tensor));
}

void Run::replace(ValueId value, Tensor tensor)
{
    m_replaced.insert(value);
    store(value, std::move(tensor));
}

void Run::summarise()
{
    auto batch = std::exchange(m_unsummarised, {});
    m_unsummarisedBytes = 0;
    // The host's come first, while the device is still computing.
    for (auto* backend : {&m_program->backend().host(), &m_program->backend()}) {
        std::vector<ValueId> ids;
        std::vector<Tensor> tensors;
        for (auto& [id, tensor] : batch) {
            if (tensor && &tensor.backend() == backend && m_record.values[id].type) {
                ids.push_back(id);
                tensors.push_back(std::exchange(tensor, {}));
            }
        }
        if (tensors.empty())
            continue;
        const auto summaries = backend->statistics(tensors);
        for (std::size_t i = 0; i < ids.size(); ++i)
            m_record.values[ids[i]].statistics = summaries[i];
    }
}

void Run::forget(LayerId id)
{
    if (m_record.layers[id].state == LayerState::Skipped)
        return;
    m_record.layers[id] = {};
    std::erase_if(m_record.failures, [&](const Failure& failure) { return failure.layer == id; });
    for (const auto output : m_graph.layer(id).outputs) {
        if (output != noValue && !m_fed[output]) {
            hold(output, {});
            m_record.values[output] = {};
        }
    }
}

void Run::blame(LayerId id, Failure::Kind kind, std::string_view cause)
{
    const auto& layer = m_graph.layer(id);
    forget(id);
    m_record.layers[id].state = LayerState::Failed;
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
        if (auto& state = m_record.layers[id].state; state == LayerState::Pending)
            state = LayerState::Blocked;
    }
    blame(culprit, Failure::Kind::Invalid, error.what());
}

/// Where only shapes are wanted, the declared ones carry on past a layer that cannot give them.
void Run::standIn(const Layer& layer)
{
    if (m_program->backend().info().kind != DeviceKind::Meta)
        return;
    for (const auto id : layer.outputs) {
        if (id == noValue || !m_graph.value(id).dtype || !m_graph.value(id).shape)
            continue;
        TensorType type{*m_graph.value(id).dtype, {}};
        double count = 1;
        for (const auto& dimension : *m_graph.value(id).shape) {
            type.shape.push_back(dimension.size);
            count *= static_cast<double>(std::max<std::int64_t>(dimension.size, 1));
        }
        const bool isStatic = std::ranges::all_of(type.shape, [](auto size) { return size >= 0; });
        if (isStatic && type.shape.size() <= maximumRank && count <= static_cast<double>(maximumElements))
            store(id, placeholder(type, m_program->backend()));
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
    do {
        step();
    } while (!finished() && !(pausesBefore && pausesBefore(m_next)));
}

const RunRecord& Run::record()
{
    auto& backend = m_program->backend();
    try {
        summarise();
        backend.synchronize();
    } catch (const DeferredError& error) {
        blame(error);
    }
    if (!std::exchange(m_awaitsTimes, false))
        return m_record;
    for (const auto& interval : backend.takeIntervals()) {
        if (interval.tag < 0 || interval.tag >= std::ssize(m_record.layers))
            continue;
        if (auto& layer = m_record.layers[interval.tag]; layer.state == LayerState::Done && !layer.onHost)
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
