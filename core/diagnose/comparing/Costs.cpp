#include "core/diagnose/comparing/Costs.h"

#include "core/debug/Stopwatch.h"
#include "core/diagnose/comparing/Faults.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::comparing {
namespace {

/// Each cost is a run of the reference. Those with the least own errors are left unknown after this long.
constexpr double longestCostingMilliseconds = 20'000;
constexpr double longestBesideFaultMilliseconds = 2000;

/// Rounding a result counts against the layer that made it.
LayerId answeringFor(const Sweep& sweep, ValueId value)
{
    const auto& graph = sweep.graph();
    auto layer = principalOf(graph, regionBefore(sweep, value));
    while (traitsOf(graph.layer(layer)).isAnyOf({OpKind::Quantisation, OpKind::Dequantisation})) {
        const auto earlier = graph.layer(layer).inputs.front();
        if (graph.value(earlier).producer == noLayer || !sweep.varies(earlier))
            break;
        layer = principalOf(graph, regionBefore(sweep, earlier));
    }
    return layer;
}

std::optional<double> effectOf(Sweep& sweep, const Match& match)
{
    const auto& reference = sweep.theirs().reference();
    const auto& theirs = reference.tensors[match.reference];
    const auto own = realValuesOf(sweep.own(match.value).tensor, match.encoding);
    if (!reference.program || !isFloating(theirs.dtype()) || own.size() != theirs.size())
        return {};
    const auto views = viewsInShape(own, theirs.shape());
    auto feeds = reference.feeds;
    feeds[match.reference] =
        cast((match.isRearranged ? views.back() : views.front()).to(reference.program->backend()), theirs.dtype());
    Run run(reference.program, feeds);
    run.advance([&](LayerId) { return sweep.isCancelled(); });
    double worst = 0;
    for (const auto id : reference.graph().outputs) {
        if (const auto moved = run.tensor(id); moved && sweep.theirs().has(id) && isFloating(moved.dtype())
            && moved.shape() == reference.tensors[id].shape())
            worst = std::max(worst, discrepancyOf(moved.toData(), reference.tensors[id].toData()).ofNorm);
    }
    return worst;
}

} // namespace

std::vector<QuantisationCost> costsOf(Sweep& sweep, const std::vector<Finding>& findings)
{
    const auto& graph = sweep.graph();
    std::vector<const Finding*> rounding;
    for (const auto& finding : findings) {
        const auto value = finding.match.value;
        const auto& layer = graph.layer(graph.value(value).producer);
        // Giving the same integers back as real numbers costs nothing more.
        const bool repeats = !layer.inputs.empty() && layer.inputs.front() != noValue
            && sweep[layer.inputs.front()].pairing && sweep[layer.inputs.front()].pairing->match.encoding
            && (traitsOf(layer).kind == OpKind::Dequantisation || traitsOf(layer).keepsScale);
        if (sweep.varies(value) && !repeats && finding.own.ofNorm > 1e-4 && std::isfinite(finding.own.ofNorm))
            rounding.push_back(&finding);
    }
    std::ranges::stable_sort(rounding, std::greater(), [](const Finding* each) { return each->own.ofNorm; });
    // Beside a fault they matter little, and its verdict should not wait for them.
    const auto longest =
        std::ranges::any_of(findings, &Finding::differs) ? longestBesideFaultMilliseconds : longestCostingMilliseconds;
    const Stopwatch stopwatch;
    std::map<LayerId, QuantisationCost> byLayer;
    for (const auto* finding : rounding) {
        const auto layer = answeringFor(sweep, finding->match.value);
        auto& cost = byLayer.try_emplace(layer, QuantisationCost{layer}).first->second;
        cost.ownError = std::hypot(cost.ownError, finding->own.ofNorm);
        const bool hasTime = stopwatch.milliseconds() < longest && !sweep.isCancelled();
        if (const auto effect = hasTime ? effectOf(sweep, finding->match) : std::nullopt)
            cost.atOutput = std::hypot(cost.atOutput.value_or(0), *effect);
    }
    const auto all = byLayer | std::views::values;
    std::vector costs(all.begin(), all.end());
    std::ranges::stable_sort(
        costs, std::greater(), [](const QuantisationCost& each) { return std::pair(each.atOutput, each.ownError); });
    return costs;
}

std::vector<Clipping> clippingsOf(Sweep& sweep)
{
    const auto& graph = sweep.graph();
    std::vector<Clipping> clippings;
    for (LayerId id = 0; id < std::ssize(graph.layers) && !sweep.isCancelled(); ++id) {
        const auto& layer = graph.layer(id);
        const auto traits = traitsOf(layer);
        const auto value = layer.outputs.empty() ? noValue : layer.outputs.front();
        if (value == noValue || traits.quantised.empty() || !sweep[value].exists || !sweep.varies(value))
            continue;
        const auto integers = sweep.handedOn(value).tensor;
        const auto encoding = encodingOf(graph, value, integers);
        const bool isQuantiser = traits.kind == OpKind::Quantisation;
        // The reference says what it should have held, such as only what is left after a ReLU.
        const auto wanted = sweep[value].pairing ? sweep[value].pairing->match.expected
            : isQuantiser                        ? sweep.handedOn(layer.inputs.front()).tensor
                                                 : Tensor();
        if (!encoding || !wanted)
            continue;
        const auto [least, greatest] = encoding->rangeOf(integers.dtype());
        const auto halfStep = encoding->scale / 2;
        const auto share =
            discrepancyOf(clip(wanted, least - halfStep, greatest + halfStep).toData(), wanted.toData()).share;
        if (share > 0)
            clippings.push_back({id, isQuantiser ? layer.inputs.front() : value, share});
    }
    std::ranges::stable_sort(clippings, std::greater(), &Clipping::share);
    return clippings;
}

} // namespace tensorscope::comparing
