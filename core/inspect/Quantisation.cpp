#include "core/inspect/Quantisation.h"

#include "core/graph/LowBits.h"
#include "core/operators/onnx/Quantised.h"
#include "core/operators/tflite/Scales.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <limits>

namespace tensorscope {
namespace {

/// How many values are searched for one tensor's scale.
constexpr std::size_t farthestSearch = 64;

ValueId valueAt(const std::vector<ValueId>& values, int slot)
{
    return slot >= 0 && slot < std::ssize(values) ? values[slot] : noValue;
}

/// What a QuantisedSlot's number stands for.
ValueId valueInSlot(const Layer& layer, int slot)
{
    return slot >= 0 ? valueAt(layer.inputs, slot) : valueAt(layer.outputs, -1 - slot);
}

bool isMultiplication(const Traits& traits)
{
    return traits.arithmetic == BinaryOp::Multiply;
}

const Layer* readerOf(const Graph& graph, ValueId value, bool (*test)(const Traits&))
{
    if (value == noValue)
        return nullptr;
    const auto& readers = graph.value(value).consumers;
    const auto found = std::ranges::find_if(readers, [&](LayerId id) { return test(traitsOf(graph.layer(id))); });
    return found == readers.end() ? nullptr : &graph.layer(*found);
}

/// A product of integers has no scales. A quantiser casts its sums, and multiplies them by the product of the
/// activation's scale and the weight's, of which only the second is stored.
ValueId scaleAroundProduct(const Graph& graph, const Layer& layer, ValueId value)
{
    const auto* cast =
        readerOf(graph, valueAt(layer.outputs, 0), [](const Traits& each) { return each.kind == OpKind::Cast; });
    const auto sums = cast != nullptr ? valueAt(cast->outputs, 0) : noValue;
    const auto* scaling = readerOf(graph, sums, isMultiplication);
    const auto both =
        scaling != nullptr ? valueAt(scaling->inputs, valueAt(scaling->inputs, 0) == sums ? 1 : 0) : noValue;
    if (both == noValue || value == layer.outputs[0])
        return both;
    const auto maker = graph.value(both).producer;
    if (maker == noLayer || !isMultiplication(traitsOf(graph.layer(maker))))
        return noValue;
    auto stored = graph.layer(maker).reads();
    std::erase_if(stored, [&](ValueId id) { return !graph.value(id).constant; });
    return stored.size() == 1 ? stored[0] : noValue;
}

/// What a layer says of a value that it makes or reads.
std::optional<Quantisation> statedBy(const Graph& graph, const Layer& layer, const Traits& traits, ValueId value)
{
    const auto at = [&](int slot) { return valueInSlot(layer, slot); };
    for (const auto& row : traits.quantised) {
        if (at(row.slot) == value) {
            if (auto own = tflite::scalesIn(layer, tflite::slotName(row.slot)))
                return Quantisation{
                    .axis = own->axis, .statedScales = own->scales, .statedZeroPoints = own->zeroPoints};
            return Quantisation{
                row.scale == QuantisedSlot::absent ? scaleAroundProduct(graph, layer, value) : at(row.scale),
                at(row.secondScale), at(row.zeroPoint), row.axis, row.blockSize};
        }
    }
    return std::nullopt;
}

bool canBeQuantised(const Tensor& x)
{
    return x && !x.container() && isInteger(x.dtype()) && sizeOf(x.dtype()) <= 4;
}

Tensor spreadAlong(const Quantisation& quantisation, const Tensor& integers, const Tensor& parameter)
{
    if (!quantisation.axis && parameter.size() != 1)
        fail("the axis of the scales is not known");
    return onnx::spreadOver(integers, parameter, quantisation.axis.value_or(0), quantisation.blockSize);
}

Tensor statedZeroPoint(const Quantisation& quantisation, const Tensor& integers)
{
    return Tensor::from(Data::of(quantisation.statedZeroPoints).converted(integers.dtype()), integers.backend());
}

Tensor saturatedCells(const Quantisation& quantisation, const Tensor& integers, const Tensor& zeroPoint)
{
    constexpr auto end = std::numeric_limits<double>::infinity();
    const auto [least, most] = quantisation.limits.value_or(std::pair(-end, end));
    return where(equal(integers, zeroPoint), 0, binary(BinaryOp::Or, equal(integers, least), equal(integers, most)));
}

} // namespace

std::optional<Quantisation> findQuantisation(const Graph& graph, ValueId value)
{
    // Each with whether its axes are still those of the first.
    std::vector<std::pair<ValueId, bool>> reached{{value, true}};
    for (std::size_t next = 0; next < std::min(reached.size(), farthestSearch); ++next) {
        const auto [id, sameAxes] = reached[next];
        auto layers = graph.value(id).consumers;
        if (graph.value(id).producer != noLayer)
            layers.insert(layers.begin(), graph.value(id).producer);
        for (const auto each : layers) {
            const auto& layer = graph.layer(each);
            const auto traits = traitsOf(layer);
            if (auto found = statedBy(graph, layer, traits, id);
                found && (found->scale != noValue || !found->statedScales.empty())) {
                found->axis = sameAxes ? found->axis : std::nullopt;
                if (const auto* lowBits = lowBitTypeOf(graph.value(value)))
                    found->limits = {lowBits->lowest(), lowBits->greatest()};
                return found;
            }
            if (!traits.keepsScale || layer.outputs.empty() || reached.size() >= farthestSearch)
                continue;
            // A pool's second output is positions.
            const bool isResult =
                layer.outputs[0] == id || (traits.kind != OpKind::Pooling && each == graph.value(id).producer);
            const auto data = valueAt(layer.inputs, static_cast<int>(traits.table));
            const auto other = isResult ? data : data == id ? layer.outputs[0] : noValue;
            if (other != noValue && std::ranges::count(reached, other, &std::pair<ValueId, bool>::first) == 0)
                reached.emplace_back(other, sameAxes && traits.kind == OpKind::Identity);
        }
    }
    return std::nullopt;
}

Tensor QuantisedTensor::real() const
{
    return onnx::dequantised(integers, scale, zeroPoint);
}

std::optional<QuantisedTensor> readQuantised(
    const Tensor& integers, const Quantisation& quantisation, const std::function<Tensor(ValueId)>& tensorOf)
{
    if (!canBeQuantised(integers))
        return std::nullopt;
    const auto parameter = [&](ValueId id, double usual, DType dtype) {
        const auto tensor = id == noValue ? full({}, usual, dtype, integers.backend()) : tensorOf(id);
        if (!tensor)
            fail("a parameter has no values");
        return tensor.detached().to(integers.backend());
    };
    Tensor scale;
    Tensor zeroPoint;
    try {
        if (quantisation.statedScales.empty()) {
            scale = parameter(quantisation.scale, 1, DType::Float32)
                * parameter(quantisation.secondScale, 1, DType::Float32);
            zeroPoint = parameter(quantisation.zeroPoint, 0, integers.dtype());
        } else {
            scale = Tensor::from(Data::of(quantisation.statedScales).converted(DType::Float32), integers.backend());
            zeroPoint = statedZeroPoint(quantisation, integers);
        }
        scale = spreadAlong(quantisation, integers, scale);
        zeroPoint = spreadAlong(quantisation, integers, zeroPoint);
    } catch (const Error&) {
        // The layer that uses them reports what is wrong with them.
        return std::nullopt;
    }
    const auto found =
        integers.backend().statistics(std::array{scale, zeroPoint, saturatedCells(quantisation, integers, zeroPoint)});
    return QuantisedTensor{integers, scale, zeroPoint, found[0], found[1], found[2].count - found[2].zeros};
}

void SaturationCounter::count(Run& run, LayerId layer)
{
    const auto& graph = run.program().graph();
    if (run.recordSoFar().layers[layer].state != LayerState::Done)
        return;
    for (const auto id : graph.layer(layer).writes()) {
        const auto integers = run.tensor(id);
        const auto found = canBeQuantised(integers) ? findQuantisation(graph, id) : std::nullopt;
        if (!found)
            continue;
        try {
            auto& zeroPoint = m_zeroPoints[found->zeroPoint];
            if (!found->statedScales.empty())
                zeroPoint = statedZeroPoint(*found, integers);
            else if (found->zeroPoint == noValue)
                zeroPoint = full({}, 0, DType::UInt8, integers.backend());
            else if (!zeroPoint)
                zeroPoint = run.tensor(found->zeroPoint);
            if (zeroPoint)
                m_counts[id] =
                    sum(saturatedCells(*found, integers, spreadAlong(*found, integers, zeroPoint)), allAxes(integers));
        } catch (const Error&) {
            // The layer that uses the zero point reports what is wrong with it.
            continue;
        }
    }
}

std::map<ValueId, std::int64_t> SaturationCounter::counts() const
{
    std::vector<Tensor> tensors;
    tensors.reserve(m_counts.size());
    for (const auto& [id, tensor] : m_counts)
        tensors.push_back(tensor);
    const auto arrays = toData(tensors);
    std::map<ValueId, std::int64_t> counts;
    for (const auto& [id, tensor] : m_counts)
        counts.emplace(id, arrays[counts.size()].toIntegers()[0]);
    return counts;
}

} // namespace tensorscope
