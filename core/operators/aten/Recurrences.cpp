#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/tensor/Splitting.h"

#include <algorithm>

namespace tensorscope::aten {
namespace {

enum class Cell : std::uint8_t { Lstm, Gru, Tanh, Relu };

/// Those of one layer in one direction. The last three may be empty.
struct CellWeights {
    Tensor input;
    Tensor hidden;
    Tensor inputBias;
    Tensor hiddenBias;
    Tensor projection;
};

/// The hidden state, and for an LSTM the cell's after it.
using State = std::vector<Tensor>;

Tensor weighted(const Tensor& x, const Tensor& weight, const Tensor& bias)
{
    const auto product = matmul(x, transpose(weight));
    return bias ? product + bias : product;
}

std::vector<Tensor> gatesOf(const Tensor& x, std::int64_t count)
{
    return splitInto(x, -1, Shape(count, x.size(-1) / count));
}

/// `fromInput` is the input's share of the gates, which is worked out for all steps at once.
State stepped(Cell cell, const CellWeights& weights, const Tensor& fromInput, const State& state)
{
    const auto fromHidden = weighted(state[0], weights.hidden, weights.hiddenBias);
    if (cell == Cell::Gru) {
        const auto x = gatesOf(fromInput, 3);
        const auto h = gatesOf(fromHidden, 3);
        const auto candidate = tanh(multiplyAdd(sigmoid(x[0] + h[0]), h[2], x[2]));
        return {multiplyAdd(state[0] - candidate, sigmoid(x[1] + h[1]), candidate)};
    }
    const auto total = fromInput + fromHidden;
    if (cell != Cell::Lstm)
        return {cell == Cell::Tanh ? tanh(total) : relu(total)};
    const auto gates = gatesOf(total, 4);
    const auto memory = multiplyAdd(sigmoid(gates[1]), state[1], sigmoid(gates[0]) * tanh(gates[2]));
    const auto hidden = sigmoid(gates[3]) * tanh(memory);
    return {weights.projection ? weighted(hidden, weights.projection, {}) : hidden, memory};
}

/// A stack of layers over packed rows: each step has one for every sequence that is still going, the longest first.
class Stack {
public:
    Stack(const Arguments& a, Cell cell, Integers rowsInStep)
        : m_a(a), m_cell(cell), m_rows(std::move(rowsInStep)), m_parameters(a.wholeList("params")),
          m_directions(a.flag("bidirectional") ? 2 : 1), m_lasts(cell == Cell::Lstm ? 2 : 1)
    {
        const auto cells = a.integer("num_layers") * m_directions;
        const auto least = a.flag("has_biases") ? 4 : 2;
        m_perCell = cells > 0 ? std::ssize(m_parameters) / cells : 0;
        if (m_perCell < least || m_perCell > least + 1 || m_rows.empty()
            || !std::ranges::is_sorted(m_rows, std::greater()))
            fail("its {} weights and {} steps do not make {} cells", m_parameters.size(), m_rows.size(), cells);
        onnx::expectFewTurns(a.backend(), std::ssize(m_rows) * cells);
    }

    /// The last layer's rows, and then the last states.
    Results run(Tensor x)
    {
        const auto layers = m_a.integer("num_layers");
        std::vector<Tensor> factors;
        for (std::int64_t layer = 0; layer < layers; ++layer) {
            std::vector<Tensor> sides;
            for (std::int64_t side = 0; side < m_directions; ++side)
                sides.push_back(through(x, layer * m_directions + side, side == 1));
            x = concat(sides, -1);
            if (const auto p = m_a.number("dropout", 0); p != 0 && m_a.flag("train") && layer + 1 < layers) {
                if (factors.empty())
                    factors = onnx::unstacked(dropoutFactors(m_a, {layers - 1, x.size(0), x.size(1)}, p, x.dtype()));
                x = x * factors[layer];
            }
        }
        Results results = x;
        for (const auto& lasts : m_lasts)
            results.push_back(onnx::stacked(lasts, {}));
        return results;
    }

private:
    CellWeights weightsOf(std::int64_t index) const
    {
        const auto own = std::span(m_parameters).subspan(index * m_perCell, m_perCell);
        const bool hasBiases = m_a.flag("has_biases");
        return {own[0], own[1], hasBiases ? own[2] : Tensor(), hasBiases ? own[3] : Tensor(),
            own.size() % 2 == 1 ? own.back() : Tensor()};
    }

    /// One that is left out is zeros.
    State firstState(std::int64_t index, const CellWeights& weights, DType dtype) const
    {
        auto state = m_a.tensors("hx");
        state.resize(m_lasts.size());
        for (std::size_t i = 0; i < state.size(); ++i) {
            const Shape shape{m_rows.front(), i == 0 ? weights.hidden.size(1) : weights.hidden.size(0) / 4};
            state[i] = state[i] ? reshape(narrow(state[i], 0, index, 1), shape) : full(shape, 0, dtype, m_a.backend());
        }
        return state;
    }

