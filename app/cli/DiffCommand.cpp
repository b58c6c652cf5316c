#include "app/cli/Job.h"
#include "core/debug/Inputs.h"
#include "core/diagnose/Comparison.h"
#include "core/formats/Text.h"
#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {

namespace {

Json jsonOf(const Comparison& comparison, Job& job, const Model& reference)
{
    const auto& graph = job.graph();
    auto layers = Json::array();
    for (const auto& finding : comparison.findings) {
        const auto& match = finding.match;
        layers.push_back({{"name", graph.layer(match.layer).name}, {"op", graph.layer(match.layer).op},
            {"tensor", graph.value(match.value).name}, {"reference", reference.graph.value(match.reference).name},
            {"matched_by", nameOf(match.basis)}, {"rearranged", match.isRearranged},
            {"max_abs", finding.total.maxAbsolute}, {"max_rel", finding.total.maxRelative()},
            {"cosine", finding.total.cosine}, {"own_error", finding.own ? Json(finding.own->maxRelative()) : Json()},
            {"differs", finding.differs}});
    }
    auto json = job.toJson();
    const auto* culprit = comparison.culprit();
    json["first_difference"] = culprit != nullptr ? Json(graph.layer(culprit->match.layer).name) : Json();
    json["verdict"] = verdictOf(comparison, graph);
    json["layers"] = layers;
    json["unmatched"] = {{"model", comparison.unmatched}, {"reference", comparison.unmatchedInReference}};
    return json;
}

void printComparison(const Comparison& comparison, Job& job)
{
    constexpr std::size_t mostNames = 8;
    job.print();
    printLine();
    std::vector<Row> rows{{"Layer", "Operator", "Largest error", "Relative", "Cosine", "Own error", ""}};
    for (const auto& finding : comparison.findings) {
        const auto& layer = job.graph().layer(finding.match.layer);
        rows.push_back({layer.name, layer.op, numberText(finding.total.maxAbsolute, 2),
            numberText(finding.total.maxRelative(), 2), fmt::format("{:.6f}", finding.total.cosine),
            finding.own ? numberText(finding.own->maxRelative(), 2) : "", finding.differs ? "differs" : ""});
    }
    printTable("llrrrrl", rows);
    printLine();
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
    const auto [comparison, reference] = job.compare(options.against, {options.relative, options.absolute},
        {.hints = [&] { return hintsIn(options.shapes, options.inputs); },
            .mayRunCode = true,
            .refusesWeights = " with --weights"});
    if (options.json)
        printJson(jsonOf(comparison, job, *reference));
    else
        printComparison(comparison, job);
    if (comparison.culprit() != nullptr)
        throw Difference(verdictOf(comparison, job.graph()));
    if (!comparison.failure.empty())
        throw Error(comparison.failure);
    if (!options.json)
        printLine(verdictOf(comparison, job.graph()));
}

} // namespace tensorscope::cli
