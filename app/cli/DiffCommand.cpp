#include "app/cli/Job.h"
#include "app/desktop/Strings.h"
#include "core/debug/Inputs.h"
#include "core/diagnose/Verdict.h"
#include "core/formats/Files.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {

namespace {

/// A dump that holds the model's inputs gives those that the command line does not.
Reference dumpFor(const Options& options, Job& job)
{
    const auto arrays = readNpz(options.against);
    for (const auto id : job.graph().inputs) {
        const auto& value = job.graph().value(id);
        auto found = std::ranges::find(arrays, value.name, &NamedArray::name);
        if (found == arrays.end() && job.graph().inputs.size() == 1)
            found = std::ranges::find(arrays, "input", &NamedArray::name);
        if (found == arrays.end() || !job.choices[id].file.isEmpty())
            continue;
        const Graph holder{.values = {{value.name}}, .inputs = {0}};
        auto& host = job.backend().host();
        job.inputs[id] = {
            feedsForOther(holder, {{0, Tensor::from(found->data, host)}}, job.graph(), host).at(id).toData()};
        job.choices[id].file = toQt(options.against);
    }
    if (std::ranges::any_of(job.graph().inputs, [&](ValueId id) { return job.choices[id].file.isEmpty(); }))
        fail("{}: it does not hold the inputs that it was made with; add them under their names, or give them with "
             "--input",
            options.against);
    return Reference::ofArrays(options.against, arrays, job.backend().host());
}

Reference referenceFor(const Options& options, Job& job)
{
    const auto& against = options.against;
    if (extensionOf(against) == ".npz")
        return dumpFor(options, job);
    auto theirs = options;
    const bool isPrecision = against == "f16" || against == "f32";
    if (isPrecision || against == "cpu" || against == "vulkan" || against.starts_with("vulkan:")) {
        theirs.backend = isPrecision ? job.backend().info().id : against;
        theirs.precision = isPrecision ? against : options.precision;
        const auto backend = backendFor(theirs);
        return Reference::ofRun(job.program->like(job.model, backend), upload(job.inputs, *backend));
    }
    theirs.model = against;
    const auto other = openFor(theirs, Wanted::Model).model;
    try {
        const auto feeds = feedsForOther(job.graph(), upload(job.inputs, job.backend()), other->graph, job.backend());
        return Reference::ofRun(job.program->like(other, job.backend().shared_from_this()), feeds);
    } catch (const Error& error) {
        fail("{} cannot take the same inputs: {}", other->name, error.what());
    }
}

Json jsonOf(const Comparison& comparison, const Job& job, const Reference& reference)
{
    const auto& graph = job.graph();
    auto layers = Json::array();
    for (const auto& finding : comparison.findings) {
        const auto& match = finding.match;
        layers.push_back({{"name", graph.layer(match.layer).name}, {"op", graph.layer(match.layer).op},
            {"tensor", graph.value(match.value).name}, {"reference", reference.graph().value(match.reference).name},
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

void printComparison(const Comparison& comparison, const Job& job)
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
            printLine(fmt::format("Only in the {}: {}{}", side,
                fmt::join(std::span(*names).first(std::min(names->size(), mostNames)), ", "),
                names->size() > mostNames ? fmt::format(" and {} more", names->size() - mostNames) : ""));
    }
}

} // namespace

void compareRuns(const Options& options)
{
    if (options.against == options.precision)
        fail("the model already runs in {0}, so --against {0} would compare it with itself", options.against);
    auto own = options;
    // Against Vulkan, a model that chose its own backend would be compared with itself.
    if (own.backend == "auto" && own.against.starts_with("vulkan") && own.against.find('.') == std::string::npos)
        own.backend = "cpu";
    Job job(own);
    const auto reference = referenceFor(own, job);
    const auto comparison =
        compare(job.program, upload(job.inputs, job.backend()), reference, {options.relative, options.absolute});
    if (options.json)
        printJson(jsonOf(comparison, job, reference));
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