    Tensor through(const Tensor& x, std::int64_t index, bool isReversed)
    {
        const auto weights = weightsOf(index);
        auto state = firstState(index, weights, x.dtype());
        auto steps = splitInto(weighted(x, weights.input, weights.inputBias), 0, m_rows);
        for (std::size_t turn = 0; turn < steps.size(); ++turn) {
            auto& step = steps[isReversed ? steps.size() - 1 - turn : turn];
            const auto going = step.size(0);
            auto active = state;
            for (auto& part : active)
                part = narrow(part, 0, 0, going);
            active = stepped(m_cell, weights, step, active);
            step = active[0];
            for (std::size_t i = 0; i < state.size(); ++i) {
                const auto resting = m_rows.front() - going;
                state[i] = resting == 0 ? active[i] : concat({active[i], narrow(state[i], 0, going, resting)}, 0);
            }
        }
        for (std::size_t i = 0; i < state.size(); ++i)
            m_lasts[i].push_back(state[i]);
        return concat(steps, 0);
    }

    const Arguments& m_a;
    Cell m_cell;
    Integers m_rows;
    std::vector<Tensor> m_parameters;
    std::int64_t m_directions;
    std::int64_t m_perCell = 0;
    std::vector<std::vector<Tensor>> m_lasts;
};

Tensor timeFirst(const Arguments& a, const Tensor& x)
{
    return a.flag("batch_first") ? transpose(x, 0, 1) : x;
}

Results overSequences(const Arguments& a, Cell cell)
{
    if (a.has("batch_sizes"))
        return Stack(a, cell, a.integers("batch_sizes")).run(a.tensor("data"));
    const auto x = timeFirst(a, a.self());
    onnx::expectFewTurns(a.backend(), x.size(0));
    auto results = Stack(a, cell, Integers(x.size(0), x.size(1))).run(onnx::flattened(x, 2));
    results[0] = timeFirst(a, reshape(results[0], {x.size(0), x.size(1), results[0].size(1)}));
    return results;
}

Results oneStep(const Arguments& a, Cell cell)
{
    const CellWeights weights{a.tensor("w_ih"), a.tensor("w_hh"), a.optionalTensor("b_ih"), a.optionalTensor("b_hh")};
    const auto state = a.wholeList("hx");
    if (cell == Cell::Lstm && state.size() != 2)
        fail("an LSTM has two states");
    return stepped(cell, weights, weighted(a.self(), weights.input, weights.inputBias), state);
}

Results packed(const Arguments& a)
{
    const auto x = timeFirst(a, a.self());
    const auto lengths = a.integers("lengths");
    if (std::ssize(lengths) != x.size(1) || lengths.empty() || lengths.front() > x.size(0) || lengths.back() < 1
        || !std::ranges::is_sorted(lengths, std::greater()))
        fail("the lengths must descend, and fit {}", shapeText(x.shape()));
    Integers rows;
    std::vector<Tensor> steps;
    for (const auto& step : onnx::unstacked(narrow(x, 0, 0, lengths.front()))) {
        rows.push_back(std::ranges::count_if(lengths, [&](auto length) { return length > std::ssize(steps); }));
        steps.push_back(narrow(step, 0, 0, rows.back()));
    }
    return {concat(steps, 0), Tensor::from(Data::of(rows), a.backend().host())};
}

Results unpacked(const Arguments& a)
{
    const auto rows = a.integers("batch_sizes");
    if (rows.empty() || !std::ranges::is_sorted(rows, std::greater()))
        fail("the batch sizes must descend");
    auto steps = splitInto(a.tensor("data"), 0, rows);
    Integers lengths(rows.front());
    const auto lengthened = [&](const Tensor& x, std::int64_t length) {
        Shape after(x.rank());
        after[0] = std::max<std::int64_t>(length - x.size(0), 0);
        return pad(x, Shape(x.rank()), after, a.number("padding_value"));
    };
    for (auto& step : steps) {
        std::for_each_n(lengths.begin(), step.size(0), [](auto& length) { ++length; });
        step = lengthened(step, rows.front());
    }
    return {timeFirst(a, lengthened(onnx::stacked(steps, {}), a.integer("total_length"))),
        Tensor::from(Data::of(lengths), a.backend().host())};
}

void refineStack(const Layer& layer, Traits& traits)
{
    traits.states = slotsOf(layer, {"hx"});
    traits.draws = numberIn(layer, "dropout") != 0;
    traits.enterMode = traits.draws ? setTrainFlag : nullptr;
}

} // namespace

void addRecurrences(Table& table)
{
    for (const auto& [name, cell] :
        {std::pair("lstm", Cell::Lstm), {"gru", Cell::Gru}, {"rnn_tanh", Cell::Tanh}, {"rnn_relu", Cell::Relu}}) {
        table.add(fmt::format("{}(self data batch_sizes hx params has_biases num_layers dropout train bidirectional "
                              "batch_first kept)",
                      name),
            roundedOnce([cell = cell](const Arguments& a) { return overSequences(a, cell); }),
            {.kind = OpKind::Recurrence, .refine = refineStack});
        table.add(fmt::format("{}_cell(self hx w_ih w_hh b_ih b_hh)", name),
            roundedOnce([cell = cell](const Arguments& a) { return oneStep(a, cell); }), {.takesWeights = true});
    }
    table.add("_pack_padded_sequence(self lengths batch_first)", packed);
    table.add("_pad_packed_sequence(data batch_sizes batch_first padding_value total_length)", unpacked);
}

} // namespace tensorscope::aten
