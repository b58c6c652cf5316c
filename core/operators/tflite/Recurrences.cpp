#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Lstm.h"
#include "core/operators/tflite/Weights.h"

// The fused recurrences on floats. Their states are inputs, and zeros where those are left out.
namespace tensorscope::tflite {
namespace {

Tensor clipped(const Call& call, std::string_view bound, const Tensor& x)
{
    const auto most = call.attribute(bound, 0.0);
    return most > 0 ? clip(x, -most, most) : x;
}

/// Of [steps, batch, features], likewise.
Tensor floatLstm(const Call& call, const Tensor& x, const LstmSlots& slots)
{
    if (call.attribute("diagonal_recurrent_tensors", false))
        throw Unsupported("diagonal recurrent weights are not supported");
    const auto& recurrent = call.input(slots.recurrentWeights(OutputGate));
    auto output = firstState(call, slots.outputState, {x.dtype(), {x.size(1), recurrent.size(1)}});
    auto cell = firstState(call, slots.outputState + 1, {x.dtype(), {x.size(1), recurrent.size(0)}});
    std::array<std::vector<Tensor>, 4> fromInputs;
    for (const auto gate : {InputGate, ForgetGate, CellGate, OutputGate}) {
        if (gate != InputGate || call.hasInput(slots.weights(gate)))
            fromInputs[gate] = onnx::unstacked(timesWeights(call, x, slots.weights(gate)));
    }
    std::vector<Tensor> outputs;
    const auto sumFor = [&](LstmGate gate) {
        auto total = fromInputs[gate][outputs.size()] + timesWeights(call, output, slots.recurrentWeights(gate));
        if (gate != CellGate && call.hasInput(slots.peephole(gate)))
            total = multiplyAdd(cell, realInput(call, slots.peephole(gate)), total);
        if (slots.hasNorms && call.hasInput(LstmSlots::norm(gate)))
            total = normalize(total, 1, 1e-8) * call.input(LstmSlots::norm(gate));
        return total + call.input(slots.bias(gate));
    };
    while (std::ssize(outputs) < x.size(0)) {
        const auto kept = sigmoid(sumFor(ForgetGate));
        const auto admitted = fromInputs[InputGate].empty() ? 1 - kept : sigmoid(sumFor(InputGate));
        cell =
            clipped(call, "cell_clip", multiplyAdd(kept, cell, admitted * withFusedActivation(call, sumFor(CellGate))));
        output = sigmoid(sumFor(OutputGate)) * withFusedActivation(call, cell);
        if (call.hasInput(slots.projection())) {
            output = timesWeights(call, output, slots.projection());
            if (call.hasInput(slots.projection() + 1))
                output = output + call.input(slots.projection() + 1);
            output = clipped(call, "proj_clip", output);
        }
        outputs.push_back(output);
    }
    return onnx::stacked(outputs, output);
}

Tensor sequenceLstm(const Call& call)
{
    expectRank(call, 0, 3);
    return timeFirst(call, floatLstm(call, timeFirst(call, call.input(0)), {}));
}

Tensor lstmStep(const Call& call)
{
    if (call.attribute("kernel_type", 0) != 0)
        throw Unsupported("the basic kernel is not supported");
    expectRank(call, 0, 2);
    return squeeze(floatLstm(call, unsqueeze(call.input(0), {0}), {}), {0});
}

Results bidirectionalLstm(const Call& call)
{
    constexpr std::size_t auxiliaryInput = 39;
    if (call.hasInput(auxiliaryInput))
        throw Unsupported("an auxiliary input is not supported");
    expectRank(call, 0, 3);
    const auto x = timeFirst(call, call.input(0));
    const auto forward = timeFirst(call, floatLstm(call, x, {1, 35, false}));
    const auto backward = timeFirst(call, flip(floatLstm(call, flip(x, 0), {18, 37, false}), 0));
    return call.attribute("merge_outputs", false) ? Results(concat({forward, backward}, -1))
                                                  : Results{forward, backward};
}

/// Its inputs are x, the weights, the recurrent weights, the bias and the state.
Tensor plainRecurrence(const Call& call, const Tensor& x)
{
    auto state = firstState(call, 4, {x.dtype(), {x.size(1), call.input(2).size(0)}});
    std::vector<Tensor> outputs;
    for (const auto& fromInput : onnx::unstacked(timesWeights(call, x, 1) + call.input(3))) {
        state = withFusedActivation(call, fromInput + timesWeights(call, state, 2));
        outputs.push_back(state);
    }
    return onnx::stacked(outputs, state);
}

/// Its inputs are x, the weights of the features and of time, the bias, and each filter's latest results.
Tensor singularValueFilter(const Call& call)
{
    expectRank(call, 0, 2);
    expectRank(call, 2, 2);
    const auto batch = call.input(0).size(0);
    const auto [filters, memory] = std::pair(call.input(2).size(0), call.input(2).size(1));
    const auto earlier =
        narrow(firstState(call, 4, {call.input(0).dtype(), {batch, filters, memory}}), 2, 1, memory - 1);
    const auto history = concat({earlier, unsqueeze(timesWeights(call, call.input(0), 1), {2})}, 2);
    const auto rank = call.attribute("rank", 0);
    if (rank < 1 || filters % rank != 0)
        fail("{} filters cannot have the rank {}", filters, rank);
    const auto units = sum(reshape(history * realInput(call, 2), {batch, filters / rank, rank * memory}), {2});
    return withFusedActivation(call, call.hasInput(3) ? units + call.input(3) : units);
}

} // namespace

Tensor firstState(const Call& call, int input, const TensorType& type, double usual)
{
    return call.hasInput(input) ? reshape(call.input(input), type.shape)
                                : full(type.shape, usual, type.dtype, call.backend());
}

Tensor timeFirst(const Call& call, const Tensor& x)
{
    return call.attribute("time_major", false) ? x : transpose(x, 0, 1);
}

void addRecurrences(Table& table)
{
    const auto recurs = [](Traits::Slots states) {
        return Traits{.kind = OpKind::Recurrence, .states = std::move(states)};
    };
    table.add("BIDIRECTIONAL_SEQUENCE_LSTM", bidirectionalLstm, recurs({35, 36, 37, 38}));
    table.add("LSTM", lstmStep, recurs({18, 19}));
    table.add(
        "RNN", [](const Call& call) { return squeeze(plainRecurrence(call, unsqueeze(call.input(0), {0})), {0}); },
        recurs({4}));
    table.add("SVDF", singularValueFilter, recurs({4}));
    table.add("UNIDIRECTIONAL_SEQUENCE_LSTM", sequenceLstm, recurs({18, 19}), integerLstm);
    table.add(
        "UNIDIRECTIONAL_SEQUENCE_RNN",
        [](const Call& call) { return timeFirst(call, plainRecurrence(call, timeFirst(call, call.input(0)))); },
        recurs({4}));
}

} // namespace tensorscope::tflite
