#include "core/operators/onnx/Recurrences.h"

#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/operators/onnx/GateActivations.h"

namespace tensorscope::onnx {
namespace {

/// What one direction's steps share.
struct Cell {
    const Call& call;
    std::int64_t width;
    Tensor weights; ///< [width, gates × width], for the previous hidden state
    Tensor bias; ///< added to that product; only where it cannot join the input's
    Tensor peepholes;
    std::span<const GateActivation> activations;
    std::function<Tensor(const Tensor&)> recall; ///< in place of an LSTM's product with those weights

    /// So many gates' columns, from the first on.
    Tensor part(const Tensor& all, std::int64_t first, std::int64_t count = 1) const
    {
        return narrow(all, -1, first * width, count * width);
    }
    Tensor activated(std::size_t which, const Tensor& x) const
    {
        if (!call.hasAttribute("clip"))
            return activations[which](x);
        const auto limit = call.required<double>("clip");
        return activations[which](clip(x, -limit, limit));
    }
};

/// The hidden state, and an LSTM's memory: [batch, width] each.
using CellState = std::vector<Tensor>;

CellState plainStep(const Cell& cell, const Tensor& x, const CellState& state)
{
    return {cell.activated(0, x + matmul(state[0], cell.weights))};
}

CellState gruStep(const Cell& cell, const Tensor& x, const CellState& state)
{
    const auto& hidden = state[0];
    const auto gates = cell.activated(0, cell.part(x, 0, 2) + matmul(hidden, cell.part(cell.weights, 0, 2)));
    const auto update = cell.part(gates, 0);
    const auto reset = cell.part(gates, 1);
    const auto recalled = cell.call.attribute("linear_before_reset", false)
        ? reset * (matmul(hidden, cell.part(cell.weights, 2)) + cell.bias)
        : matmul(reset * hidden, cell.part(cell.weights, 2)) + cell.bias;
    const auto candidate = cell.activated(1, cell.part(x, 2) + recalled);
    return {multiplyAdd(update, hidden, (1 - update) * candidate)};
}

CellState lstmStep(const Cell& cell, const Tensor& x, const CellState& state)
{
    const auto sums = x + (cell.recall ? cell.recall(state[0]) : matmul(state[0], cell.weights));
    const auto gateOf = [&](std::int64_t which, const Tensor& memory) {
        const auto own = cell.part(sums, which);
        return cell.activated(0, cell.peepholes ? multiplyAdd(memory, cell.part(cell.peepholes, which), own) : own);
    };
    const auto admit = gateOf(0, state[1]);
    const auto keep = cell.call.attribute("input_forget", false) ? 1 - admit : gateOf(2, state[1]);
    const auto memory = multiplyAdd(keep, state[1], admit * cell.activated(1, cell.part(sums, 3)));
    return {gateOf(1, memory) * cell.activations[2](memory), memory};
}

struct CellKind {
    std::int64_t gates;
    std::size_t states;
    std::vector<std::string> activations;
    CellState (*step)(const Cell&, const Tensor&, const CellState&);
};

/// A layer's arguments, checked, with time as the first axis.
class Recurrence {
public:
    Recurrence(const Call& call, const CellKind& kind, GateProduct product = {})
        : m_call(call), m_kind(kind), m_product(std::move(product)),
          m_direction(choice(call, "direction", {"forward", "reverse", "bidirectional"})),
          m_directions(m_direction == "bidirectional" ? 2 : 1), m_batchFirst(call.attribute("layout", false)),
          m_activations(gateActivations(call, kind.activations, m_directions))
    {
        expectRank(call, 0, 3);
        expectRank(call, 2, 3);
        m_x = timeFirst(widened(call.input(0)));
        m_width = call.input(2).size(2);
        if (call.attribute("hidden_size", m_width) != m_width)
            fail("the hidden_size does not fit recurrent weights of {}", shapeText(call.input(2).shape()));
        const auto batch = m_x.size(1);
        const auto rows = kind.gates * m_width;
        expectShape(call, 1, {m_directions, rows, m_x.size(2)});
        expectShape(call, 2, {m_directions, rows, m_width});
        expectShape(call, 3, {m_directions, 2 * rows});
        expectShape(call, 4, {batch});
        for (const std::size_t state : {5, 6})
            expectShape(
                call, state, m_batchFirst ? Shape{batch, m_directions, m_width} : Shape{m_directions, batch, m_width});
        expectShape(call, 7, {m_directions, 3 * m_width});
        if (call.hasInput(4))
            m_lengths = unsqueeze(checkedIndices(call.input(4), m_x.size(0) + 1), {1});
    }

