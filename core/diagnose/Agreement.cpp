#include "core/diagnose/Agreement.h"

#include "core/diagnose/Discrepancy.h"
#include "core/inspect/Figures.h"

#include <algorithm>

namespace tensorscope {
namespace {

class Witness {
public:
    Witness(const Answers& answers, Run& run) : m_answers(answers), m_run(run), m_graph(run.program().graph())
    {
        const auto isCoarse = [](const auto& entry) {
            return isFloating(entry.second.dtype) && sizeOf(entry.second.dtype) < sizeof(float);
        };
        const bool hasHalves =
            std::ranges::any_of(answers.values, isCoarse) || run.program().backend().precision() == Precision::Half;
        m_allowed = hasHalves ? 5e-2 : answers.roundsProducts ? 1e-2 : 1e-3;
    }

    bool hasTheInputs() const
    {
        return std::ranges::all_of(m_graph.inputs, [&](ValueId id) {
            const auto recorded = m_answers.inputs.find(m_graph.value(id).name);
            return recorded != m_answers.inputs.end() && m_run.isFed(id)
                && m_run.tensor(id).toData() == recorded->second.load();
        });
    }

    std::optional<Problem> partingForward()
    {
        for (const auto& layer : m_graph.layers) {
            for (const auto id : layer.writes()) {
                const auto recorded = m_answers.values.find(m_graph.value(id).name);
                const auto tensor =
                    recorded != m_answers.values.end() && m_run.canGive(id) ? m_run.tensor(id) : Tensor();
                if (auto problem =
                        tensor ? parting(id, tensor.toData(), recorded->second.load(), 0, "The values") : std::nullopt)
                    return problem;
            }
        }
        return {};
    }

    /// A gradient that is zero but for rounding is measured against the others.
    std::optional<Problem> partingBackward(BackwardRun& pass)
    {
        const auto faint = pass.record().largest() * 1e-3;
        for (const auto id : pass.plan().layers) {
            for (const auto input : m_graph.layer(id).reads()) {
                const auto recorded = m_answers.gradients.find(m_graph.value(input).name);
                if (recorded == m_answers.gradients.end() || m_graph.value(input).consumers.front() != id)
                    continue;
                if (auto problem = parting(
                        input, pass.gradient(input).toData(), recorded->second.load(), faint, "The gradients")) {
                    problem->step = id;
                    return problem;
                }
            }
        }
        return {};
    }

    void allowMore() { m_allowed *= 10; }
    std::int64_t takeCount() { return std::exchange(m_count, 0); }
    double worst() const { return m_worst; }

private:
    std::optional<Problem> parting(ValueId id, const Data& own, const Data& recorded, double faint, const char* subject)
    {
        Problem problem{Problem::Kind::Disagreement, Problem::Severity::Warning, id, -1,
            fmt::format("{} part from {}'s here", subject, m_answers.framework)};
        if (own.shape() != recorded.shape()) {
            problem.detail = fmt::format("{} is {} here, and was {} there.", m_graph.value(id).name,
                shapeText(own.shape()), shapeText(recorded.shape()));
            return problem;
        }
        const auto found = discrepancyOf(own, recorded);
        const auto error = found.maxAbsolute == 0 ? 0 : found.maxAbsolute / std::max(found.largest, faint);
        if (error <= m_allowed) {
            m_worst = std::max(m_worst, error);
            ++m_count;
            return {};
        }
        problem.cell = found.worstCell;
        problem.detail = fmt::format("A cell of {} is {} here, and was {} there. The {} before it agree.",
            m_graph.value(id).name, numberText(own.at(found.worstCell), 6), numberText(recorded.at(found.worstCell), 6),
            plural(m_count, "tensor"));
        return problem;
    }

    const Answers& m_answers;
    Run& m_run;
    const Graph& m_graph;
    double m_allowed = 0; ///< as a share of a tensor's largest value
    double m_worst = 0;
    std::int64_t m_count = 0;
};

} // namespace

void addAgreement(std::vector<Problem>& problems, const Answers& answers, Run& run, BackwardRun* pass)
{
    Witness witness(answers, run);
    const auto& graph = run.program().graph();
    if (!run.finished() || !run.recordSoFar().failures.empty() || graph.outputs.empty() || !witness.hasTheInputs())
        return;
    auto problem = witness.partingForward();
    auto compared = plural(witness.takeCount(), "tensor");
    if (!problem && pass != nullptr && pass->finished() && !answers.gradients.empty()) {
        // A value that rounding moves across a kink takes a whole term out of a gradient.
        witness.allowMore();
        problem = witness.partingBackward(*pass);
        compared += " and " + plural(witness.takeCount(), "gradient");
    }
    problems.push_back(problem.value_or(Problem{Problem::Kind::Agreement, Problem::Severity::Note, graph.outputs.back(),
        -1, "It agrees with " + answers.framework,
        fmt::format("Of the {} compared, none is further off than {} of its largest value.", compared,
            numberText(witness.worst(), 2))}));
    std::ranges::stable_sort(problems, {}, &Problem::severity);
}

} // namespace tensorscope
