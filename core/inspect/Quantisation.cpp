#include "core/inspect/Quantisation.h"

#include "core/operators/onnx/Quantised.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <limits>

namespace tensorscope {
namespace {

constexpr int absent = -1;
/// How many values are searched for one tensor's scale.
constexpr std::size_t farthestSearch = 64;

/// The inputs of an operator that are the scale and the zero point of one of its inputs, or of its first output.
struct QuantisedSlot {
    std::string_view op;
    int slot;
    int scale;
    int zeroPoint;
    std::int64_t axis = -1;
    int secondScale = absent;
};

/// The slot of the first output.
constexpr int firstOutput = -1;
// clang-format off
constexpr QuantisedSlot quantisedSlots[]{
    {"QuantizeLinear", firstOutput, 1, 2}, {"DequantizeLinear", 0, 1, 2},
    {"QLinearConv", 0, 1, 2}, {"QLinearConv", 3, 4, 5, 0}, {"QLinearConv", 8, 4, absent, 0, 1}, {"QLinearConv", firstOutput, 6, 7},
    {"QLinearMatMul", 0, 1, 2, -2}, {"QLinearMatMul", 3, 4, 5}, {"QLinearMatMul", firstOutput, 6, 7},
    {"QGemm", 0, 1, 2}, {"QGemm", 3, 4, 5}, {"QGemm", 6, 4, absent, -1, 1}, {"QGemm", firstOutput, 7, 8},
    {"QLinearAdd", 0, 1, 2}, {"QLinearAdd", 3, 4, 5}, {"QLinearAdd", firstOutput, 6, 7},
    {"QLinearMul", 0, 1, 2}, {"QLinearMul", 3, 4, 5}, {"QLinearMul", firstOutput, 6, 7},
    {"QLinearAveragePool", 0, 1, 2}, {"QLinearAveragePool", firstOutput, 3, 4},
    {"QLinearGlobalAveragePool", 0, 1, 2}, {"QLinearGlobalAveragePool", firstOutput, 3, 4},
    {"QLinearLeakyRelu", 0, 1, 2}, {"QLinearLeakyRelu", firstOutput, 3, 4},
    {"QLinearSigmoid", 0, 1, 2}, {"QLinearSigmoid", firstOutput, 3, 4},
    {"QLinearSoftmax", 0, 1, 2}, {"QLinearSoftmax", firstOutput, 3, 4},
    {"QLinearWhere", 1, 2, 3}, {"QLinearWhere", 4, 5, 6}, {"QLinearWhere", firstOutput, 7, 8}, {"QLinearConcat", firstOutput, 0, 1},
    {"MatMulIntegerToFloat", 0, 2, 4}, {"MatMulIntegerToFloat", 1, 3, 5}, {"DynamicQuantizeMatMul", 1, 2, 3},
    {"QAttention", 0, 3, 6}, {"QAttention", 1, 4, 7},
    {"QEmbedLayerNormalization", 2, 8, 13}, {"QEmbedLayerNormalization", 3, 9, 14}, {"QEmbedLayerNormalization", 4, 10, 15},
    {"QEmbedLayerNormalization", 5, 11, 16}, {"QEmbedLayerNormalization", 6, 12, 17}};
// clang-format on

/// The first output of each has the scale and the zero point of its first input.
constexpr std::string_view keepingScale[]{"DepthToSpace", "Expand", "Flatten", "Gather", "GatherElements", "GatherND",
    "GlobalMaxPool", "Identity", "MaxPool", "Pad", "ReduceMax", "ReduceMin", "Reshape", "Resize", "Slice",
    "SpaceToDepth", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"};

bool keepsScale(const Layer& layer)
{
    return std::ranges::count(keepingScale, layer.op) > 0 && !layer.inputs.empty() && !layer.outputs.empty();
}

ValueId valueAt(const std::vector<ValueId>& values, int slot)
{
    return slot >= 0 && slot < std::ssize(values) ? values[slot] : noValue;
}

std::int64_t integerAttribute(const Layer& layer, std::string_view name, std::int64_t usual)
{
    return attributeIn<std::int64_t>(layer.attributes, name).value_or(usual);
}

const Layer* readerOf(const Graph& graph, ValueId value, std::string_view op)
{
    if (value == noValue)
        return nullptr;
    const auto& readers = graph.value(value).consumers;
    const auto found =
        std::ranges::find(readers, op, [&](LayerId id) -> std::string_view { return graph.layer(id).op; });
    return found == readers.end() ? nullptr : &graph.layer(*found);
}

/// MatMulInteger and ConvInteger have no scales. A quantiser casts their sums, and multiplies them by the product of
/// the activation's scale and the weight's, of which only the second is stored.
std::optional<Quantisation> aroundIntegerProduct(const Graph& graph, const Layer& layer, ValueId value)
{
    const auto* cast = readerOf(graph, valueAt(layer.outputs, 0), "Cast");
    const auto sums = cast != nullptr ? valueAt(cast->outputs, 0) : noValue;
    const auto* scaling = readerOf(graph, sums, "Mul");
    const auto both =
        scaling != nullptr ? valueAt(scaling->inputs, valueAt(scaling->inputs, 0) == sums ? 1 : 0) : noValue;
    if (both == noValue)
        return std::nullopt;
    const bool isConv = layer.op == "ConvInteger";
    if (value == layer.outputs[0])
        return Quantisation{.scale = both, .axis = isConv ? 1 : -1};
    const auto maker = graph.value(both).producer;
    if (value != valueAt(layer.inputs, 1) || maker == noLayer || graph.layer(maker).op != "Mul")
        return std::nullopt;
    auto stored = graph.layer(maker).reads();
    std::erase_if(stored, [&](ValueId id) { return !graph.value(id).constant; });
    if (stored.size() != 1)
        return std::nullopt;
    return Quantisation{.scale = stored[0], .zeroPoint = valueAt(layer.inputs, 3), .axis = isConv ? 0 : -1};
}

/// What a layer says of a value that it makes or reads.
std::optional<Quantisation> statedBy(const Graph& graph, const Layer& layer, ValueId value)
{
    const auto input = [&](int slot) { return valueAt(layer.inputs, slot); };
    if (layer.op == "MatMulInteger" || layer.op == "ConvInteger")
        return aroundIntegerProduct(graph, layer, value);
    if (layer.op == "DynamicQuantizeLinear" && value == valueAt(layer.outputs, 0))
        return Quantisation{.scale = valueAt(layer.outputs, 1), .zeroPoint = valueAt(layer.outputs, 2)};
    for (int slot = 2; layer.op == "QLinearConcat" && slot < std::ssize(layer.inputs); slot += 3) {
        if (input(slot) == value)
            return Quantisation{.scale = input(slot + 1), .zeroPoint = input(slot + 2)};
    }
    for (const auto& row : quantisedSlots) {
        if (row.op != layer.op || value != (row.slot == firstOutput ? valueAt(layer.outputs, 0) : input(row.slot)))
            continue;
        const bool isTransposed = row.slot == 3 && integerAttribute(layer, "transB", 0) != 0;
        const auto axis = row.op == "QuantizeLinear" || row.op == "DequantizeLinear"
            ? integerAttribute(layer, "axis", 1)
            : isTransposed ? 0
                           : row.axis;
        return Quantisation{input(row.scale), input(row.secondScale), input(row.zeroPoint), axis,
            integerAttribute(layer, "block_size", 0)};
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

Tensor saturatedCount(const Tensor& integers, const Tensor& zeroPoint)
{
    constexpr auto end = std::numeric_limits<double>::infinity();
    const auto atAnEnd = binary(BinaryOp::Or, equal(integers, -end), equal(integers, end));
    return sum(cast(where(equal(integers, zeroPoint), 0, atAnEnd), DType::Int64), allAxes(integers));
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
            if (auto found = statedBy(graph, layer, id); found && found->scale != noValue) {
                found->axis = sameAxes ? found->axis : std::nullopt;
                return found;
            }
            if (!keepsScale(layer) || reached.size() >= farthestSearch)
                continue;
            const bool isResult = layer.outputs[0] == id || (layer.op == "Split" && each == graph.value(id).producer);
            const auto other = isResult ? layer.inputs[0] : layer.inputs[0] == id ? layer.outputs[0] : noValue;
            if (other != noValue && std::ranges::count(reached, other, &std::pair<ValueId, bool>::first) == 0)
                reached.emplace_back(other, sameAxes && layer.op == "Identity");
        }
    }
    return std::nullopt;
}

std::optional<QuantisedValues> readQuantised(
    const Tensor& integers, const Quantisation& quantisation, const std::function<Tensor(ValueId)>& tensorOf)
{
    if (!canBeQuantised(integers))
        return std::nullopt;
    try {
        const auto parameter = [&](ValueId id, double usual, DType dtype) {
            const auto tensor = id == noValue ? full({}, usual, dtype, integers.backend()) : tensorOf(id);
            if (!tensor)
                fail("a parameter has no values");
            return Tensor::from(tensor.toData(), integers.backend());
        };
        const auto scale =
            parameter(quantisation.scale, 1, DType::Float32) * parameter(quantisation.secondScale, 1, DType::Float32);
        const auto zeroPoint = parameter(quantisation.zeroPoint, 0, integers.dtype());
        const auto zeros = spreadAlong(quantisation, integers, zeroPoint);
        const auto real = onnx::dequantised(integers, spreadAlong(quantisation, integers, scale), zeros);
        return QuantisedValues{integers.toData(), real.toData(), scale.toData(), zeroPoint.toData(),
            saturatedCount(integers, zeros).toData().toIntegers()[0]};
    } catch (const Error&) {
        // The layer that uses them reports what is wrong with them.
        return std::nullopt;
    }
}

void SaturationCounter::count(LayerId layer)
{
    const auto& graph = m_run.program().graph();
    if (m_run.recordSoFar().layers[layer].state != LayerState::Done)
        return;
    for (const auto id : graph.layer(layer).outputs) {
        const auto integers = id == noValue ? Tensor() : m_run.tensor(id);
        const auto found = canBeQuantised(integers) ? findQuantisation(graph, id) : std::nullopt;
        if (!found)
            continue;
        try {
            auto& zeroPoint = m_zeroPoints[found->zeroPoint];
            if (!zeroPoint) {
                zeroPoint = found->zeroPoint == noValue ? full({}, 0, DType::UInt8, integers.backend())
                                                        : m_run.tensor(found->zeroPoint);
            }
            if (zeroPoint)
                m_counts[id] = saturatedCount(integers, spreadAlong(*found, integers, zeroPoint));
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
