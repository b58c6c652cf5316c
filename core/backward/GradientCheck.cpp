#include "core/backward/GradientCheck.h"

#include "core/backward/Plan.h"
#include "core/operators/Traits.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorscope {
namespace {

Data inFloat64(const Data& data)
{
    return isFloating(data.dtype()) ? data.converted(DType::Float64) : data;
}

void widen(Constant& constant)
{
    if (isFloating(constant.dtype))
        constant = {DType::Float64, constant.shape, [load = constant.load] { return inFloat64(load()); }};
}

void widen(Graph& graph)
{
    constexpr std::int64_t onnxDouble = 11;
    constexpr std::array<std::int64_t, 3> onnxNarrower{1, 10, 16};
    for (auto& value : graph.values) {
        if (value.constant)
            widen(*value.constant);
    }
    for (auto& layer : graph.layers) {
        if (traitsOf(layer).kind == OpKind::Normalisation && layer.parameters.empty())
            layer.attributes["stash_type"] = onnxDouble;
        for (auto& [name, attribute] : layer.attributes) {
            auto* type = name == "to" ? std::get_if<std::int64_t>(&attribute) : nullptr;
            if (type != nullptr && std::ranges::count(onnxNarrower, *type) > 0) {
                *type = onnxDouble;
            } else if (auto* named = name == "DstT" || name == "dtype" || name == "autocast"
                    ? std::get_if<std::string>(&attribute)
                    : nullptr) {
                *named = named->find("float") != std::string::npos ? "float64" : *named;
            } else if (auto* constant = std::get_if<Constant>(&attribute)) {
                widen(*constant);
            } else if (const auto body = layer.body(name)) {
                const auto copy = std::make_shared<Graph>(*body);
                widen(*copy);
                attribute = std::shared_ptr<const Graph>(copy);
            }
        }
    }
}

std::shared_ptr<const Model> widenedCopy(const Model& model)
{
    auto copy = std::make_shared<Model>(model);
    widen(copy->graph);
    return copy;
}

/// Whether a layer takes a cell of one of its inputs for a constant, by its own definition.
bool holdsStill(const Layer& layer, ValueId value, std::int64_t row)
{
    const auto traits = traitsOf(layer);
    const auto isIt = [&](std::size_t slot) { return slot < layer.inputs.size() && layer.inputs[slot] == value; };
    return (traits.holdsStatistics && std::ranges::any_of(traits.statistics, isIt))
        || (traits.paddingRow == row && isIt(traits.table));
}

Slope::Verdict judge(const Slope& slope, double largest)
{
    if (!std::isfinite(slope.computed) || !std::isfinite(slope.central()))
        return Slope::Verdict::NotFinite;
    const auto close = [&](double a, double b) {
        constexpr double noise = 1e-8;
        return std::abs(a - b) <= 1e-3 * std::max(std::abs(a), std::abs(b)) + 1e-5 * largest + noise;
    };
    if (close(slope.computed, slope.central()))
        return Slope::Verdict::Agrees;
    return close(slope.left, slope.right) ? Slope::Verdict::Differs : Slope::Verdict::Kink;
}

} // namespace

std::string_view nameOf(Slope::Verdict verdict)
{
    return std::array{"agrees", "kink", "faint", "not finite", "differs"}[static_cast<std::size_t>(verdict)];
}

GradientCheck::GradientCheck(const Model& model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> cpu,
    const Feeds& feeds, Objective objective)
    : m_program(std::make_shared<Program>(widenedCopy(model), std::move(registry), std::move(cpu))),
      m_objective(std::move(objective))
{
    for (const auto& [id, tensor] : feeds)
        m_feeds[id] = Tensor::from(inFloat64(tensor.toData()), m_program->backend()).holding(tensor.container());
    m_unmoved = std::make_unique<Run>(m_program, m_feeds, RunOptions{.keepAll = true});
    m_unmoved->advance();
}

double GradientCheck::objectiveWith(ValueId value, Data values, std::int64_t position, double cell)
{
    const auto& graph = m_program->graph();
    values = Data::fromBytes(values.dtype(), values.shape(), values.bytes());
    values.writableValues<double>()[position] = cell;

    // Whatever does not depend on the cell is given as it was, so that only what follows it runs again. So is what
    // is detached, which the gradient takes for a constant.
    std::vector<bool> moves(graph.values.size());
    moves[value] = true;
    auto feeds = m_feeds;
    feeds[value] = Tensor::from(values, m_program->backend()).holding(m_unmoved->tensor(value).container());
    const auto row = values.shape().empty() ? 0 : indexOf(position, values.shape()).front();
    for (const auto& layer : graph.layers) {
        const bool follows = !traitsOf(layer).detaches && std::ranges::any_of(layer.reads(), [&](ValueId input) {
            return moves[input] && !(input == value && holdsStill(layer, value, row));
        });
        for (const auto output : layer.writes()) {
            if (feeds.contains(output))
                continue;
            moves[output] = follows;
            if (follows && layer.isConstant)
                feeds[output] = feeds[value];
            else if (const auto kept = follows || layer.isConstant ? Tensor() : m_unmoved->tensor(output))
                feeds[output] = kept;
        }
    }
    Run run(m_program, feeds, {.keepAll = true});
    run.advance();
    return m_objective.valueIn(run);
}

Slope GradientCheck::at(ValueId value, std::int64_t position, double computed, double largest, double overall)
{
    const auto tensor = m_unmoved->tensor(value);
    if (!tensor || position < 0 || position >= tensor.size())
        fail("{} has no such cell to check", m_program->graph().value(value).name);
    expectFloating(tensor.dtype());
    const auto values = inFloat64(tensor.toData());
    const auto cell = values.at(position);
    const auto middle = m_objective.valueIn(*m_unmoved);
    const auto over = [&](double step) {
        Slope slope{computed, (middle - objectiveWith(value, values, position, cell - step)) / step,
            (objectiveWith(value, values, position, cell + step) - middle) / step, step};
        slope.verdict = judge(slope, std::isfinite(largest) ? largest : 0);
        return slope;
    };
    auto slope = over(1e-6 * std::max(1.0, std::abs(cell)));
    // That step is too long for a tiny value, such as an epsilon under a logarithm.
    if (slope.verdict != Slope::Verdict::Agrees && cell != 0 && std::abs(cell) < 0.01) {
        if (const auto finer = over(1e-4 * std::abs(cell)); finer.verdict == Slope::Verdict::Agrees)
            return finer;
    }
    if (slope.verdict == Slope::Verdict::Differs && std::abs(computed - slope.central()) < 1e-6 * overall)
        slope.verdict = Slope::Verdict::Faint;
    // A jump can look alike from both sides, but its slope doubles as the step halves.
    if (slope.verdict == Slope::Verdict::Differs
        && std::abs(over(slope.step / 2).central()) > 1.5 * std::abs(slope.central()))
        slope.verdict = Slope::Verdict::Kink;
    return slope;
}

} // namespace tensorscope
