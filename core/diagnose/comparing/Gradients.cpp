#include "core/diagnose/comparing/Gradients.h"

#include "core/backward/BackwardRun.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tensorscope::comparing {
namespace {

/// A value that rounding moves across a kink takes a whole term out of a gradient, so this is far above rounding.
constexpr double leastTolerance = 0.02;

std::map<ValueId, Tensor> gradientsOf(const std::shared_ptr<Program>& program, const Feeds& feeds,
    const std::map<ValueId, Data>& seeds, const std::vector<ValueId>& wanted)
{
    Run run(program, feeds, {.keepAll = true});
    run.advance();
    BackwardRun pass(run, seeded(program->graph(), seeds), {.sources = wanted});
    pass.finish();
    std::map<ValueId, Tensor> gradients;
    for (const auto id : wanted)
        gradients[id] = pass.gradient(id);
    return gradients;
}

} // namespace

std::vector<GradientFinding> compareGradients(const std::shared_ptr<Program>& program, const Feeds& feeds,
    const Reference& reference, const std::vector<Match>& pairs, const std::map<ValueId, ValueId>& outputs,
    double forwardError)
{
    const auto& [graph, other] = std::tie(program->graph(), reference.graph());
    std::unordered_map<std::string, Tensor> dumped;
    for (ValueId id = 0; !reference.program && id < std::ssize(other.values); ++id) {
        if (const auto& name = other.value(id).name; name.ends_with(gradientEnding))
            dumped[name.substr(0, name.size() - gradientEnding.size())] = reference.tensors[id];
    }
    const auto dumpedFor = [&](ValueId id) {
        const auto& name = reference.graph().value(id).name;
        const auto& gradient = dumped.at(name);
        if (gradient.size() != reference.tensors[id].size())
            fail("{}: {}{} is {}, but {} is {}", reference.model->name, name, gradientEnding,
                shapeText(gradient.shape()), name, shapeText(reference.tensors[id].shape()));
        return gradient;
    };
    std::map<ValueId, Data> ourSeeds;
    std::map<ValueId, Data> theirSeeds;
    Random random(0);
    const bool haveLosses = graph.loss != noValue && other.loss != noValue;
    for (const auto& [ours, theirs] : haveLosses ? std::map<ValueId, ValueId>{{graph.loss, other.loss}} : outputs) {
        const auto& tensor = reference.tensors[theirs];
        const auto match = std::ranges::find(pairs, ours, &Match::value);
        if (!tensor || !isFloating(tensor.dtype()) || match == pairs.end() || match->isRearranged
            || (!reference.program && !dumped.contains(other.value(theirs).name)))
            continue;
        theirSeeds[theirs] =
            !reference.program ? dumpedFor(theirs).toData() : random.normals(tensor.shape(), tensor.dtype());
        ourSeeds[ours] = theirSeeds[theirs].reshaped(match->expected.shape());
    }
    if (ourSeeds.empty())
        return {};

    // A tensor that has copies gets only a part of their gradient, unless it is the first of them on both sides.
    std::vector<std::pair<ValueId, ValueId>> compared;
    for (const auto& match : pairs) {
        const auto isFirst = [](const Graph& own, ValueId id) {
            const auto producer = own.value(id).producer;
            return producer == noLayer
                || !(traitsOf(own.layer(producer)).passesValues() || traitsOf(own.layer(producer)).movesAxes()
                    || traitsOf(own.layer(producer)).placesValues
                    || traitsOf(own.layer(producer)).kind == OpKind::Detach);
        };
        const auto& tensor = reference.tensors[match.reference];
        if (isFloating(tensor.dtype()) && !match.encoding && isFirst(graph, match.value)
            && isFirst(other, match.reference)
            && (reference.program || dumped.contains(other.value(match.reference).name)))
            compared.emplace_back(match.value, match.reference);
    }
    std::vector<ValueId> ours;
    std::vector<ValueId> theirs;
    for (const auto& pair : compared) {
        ours.push_back(pair.first);
        theirs.push_back(pair.second);
    }
    auto expected = reference.program ? gradientsOf(reference.program, reference.feeds, theirSeeds, theirs)
                                      : std::map<ValueId, Tensor>();
    std::map<ValueId, Tensor> wanted;
    for (const auto& [value, id] : compared)
        wanted[value] = reference.program ? expected[id] : dumpedFor(id);
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& value = graph.value(id);
        if (const auto found = dumped.find(value.name);
            found != dumped.end() && value.constant && value.constant->shape == found->second.shape()) {
            wanted[id] = found->second;
            ours.push_back(id);
        }
    }
    const auto gradients = gradientsOf(program, feeds, ourSeeds, ours);

    std::vector<GradientFinding> findings;
    double longest = 0;
    for (const auto& [value, gradient] : gradients) {
        std::optional<Discrepancy> best;
        for (const auto& view : viewsInShape(wanted.at(value), gradient.shape())) {
            const auto error = discrepancyOf(gradient.toData(), view.toData());
            best = !best || error.distance < best->distance ? error : *best;
        }
        const auto& readers = graph.value(value).consumers;
        if (best && !readers.empty())
            findings.push_back({value, *best, false, readers.front()});
        longest = std::max(longest, best.value_or(Discrepancy()).largest);
    }
    // One that is zero but for rounding is measured against the others.
    const auto tolerance = leastTolerance + std::sqrt(forwardError);
    for (auto& finding : findings)
        finding.differs = finding.error.ofNorm > tolerance && finding.error.maxAbsolute > 1e-5 * longest;
    std::ranges::stable_sort(findings, std::greater(), &GradientFinding::step);
    return findings;
}

} // namespace tensorscope::comparing
