#include "core/operators/keras/Families.h"

#include <algorithm>

// Their inputs are x, kernel, recurrent kernel, bias, mask and the initial states; all after the third are optional.
namespace tensorscope::keras {
namespace {

constexpr std::size_t maskSlot = 4;
constexpr std::size_t firstStateSlot = 5;

using States = std::vector<Tensor>;
/// The next states, of which the first is the output. They come from the gates' share of the input, the last output as
/// the recurrent kernel sees it, and the present states.
using CellStep = std::function<States(const Tensor& fromInput, const Tensor& recalled, const States&)>;

/// One of the equal parts of the last axis.
Tensor gateOf(const Tensor& gates, std::int64_t index, std::int64_t count)
{
    const auto units = gates.size(-1) / count;
    return narrow(gates, -1, index * units, units);
}

Tensor squashed(const Call& call, const Tensor& x)
{
    return withActivation(call, x, "activation", "tanh");
}

Tensor opened(const Call& call, const Tensor& x)
{
    return withActivation(call, x, "recurrent_activation", call.version() < 3 ? "hard_sigmoid" : "sigmoid");
}

States memoryStep(const Call& call, const Tensor& gates, const Tensor& memory)
{
    const auto next = multiplyAdd(opened(call, gateOf(gates, 1, 4)), memory,
        opened(call, gateOf(gates, 0, 4)) * squashed(call, gateOf(gates, 2, 4)));
    return {opened(call, gateOf(gates, 3, 4)) * squashed(call, next), next};
}

/// `fromInputs` is [batch, steps, …, gates × units]. Gives the output and then the last states.
Results overSteps(
    const Call& call, const Tensor& fromInputs, std::int64_t gates, std::size_t stateCount, const CellStep& step)
{
    auto shape = fromInputs.shape();
    shape.erase(shape.begin() + 1);
    if (shape.back() % gates != 0 || call.input(2).size(-1) != shape.back())
        fail("its kernels of {} and {} do not make {} gates", shapeText(call.input(1).shape()),
            shapeText(call.input(2).shape()), gates);
    shape.back() /= gates;
    const auto zeros = full(shape, 0, fromInputs.dtype(), call.backend());
    States states;
    for (auto slot = firstStateSlot; states.size() < stateCount; ++slot) {
        expectShape(call, slot, shape);
        states.push_back(call.hasInput(slot) ? call.input(slot) : zeros);
    }
    // TensorFlow.js takes as many steps of a longer mask as it needs, and gives its state for a step that is masked.
    const bool isJs = call.attribute("tensorflow_js", false);
    if (!isJs || !call.hasInput(maskSlot) || call.input(maskSlot).rank() != 2
        || call.input(maskSlot).size(1) < fromInputs.size(1))
        expectShape(call, maskSlot, {fromInputs.size(0), fromInputs.size(1)});
    const auto inTurn = [&](const Tensor& x) {
        return onnx::unstacked(moveAxis(call.attribute("go_backwards", false) ? flip(x, 1) : x, 1, 0));
    };
    const auto masks = call.hasInput(maskSlot) ? inTurn(call.input(maskSlot)) : States();

    std::vector<Tensor> outputs;
    auto output = isJs ? states[0] : zeros;
    const auto kept = dropoutFactors(call, "recurrent_dropout", zeros);
    for (const auto& fromInput : inTurn(fromInputs)) {
        auto next = step(fromInput, kept ? states[0] * kept : states[0], states);
        if (masks.empty()) {
            output = next[0];
        } else {
            const auto counts = alignedAt(masks[outputs.size()], 0, shape.size());
            output = where(counts, next[0], call.attribute("zero_output_for_mask", false) ? zeros : output);
            for (std::size_t i = 0; i < next.size(); ++i)
                next[i] = where(counts, next[i], states[i]);
        }
        states = next;
        outputs.push_back(output);
    }
    states.insert(states.begin(),
        call.attribute("return_sequences", false) ? moveAxis(onnx::stacked(outputs, zeros), 0, 1) : output);
    return states;
}

/// Dropout leaves out the same features in every step.
Tensor droppedInputs(const Call& call)
{
    const auto x = floatingInput(call);
    const auto kept = x.size(1) > 0 ? dropoutFactors(call, "dropout", narrow(x, 1, 0, 1)) : Tensor();
    return kept ? x * kept : x;
}

Tensor projectedInputs(const Call& call, const Tensor& bias)
{
    if (call.attribute("time_major", false))
        throw Unsupported("time_major is not supported");
    expectRank(call, 0, 3);
    expectRank(call, 1, 2);
    expectRank(call, 2, 2);
    const auto product = matmul(droppedInputs(call), call.input(1));
    return bias ? product + tensorflow::alongChannels(bias, product, true) : product;
}

Results simpleRecurrence(const Call& call)
{
    return overSteps(
        call, projectedInputs(call, call.optionalInput(3)), 1, 1, [&](const Tensor& x, const Tensor& h, const States&) {
            return States{squashed(call, x + matmul(h, call.input(2)))};
        });
}

Results longShortTermMemory(const Call& call)
{
    return overSteps(call, projectedInputs(call, call.optionalInput(3)), 4, 2,
        [&](const Tensor& x, const Tensor& h, const States& now) {
            return memoryStep(call, x + matmul(h, call.input(2)), now[1]);
        });
}

Results gatedRecurrence(const Call& call)
{
    const bool resetsAfter = call.attribute("reset_after", false);
    const auto biases = resetsAfter && call.hasInput(3) ? onnx::unstacked(reshape(call.input(3), {2, -1}))
                                                        : States{call.optionalInput(3), {}};
    const auto& weights = call.input(2);
    return overSteps(
        call, projectedInputs(call, biases[0]), 3, 1, [&](const Tensor& x, const Tensor& h, const States& now) {
            auto own = matmul(h, resetsAfter ? weights : narrow(weights, 1, 0, 2 * h.size(1)));
            own = biases[1] ? own + biases[1] : own;
            const auto parts = resetsAfter ? 3 : 2;
            const auto update = opened(call, gateOf(x, 0, 3) + gateOf(own, 0, parts));
            const auto reset = opened(call, gateOf(x, 1, 3) + gateOf(own, 1, parts));
            const auto recalled = resetsAfter ? reset * gateOf(own, 2, 3) : matmul(reset * h, gateOf(weights, 2, 3));
            return States{multiplyAdd(update, now[0], (1 - update) * squashed(call, gateOf(x, 2, 3) + recalled))};
        });
}

Results convolutionalMemory(const Call& call)
{
    expectRank(call, 0, 5);
    if (!isChannelsLast(call))
        throw Unsupported("the data_format 'channels_first' is not supported");
    const auto x = droppedInputs(call);
    const auto frames = reshape(x, {x.size(0) * x.size(1), x.size(2), x.size(3), x.size(4)});
    const auto gates = tensorflow::convolved(frames, call.input(1), call.optionalInput(3), slidingOf(call, 2));
    const tensorflow::Sliding inPlace{true, "same", {1, 1}, {1, 1}};
    return overSteps(call, reshape(gates, {x.size(0), x.size(1), gates.size(1), gates.size(2), gates.size(3)}), 4, 2,
        [&](const Tensor& fromInput, const Tensor& h, const States& now) {
            return memoryStep(call, fromInput + tensorflow::convolved(h, call.input(2), {}, inPlace), now[1]);
        });
}

Results ofStatedCell(const Call& call)
{
    const auto cell = choice(call, "cell", {"SimpleRNNCell", "GRUCell", "LSTMCell"});
    return cell == "LSTMCell" ? longShortTermMemory(call)
        : cell == "GRUCell"   ? gatedRecurrence(call)
                              : simpleRecurrence(call);
}

} // namespace

void addRecurrences(Table& table)
{
    const Traits recurs{.kind = OpKind::Recurrence, .draws = true, .enterMode = setTraining};
    table.add("ConvLSTM2D", convolutionalMemory, recurs);
    table.add("GRU", gatedRecurrence, recurs);
    table.add("LSTM", longShortTermMemory, recurs);
    table.add("RNN", ofStatedCell, recurs);
    table.add("SimpleRNN", simpleRecurrence, recurs);
}

} // namespace tensorscope::keras
