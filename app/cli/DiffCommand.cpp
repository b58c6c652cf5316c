#include "app/cli/Job.h"
#include "core/debug/Inputs.h"
#include "core/diagnose/Comparison.h"
#include "core/formats/Text.h"
#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {

namespace {

std::string pathOf(const Analysis& analysis, LayerId layer)
{
    return analysis.outline->path(analysis.outline->entryOf(layer));
}

Json findingsJson(const Comparison& comparison, const Analysis& analysis, const Graph& other)
{
    const auto& graph = analysis.graph();
    auto layers = Json::array();
    for (const auto& finding : comparison.findings) {
        const auto& match = finding.match;
        layers.push_back({{"name", graph.layer(match.layer).name}, {"label", pathOf(analysis, match.layer)},
            {"op", graph.layer(match.layer).op}, {"tensor", graph.value(match.value).name},
            {"reference", other.value(match.reference).name}, {"matched_by", nameOf(match.basis)},
            {"rearranged", match.isRearranged}, {"max_abs", finding.total.maxAbsolute},
            {"max_rel", finding.total.maxRelative()}, {"cosine", finding.total.cosine},
            {"own_error", finding.own.maxRelative()}, {"own_share", finding.own.ofNorm},
            {"allowed_share", finding.allowed}, {"differs", finding.differs}});
    }
    return layers;
}

Json jsonOf(const Comparison& comparison, Job& job, const Model& reference, const std::string& verdict)
{
    const auto& graph = job.graph();
    auto json = job.toJson();
    const auto first = comparison.firstDifference();
    json["outcome"] = nameOf(comparison.outcome());
    json["cause"] = !comparison.inputDifferences.empty() ? Json("input") : first != noLayer ? Json("layer") : Json();
    json["first_difference"] = first != noLayer ? Json(graph.layer(first).name) : Json();
    json["verdict"] = verdict;
    if (const auto& tokens = comparison.tokens)
        json.update({{"kl", tokens->divergence}, {"top1_agreement", tokens->sameBest}});
    json["layers"] = findingsJson(comparison, job.analysis(), reference.graph);
    json["unmatched"] = {{"model", comparison.unmatched}, {"reference", comparison.unmatchedInReference}};
    for (const auto* list : {"suspects", "costs", "saturation", "gradients"})
        json[list] = Json::array();
    for (const auto id : comparison.suspects())
        json["suspects"].push_back(graph.layer(id).name);
    for (const auto& [layer, own, atOutput] : comparison.costs)
        json["costs"].push_back({{"name", graph.layer(layer).name}, {"own_share", own},
            {"at_output", atOutput ? Json(*atOutput) : Json()}});
    for (const auto& [layer, value, share] : comparison.clippings)
        json["saturation"].push_back(
            {{"name", graph.layer(layer).name}, {"tensor", graph.value(value).name}, {"share", share}});
    for (const auto& each : comparison.gradients)
        json["gradients"].push_back({{"tensor", graph.value(each.value).name}, {"share", each.error.ofNorm},
            {"cosine", each.error.cosine}, {"differs", each.differs}});
    return json;
}

void printQuantisation(const Comparison& comparison, const Analysis& analysis)
{
    std::vector<Row> rows{{"Quantised layer", "Cost at the output", "Own error"}};
    for (const auto& [layer, own, atOutput] : comparison.costs)
        rows.push_back({pathOf(analysis, layer), atOutput ? shareText(*atOutput) : "", shareText(own)});
    std::vector<Row> clipped{{"Saturated tensor", "Cut off"}};
    for (const auto& each : comparison.clippings)
        clipped.push_back({analysis.graph().value(each.value).name, shareText(each.share)});
    for (const auto* table : {&rows, &clipped}) {
        if (table->size() > 1) {
            printTable("lrr", *table);
            printLine();
        }
    }
}

void printComparison(const Comparison& comparison, Job& job)
{
    constexpr std::size_t mostNames = 8;
    job.print();
    printLine();
    std::vector<Row> rows{{"Layer", "Operator", "Largest error", "Relative", "Cosine", "Own error",
        comparison.hasTolerance ? "Tolerance" : "Rounding", ""}};
    for (const auto& finding : comparison.findings) {
        rows.push_back({pathOf(job.analysis(), finding.match.layer), job.graph().layer(finding.match.layer).op,
            numberText(finding.total.maxAbsolute, 2), numberText(finding.total.maxRelative(), 2),
            fmt::format("{:.6f}", finding.total.cosine), numberText(finding.own.ofNorm, 2),
            numberText(finding.allowed, 2), finding.differs ? "differs" : ""});
    }
    printTable("llrrrrrl", rows);
    printLine();
    printQuantisation(comparison, job.analysis());
    for (const auto& [side, names] :
        {std::pair("model", &comparison.unmatched), std::pair("reference", &comparison.unmatchedInReference)}) {
        if (!names->empty())
            printLine(fmt::format("Only in the {}: {}", side, firstFew(*names, mostNames)));
    }
}

} // namespace

void compareRuns(const Options& options)
{
    auto own = options;
    // Against Vulkan, a model that chose its own backend would be compared with itself.
    if (own.backend == "auto" && isDeviceId(own.against) && own.against != "cpu")
        own.backend = "cpu";
    Job job(own);
    const auto [comparison, reference] =
        job.compare(options.against, {options.relative, options.absolute, {}, options.gradients},
            {.hints = [&] { return hintsIn(options.shapes, options.inputs); },
                .mayRunCode = true,
                .refusesWeights = " with --weights"});
    const auto verdict = verdictOf(comparison, job.graph(), *job.analysis().outline);
    if (options.json)
        printJson(jsonOf(comparison, job, *reference, verdict));
    else
        printComparison(comparison, job);
    if (comparison.outcome() == Comparison::Outcome::Undecided && !comparison.failure.empty())
        throw Error(comparison.failure);
    if (comparison.outcome() != Comparison::Outcome::Same)
        throw Difference(verdict);
    if (!options.json)
        printLine(verdict);
}

} // namespace tensorscope::cli
