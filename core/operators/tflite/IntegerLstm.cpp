#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Lstm.h"
#include "core/operators/tflite/Scales.h"
#include "core/operators/tflite/Weights.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::tflite {
namespace {

/// A gate's sum has 3 of its 16 bits before the point.
constexpr FixedFormat gateFormat{16, 3};
constexpr float gateScale = 0x1p-12F;

/// Rows of int8 times a weight, in steps of a gate's sum.
Tensor gateTerm(const Call& call, const Tensor& rows, const Encoding& encoding, int weight, const Tensor& bias)
{
    const auto sums = cast(exactProduct(call, rows, encoding.zeroPoint, weight, bias), DType::Int64);
    return scaled(sums, Multiplier(inputEncoding(call, weight).scale * encoding.scale / gateScale));
}

} // namespace

Tensor integerLstm(const Call& call)
{
    const LstmSlots slots;
    if (call.hasInput(slots.peephole(ForgetGate)) || call.hasInput(slots.projection())
        || call.hasInput(LstmSlots::norm(ForgetGate)))
        throw Unsupported("on integers, peepholes, projections and layer normalisation are not supported");
    expectRank(call, 0, 3);
    const auto x = timeFirst(call, call.input(0));
    const auto [steps, batch] = std::pair(x.size(0), x.size(1));
    const auto state = encodingNamed(call, slotName(slots.outputState), DType::Int8);
    const auto hidden = encodingNamed(call, "intermediate4", DType::Int8);
    const auto memory = encodingNamed(call, slotName(slots.outputState + 1), DType::Int16);
    const auto cellPower = static_cast<int>(std::round(std::log2(memory.scale)));
    if (x.dtype() != DType::Int8 || cellPower > -9 || cellPower < -15)
        throw Unsupported("it must take int8, and have a cell of int16 with a scale from 2^-15 to 2^-9");
    const Shape shape{batch, call.input(slots.recurrentWeights(OutputGate)).size(0)};
    auto output = firstState(call, slots.outputState, {DType::Int8, shape}, state.zeroPoint);
    auto cell = cast(firstState(call, slots.outputState + 1, {DType::Int16, shape}), DType::Int64);

    std::array<std::vector<Tensor>, 4> fromInputs;
    for (const auto gate : {InputGate, ForgetGate, CellGate, OutputGate}) {
        if (gate == InputGate && !call.hasInput(slots.weights(gate)))
            continue;
        const auto terms = gateTerm(call, reshape(x, {steps * batch, x.size(2)}), inputEncoding(call),
            slots.weights(gate), call.optionalInput(slots.bias(gate)));
        fromInputs[gate] = onnx::unstacked(reshape(saturated(terms, 16), {steps, batch, cell.size(1)}));
    }
    if (wantsOnlyShapes(call))
        return timeFirst(call, full({steps, batch, cell.size(1)}, 0, DType::Int8, call.backend()));

    const auto tabulated = [&](decltype(&fixedTanh) function, FixedFormat format) {
        return tableOf(DType::Int16, [&](const Tensor& all) { return function(all, format); }, call.backend());
    };
    const auto sigmoids = tabulated(fixedSigmoid, gateFormat);
    const auto gateTanhs = tabulated(fixedTanh, gateFormat);
    const auto cellTanhs = tabulated(fixedTanh, {16, 15 + cellPower});
    const auto through = [](const Tensor& table, const Tensor& values) { return take(table, values + 32768, 0); };
    const auto bound =
        std::trunc(std::clamp(static_cast<float>(call.attribute("cell_clip", 0.0)) / memory.scale, 0.0F, 32767.0F));
    const Multiplier toHidden(static_cast<float>(0x1p-30 / hidden.scale));
    std::vector<Tensor> outputs;
    const auto sumFor = [&](LstmGate gate) {
        return saturated(
            fromInputs[gate][outputs.size()] + gateTerm(call, output, state, slots.recurrentWeights(gate), {}), 16);
    };
    while (std::ssize(outputs) < steps) {
        const auto kept = through(sigmoids, sumFor(ForgetGate));
        const auto admitted = fromInputs[InputGate].empty() ? 32767 - kept : through(sigmoids, sumFor(InputGate));
        const auto added = roundedShift(admitted * through(gateTanhs, sumFor(CellGate)), 30 + cellPower);
        cell = saturated(roundedShift(kept * cell, 15) + added, 16);
        if (bound > 0)
            cell = clip(cell, -bound, bound);
        output = hidden.stored(scaled(through(sigmoids, sumFor(OutputGate)) * through(cellTanhs, cell), toHidden));
        outputs.push_back(output);
    }
    return timeFirst(call, onnx::stacked(outputs, output));
}

} // namespace tensorscope::tflite
