#include "core/debug/Placement.h"

#include "core/debug/Stopwatch.h"
#include "core/system/System.h"
#include "core/tensor/IntervalScope.h"
#include "core/tensor/MetaBackend.h"

namespace tensorscope {
namespace {

/// A larger result of shape arithmetic is data, and moves to the device.
constexpr std::int64_t largestHostResult = 256;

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

ComputedLayer computeOn(
    Backend& place, const Program& program, LayerId id, std::vector<Tensor> inputs, const LayerContext& context)
{
    const auto& layer = program.graph().layer(id);
    const auto* entry = program.operatorOf(id);
    auto& device = program.backend();
    auto& host = device.host();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i] && (&place == &host || std::ranges::count(entry->hostInputs, i) > 0))
            inputs[i] = inputs[i].to(host);
    }

    const auto before = place.work();
    const Stopwatch stopwatch;
    Results results;
    {
        std::optional<IntervalScope> interval;
        if (context.opensInterval)
            interval.emplace(device, id, context.isTimed && &place == &device, context.isCancelled);
        const auto own = std::span(inputs).first(layer.inputs.size());
        const auto bodies = [&](std::string_view name, std::span<const Tensor> given) {
            return context.runBody(name, given, std::span(inputs).subspan(own.size()));
        };
        results = entry->compute(
            Call(layer, own, place, context.runBody ? Call::BodyRunner(bodies) : nullptr, context.stream));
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
    const bool onHost = &device != &host && !context.runBody && (allOnHost || after.delegated > before.delegated);
    return {std::move(results),
        {LayerState::Done, onHost, context.isTimed && onHost ? elapsed : 0, after.flops - before.flops,
            after.bytes - before.bytes}};
}

} // namespace

ComputedLayer computeLayer(const Program& program, LayerId id, std::vector<Tensor> inputs, const LayerContext& context)
{
    auto& device = program.backend();
    const bool isArithmetic = !context.runBody && isShapeArithmetic(inputs, device.host());
    if (device.info().kind != DeviceKind::Meta)
        return computeOn(isArithmetic ? device.host() : device, program, id, std::move(inputs), context);
    // What is too large for the host is no shape, and its type will do.
    for (auto* place = isArithmetic ? &device.host() : &device;; place = &device) {
        try {
            return computeOn(*place, program, id, inputs, context);
        } catch (const OverLimit&) {
            if (place == &device)
                throw ValuesUnknown();
        }
    }
}

Tensor standInFor(const Value& value, Backend& backend)
{
    if (backend.info().kind != DeviceKind::Meta || !value.dtype || !value.shape)
        return {};
    TensorType type{*value.dtype, {}};
    double count = 1;
    for (const auto& dimension : *value.shape) {
        type.shape.push_back(dimension.size);
        count *= static_cast<double>(std::max<std::int64_t>(dimension.size, 1));
    }
    const bool isStatic = std::ranges::all_of(type.shape, [](auto size) { return size >= 0; });
    return isStatic && type.shape.size() <= maximumRank && count <= static_cast<double>(maximumElements)
        ? placeholder(type, backend)
        : Tensor();
}

} // namespace tensorscope
