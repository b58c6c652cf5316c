#include "app/window/backward/CellCheck.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

CellCheck::CellCheck(const Collaborators& collaborators, Inspector& inspector)
    : Collaborators(collaborators), m_inspector(inspector)
{
    connect(&inspector, &Inspector::changed, this, &CellCheck::changed);
    connect(inspector.gradient(), &TensorProbe::changed, this, [this] {
        const auto& probe = *m_inspector.gradient();
        if (!probe.isReady() || m_checked != decltype(m_checked)(probe.view()->tensor().buffer().get(), probe.cell())) {
            m_jobs.drop(this);
            m_checked = {};
            m_verdict = m_figures = QString();
        }
        Q_EMIT changed();
    });
}

bool CellCheck::isPossible() const
{
    const auto* backprop = m_debugger.backprop();
    const auto value = m_inspector.value();
    return backprop != nullptr && value != noValue && backprop->sums[value] && backprop->isComplete(value);
}

void CellCheck::run()
{
    if (m_inspector.tab() >= Inspector::Details && isPossible()) {
        m_inspector.setTab(Inspector::Outputs);
        connect(
            m_inspector.gradient(), &TensorProbe::loaded, this,
            [this] {
                if (m_inspector.tab() == Inspector::Outputs)
                    run();
            },
            static_cast<Qt::ConnectionType>(Qt::SingleShotConnection | Qt::QueuedConnection));
        return;
    }
    if (!isPossible() || !m_inspector.gradient()->isReady())
        return;
    auto& probe = *m_inspector.gradient();
    if (probe.cell() < 0) {
        const auto largest = [](const TensorView& gradient) {
            const auto floats = gradient.tensor().toData().converted(DType::Float32);
            const auto values = floats.values<float>();
            return std::ranges::max_element(values, {}, [](float value) { return std::abs(value); }) - values.begin();
        };
        return probe.search(largest, [this, &probe](std::int64_t cell) {
            probe.reveal(cell);
            if (probe.cell() >= 0)
                run();
        });
    }
    m_checked = {probe.view()->tensor().buffer().get(), probe.cell()};
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Checking the gradient"},
        [session = m_debugger.session(), value = m_inspector.value(), cell = probe.cell()](
            Ticket&) { return session->checkGradient(value, cell); },
        [this](const Slope& slope) { show(slope); });
}

void CellCheck::show(const Slope& slope)
{
    constexpr std::array verdicts{"The finite difference agrees.",
        "The objective has a kink here, and so no one slope.", "The gradient is too faint to tell from rounding.",
        "The gradient or the slope is not finite.", "The finite difference disagrees."};
    m_verdict = verdicts[static_cast<std::size_t>(slope.verdict)];
    m_agrees = slope.verdict == Slope::Verdict::Agrees;
    m_figures = toQt(fmt::format("gradient {} · ", numberText(slope.computed, 6))
        + (slope.verdict == Slope::Verdict::Kink
                ? fmt::format("left {}, right {}", numberText(slope.left, 4), numberText(slope.right, 4))
                : "slope " + numberText(slope.central(), 6)));
    Q_EMIT changed();
}

} // namespace tensorscope
