#include "core/diagnose/Verdict.h"

#include "core/inspect/Figures.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

std::string verdictOf(const Comparison& comparison, const Graph& graph)
{
    const auto* culprit = comparison.culprit();
    if (culprit == nullptr) {
        const auto error = comparison.findings.back().total.maxRelative();
        return fmt::format("No layer differs by itself. The last of {} is {}.",
            plural(std::ssize(comparison.findings), "matched tensor"),
            error == 0 ? "identical" : fmt::format("off by {} of its largest value", numberText(error, 2)));
    }
    const auto& layer = graph.layer(culprit->match.layer);
    const auto error = culprit->own.value_or(Discrepancy());
    auto text = fmt::format("{} ({}) is the first to differ by itself: ", layer.name, layer.op);
    text += std::isinf(error.maxAbsolute)
        ? "on the same inputs, only one side is finite."
        : fmt::format("on the same inputs, it is off by up to {}, where values reach {}.",
              numberText(error.maxAbsolute), numberText(error.largest));
    if (std::isinf(error.maxAbsolute) && comparison.acrossPrecisions)
        text += " float16 overflows past 65,504.";
    if (!culprit->cause.empty())
        text += fmt::format(" The models differ there in {}.", culprit->cause);
    else if (culprit->unmatchedBefore > 0)
        text += fmt::format(
            " The fault may also lie in {} before it.", plural(culprit->unmatchedBefore, "unmatched layer"));
    if (const auto others = std::ranges::count(comparison.findings, true, &Finding::differs) - 1; others > 0)
        text += fmt::format(" Later, {} more {} too.", others, others == 1 ? "does" : "do");
    return text;
}

} // namespace tensorscope
