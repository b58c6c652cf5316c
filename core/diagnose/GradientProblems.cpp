#include "core/diagnose/GradientProblems.h"

#include "core/diagnose/Causes.h"
#include "core/inspect/Figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace tensorscope {

namespace {

bool isNonFinite(const std::optional<Statistics>& statistics)
{
    return statistics && !statistics->allFinite();
}

bool hasNonZero(const std::optional<Statistics>& statistics)
{
    return statistics && statistics->zeros < statistics->count;
}

class GradientExaminer {
public:
    GradientExaminer(
        const Graph& graph, const RunRecord& run, const TensorSource& tensorOf, const BackwardEvidence& pass)
        : m_graph(graph), m_run(run), m_tensorOf(tensorOf), m_pass(pass), m_steps(pass.record.steps),
          m_gradients(pass.record.gradients)
    {
    }

    std::vector<Problem> nonFinite() const
    {
        constexpr std::size_t mostOrigins = 8;
        std::vector<Problem> found;
        // By value: whether a step has spoilt its gradient. If none has and it is not finite, the objective did.
        std::vector<bool> isSpoilt(m_graph.values.size());
        // A NaN of the forward pass spoils the step of each layer that it reached, which is one problem.
        bool hasInherited = false;
        for (std::size_t i = 0; i < m_steps.size() && found.size() < mostOrigins; ++i) {
            const auto& step = m_steps[i];
            const auto given = outputWhere(step, isNonFinite);
            const auto made = std::ranges::find_if(step.contributions, [&](const LayerContribution& each) {
                return isNonFinite(each.ofGradient) || (isNonFinite(each.ofSum) && !isSpoilt[each.value]);
            });
            if (given != noValue && !isSpoilt[given])
                found.push_back(fromObjective(i, given));
            else if (given == noValue && made != step.contributions.end()
                && (!readsNan(step) || !std::exchange(hasInherited, true)))
                found.push_back(fromStep(i, *made));
            for (const auto& each : step.contributions)
                isSpoilt[each.value] = isSpoilt[each.value] || isNonFinite(each.ofSum);
        }
        return found;
    }

    /// Only if no input or weight learns anything, as single gradients of zero are common.
    std::optional<Problem> zero() const
    {
        if (m_steps.empty() || m_steps.size() < m_pass.plan.layers.size())
            return std::nullopt;
        for (ValueId id = 0; id < std::ssize(m_gradients); ++id) {
            if (isSource(id) && hasNonZero(m_gradients[id]))
                return std::nullopt;
        }
        const LayerStep* last = nullptr;
        for (const auto& step : m_steps)
            last = outputWhere(step, hasNonZero) != noValue ? &step : last;
        if (last == nullptr)
            return std::nullopt;
        const auto& layer = m_graph.layer(last->layer);
        return Problem{.kind = Problem::Kind::ZeroGradient,
            .severity = Problem::Severity::Warning,
            .value = outputWhere(*last, hasNonZero),
            .title = "The gradient ends here",
            .detail = fmt::format(
                "{} ({}) is the last layer that a gradient reaches. That of every input and weight is zero.",
                layer.name, layer.op),
            .step = last->layer};
    }

private:
    bool isSource(ValueId id) const { return m_graph.value(id).constant || m_graph.value(id).producer == noLayer; }

    /// The first whose gradient passes a test, or noValue.
    ValueId outputWhere(const LayerStep& step, bool (*test)(const std::optional<Statistics>&)) const
    {
        auto outputs = m_graph.layer(step.layer).writes();
        const auto found = std::ranges::find_if(outputs, [&](ValueId id) { return test(m_gradients[id]); });
        return found == outputs.end() ? noValue : *found;
    }

    bool readsNan(const LayerStep& step) const
    {
        return std::ranges::any_of(m_graph.layer(step.layer).reads(),
            [&](ValueId id) { return m_run.values[id].statistics.value_or(Statistics()).nans > 0; });
    }

    Problem fromObjective(std::size_t position, ValueId value) const
    {
        return spread(position, value, m_gradients[value]->nans > 0,
            fmt::format("The objective's own gradient for {} is not finite. ", m_graph.value(value).name));
    }

    Problem fromStep(std::size_t position, const LayerContribution& made) const
    {
        const auto& layer = m_graph.layer(m_steps[position].layer);
        const auto cause = causeOfGradient(
            m_graph, layer, made.value, m_pass.gradientAfter(made.value, m_steps[position].layer), m_tensorOf);
        auto problem = spread(position, made.value, made.ofSum->nans > 0,
            fmt::format("{} ({}) gets a finite gradient, and gives {} one that is not. {}{}", layer.name, layer.op,
                m_graph.value(made.value).name, cause.text,
                readsNan(m_steps[position]) ? "The forward pass gave it a NaN. " : ""));
        problem.cell = cause.cell;
        return problem;
    }

    /// Follows what a step hands on through the later ones.
    Problem spread(std::size_t position, ValueId value, bool isNan, const std::string& cause) const
    {
        Problem problem{.kind = Problem::Kind::NonFiniteGradient,
            .value = value,
            .title = isNan ? "A NaN gradient begins here" : "An infinite gradient begins here",
            .step = m_steps[position].layer};
        std::vector<bool> isReached(m_graph.values.size());
        std::int64_t sources = 0;
        for (const auto& step : m_steps | std::views::drop(position)) {
            const bool isGiven = std::ranges::any_of(
                m_graph.layer(step.layer).writes(), [&](ValueId output) { return isReached[output]; });
            const bool inherits = step.layer != problem.step && readsNan(step) && readsNan(m_steps[position])
                && std::ranges::any_of(step.contributions, isNonFinite, &LayerContribution::ofGradient);
            const bool follows = isGiven || inherits;
            if (!follows && step.layer != problem.step)
                continue;
            if (follows)
                problem.path.push_back(step.layer);
            for (const auto& each : step.contributions) {
                if (!isNonFinite(follows ? each.ofGradient : each.ofSum) || isReached[each.value])
                    continue;
                isReached[each.value] = true;
                sources += isSource(each.value) ? 1 : 0;
            }
        }
        const bool isOver = m_steps.size() == m_pass.plan.layers.size();
        problem.severity = sources == 0 && isOver ? Problem::Severity::Warning : Problem::Severity::Error;
        const auto later = std::ssize(problem.path);
        problem.detail = fmt::format("{}{} {}reaches {} of the inputs and weights.", cause, isOver ? "It" : "So far it",
            later == 0 ? "" : fmt::format("spreads through {}, and ", plural(later, "more layer")),
            sources == 0 ? "none" : std::to_string(sources));
        return problem;
    }

    const Graph& m_graph;
    const RunRecord& m_run;
    const TensorSource& m_tensorOf;
    const BackwardEvidence& m_pass;
    const SharedVector<LayerStep>& m_steps;
    const SharedVector<std::optional<Statistics>>& m_gradients;
};

} // namespace

void addGradientProblems(std::vector<Problem>& problems, const Graph& graph, const RunRecord& run,
    const TensorSource& tensorOf, const BackwardEvidence& pass)
{
    const GradientExaminer examiner(graph, run, tensorOf, pass);
    std::ranges::move(examiner.nonFinite(), std::back_inserter(problems));
    if (auto zero = examiner.zero())
        problems.push_back(std::move(*zero));
    std::ranges::stable_sort(problems, {}, &Problem::severity);
}

} // namespace tensorscope
