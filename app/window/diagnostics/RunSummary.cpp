#include "app/window/diagnostics/RunSummary.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

RunSummary::RunSummary(const Debugger& debugger)
{
    connect(&debugger, &Debugger::changed, this, [this, &debugger] {
        m_position = m_kept = m_health = m_failure = QString();
        m_nonFiniteEntry = m_failedEntry = noEntry;
        if (debugger.snapshot())
            describe(*debugger.snapshot());
        Q_EMIT changed();
    });
}

void RunSummary::describe(const Snapshot& snapshot)
{
    const auto& analysis = *snapshot.setup.analysis;
    const auto& outline = *analysis.outline;
    const auto& record = snapshot.record;
    m_position = toQt(snapshot.next != noLayer ? "Paused before " + outline.path(outline.entryOf(snapshot.next))
                                               : "Forward " + timeText(snapshot.facts[Outline::root].milliseconds));
    if (snapshot.recording)
        m_position += toQt(", recorded on " + snapshot.device().name);
    m_kept = toQt("Kept " + bytesText(snapshot.keptBytes));
    if (snapshot.computedBytes > snapshot.budgetBytes / 2)
        m_kept += toQt(" of a budget of " + bytesText(snapshot.budgetBytes));

    m_health = "No NaN";
    if (const auto layer = snapshot.firstNonFinite; layer != noLayer) {
        m_nonFiniteEntry = outline.entryOf(layer);
        m_health = toQt(fmt::format(
            "First {} at {}", snapshot.facts[m_nonFiniteEntry].hasNan ? "NaN" : "∞", outline.path(m_nonFiniteEntry)));
    }
    if (snapshot.backprop)
        describe(analysis, *snapshot.backprop);
    if (record.failures.empty())
        return;
    const auto& first = record.failures.front();
    m_failure = toQt(first.message);
    m_health = m_nonFiniteEntry == noEntry ? QString() : m_health;
    if (first.layer != noLayer && snapshot.next == noLayer && !snapshot.backprop)
        m_position = toQt("Failed at " + outline.path(outline.entryOf(first.layer)));
    if (record.failures.size() > 1)
        m_failure += toQt(fmt::format(" ({} failed in all)", plural(std::ssize(record.failures), "layer")));
    m_failedEntry = first.layer == noLayer ? noEntry : outline.entryOf(first.layer);
}

void RunSummary::describe(const Analysis& analysis, const BackwardSnapshot& backprop)
{
    const auto& outline = *analysis.outline;
    m_position = backprop.next() != noLayer
        ? toQt("Backward, before " + outline.path(outline.entryOf(backprop.next())))
        : m_position + toQt(" · backward " + timeText(backprop.record.milliseconds()));
    if (const auto* step = backprop.record.firstNonFinite()) {
        m_nonFiniteEntry = outline.entryOf(step->layer);
        m_health = toQt("First gradient that is not finite at " + outline.path(m_nonFiniteEntry));
    }
}

} // namespace tensorscope