    Results results() const
    {
        std::vector<std::vector<Tensor>> parts(1 + m_kind.states);
        for (std::int64_t direction = 0; direction < m_directions; ++direction) {
            const auto outputs = sweep(direction);
            for (std::size_t i = 0; i < parts.size(); ++i)
                parts[i].push_back(unsqueeze(outputs[i], {-3}));
        }
        Results results;
        for (const auto& directions : parts) {
            const auto joined = cast(concat(directions, -3), m_call.input(0).dtype());
            results.push_back(m_batchFirst ? moveAxis(joined, -2, 0) : joined);
        }
        return results;
    }

private:
    Tensor timeFirst(const Tensor& x) const { return m_batchFirst ? transpose(x, 0, 1) : x; }

    /// One direction's share of an input; zeros of this shape if the input is left out.
    Tensor share(std::size_t input, std::int64_t direction, const Shape& shape = {}) const
    {
        if (!m_call.hasInput(input))
            return full(shape, 0, m_x.dtype(), m_call.backend());
        const auto& all = m_call.input(input);
        return widened(squeeze(narrow(input == 5 || input == 6 ? timeFirst(all) : all, 0, direction, 1), {0}));
    }

    /// Every step's hidden state, then the last states.
    std::vector<Tensor> sweep(std::int64_t direction) const
    {
        const auto rows = m_kind.gates * m_width;
        const auto count = m_kind.activations.size();
        Cell cell{m_call, m_width, transpose(share(2, direction)), {},
            m_call.hasInput(7) ? share(7, direction) : Tensor(),
            std::span(m_activations).subspan(direction * count, count)};
        const auto biases = share(3, direction, {2 * rows});
        auto recurrentBias = narrow(biases, 0, rows, rows);
        if (m_kind.step == gruStep) {
            cell.bias = cell.part(recurrentBias, 2);
            recurrentBias = pad(cell.part(recurrentBias, 0, 2), {0}, {m_width});
        }
        if (m_product)
            cell.recall = [&](const Tensor& hidden) { return m_product(hidden, 2, direction); };
        const auto driven = m_product ? m_product(m_x, 1, direction) : matmul(m_x, transpose(share(1, direction)));
        const auto steps = unstacked(driven + (narrow(biases, 0, 0, rows) + recurrentBias));

        CellState state;
        while (state.size() < m_kind.states)
            state.push_back(share(5 + state.size(), direction, {m_x.size(1), m_width}));
        std::vector<Tensor> history(steps.size());
        for (std::size_t turn = 0; turn < steps.size(); ++turn) {
            const auto time = direction == 1 || m_direction == "reverse" ? steps.size() - 1 - turn : turn;
            auto next = m_kind.step(cell, steps[time], state);
            history[time] = next[0];
            if (m_lengths) {
                const auto running = greater(m_lengths, static_cast<double>(time));
                history[time] = where(running, next[0], 0);
                for (std::size_t i = 0; i < next.size(); ++i)
                    next[i] = where(running, next[i], state[i]);
            }
            state = std::move(next);
        }
        std::vector outputs{stacked(history, state[0])};
        for (const auto& last : state)
            outputs.push_back(m_lengths ? where(greater(m_lengths, 0), last, 0) : last);
        return outputs;
    }

    const Call& m_call;
    const CellKind& m_kind;
    GateProduct m_product;
    std::string m_direction;
    std::int64_t m_directions;
    bool m_batchFirst;
    std::vector<GateActivation> m_activations;
    Tensor m_x;
    Tensor m_lengths;
    std::int64_t m_width = 0;
};

CellKind lstmKind()
{
    return {4, 2, {"Sigmoid", "Tanh", "Tanh"}, lstmStep};
}

} // namespace

Results lstmWith(const Call& call, const GateProduct& product)
{
    const auto kind = lstmKind();
    return Recurrence(call, kind, product).results();
}

void addRecurrences(Table& table)
{
    const auto add = [&](const char* name, const CellKind& kind) {
        table.add(name, [kind](const Call& call) { return Recurrence(call, kind).results(); },
            {.kind = OpKind::Recurrence, .states = {5, 6}});
    };
    add("GRU", {3, 1, {"Sigmoid", "Tanh"}, gruStep});
    add("LSTM", lstmKind());
    add("RNN", {1, 1, {"Tanh"}, plainStep});
}

} // namespace tensorscope::onnx
