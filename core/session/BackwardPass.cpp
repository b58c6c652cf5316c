#include "core/session/BackwardPass.h"

#include "core/tensor/Operations.h"

namespace tensorscope {

BackwardPass::BackwardPass(
    std::shared_ptr<Run> run, Objective objective, const Setup& setup, const PassOptions& options)
    : m_run(std::move(run)), m_objective(std::make_shared<const Objective>(std::move(objective))),
      m_pass(*m_run, *m_objective,
          {inputsAndWeights(*m_run, options.differentiatesScalars), options.keepsGradients, true, true}),
      m_objectiveValue(m_objective->valueIn(*m_run)), m_drawn(m_pass.sums().size()),
      m_thumbnails(setup.analysis, options.paintThumbnail)
{
    m_pass.setHook({.beforeDropping = [this](ValueId id, const Tensor& sum) { m_thumbnails.draw({{id, sum}}); }});
}

void BackwardPass::advance(const Outline& outline, const PauseTest& pauses, const Progress& progress)
{
    const CancellationScope scope(*m_run, progress);
    while (!m_pass.finished()) {
        const auto taken = outline.entryOf(m_pass.next());
        m_pass.step();
        progress.report(static_cast<double>(m_pass.position()) / static_cast<double>(m_pass.plan().layers.size()));
        if (!m_pass.finished() && (progress.cancelled() || pauses(taken, outline.entryOf(m_pass.next()))))
            return;
    }
}

Slope BackwardPass::check(ValueId value, std::int64_t position, const Setup& setup, const Analyser& analyser)
{
    if (setup.backend->precision() != Precision::Full)
        fail("the check cannot tell float16's roundings from faults; compute in f32");
    if (!m_check)
        m_check = std::make_unique<GradientCheck>(*setup.analysis->model, analyser.registry, analyser.host,
            upload(*setup.inputs, *analyser.host), *m_objective);
    const auto gradient = m_pass.gradient(value);
    const Shape ones(gradient.rank(), 1);
    const auto computed = slice(gradient, indexOf(position, gradient.shape()), ones, ones).toData().at(0);
    const auto whole = m_pass.record().gradients[value].value_or(Statistics());
    return m_check->at(value, position, computed, std::max(-whole.minimum, whole.maximum), m_pass.record().largest());
}

std::shared_ptr<const BackwardSnapshot> BackwardPass::snapshot()
{
    if (!m_plan)
        m_plan = std::make_shared<const BackwardPlan>(m_pass.plan());
    auto now = std::make_shared<BackwardSnapshot>(m_pass, m_plan, m_objective, m_objectiveValue);
    const auto before = std::exchange(m_drawn, now->sums);
    std::vector<std::pair<ValueId, Tensor>> undrawn;
    for (const auto id : m_drawn.changedSince(before)) {
        const auto& sum = m_drawn[id];
        // A gradient that the memory budget has dropped was drawn as it went.
        if (sum ? sum.buffer() == before[id].buffer() : now->record.gradients[id].has_value())
            continue;
        m_thumbnails.set(id, {});
        if (sum && !m_pass.graph().value(id).constant)
            undrawn.emplace_back(id, sum);
    }
    m_thumbnails.draw(undrawn);
    now->thumbnails = m_thumbnails.images();
    return now;
}

} // namespace tensorscope
