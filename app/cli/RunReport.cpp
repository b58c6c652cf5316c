#include "app/cli/RunReport.h"

#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

std::string placeOf(const RunReport& report, LayerId id)
{
    const bool onHost = report.record.layers[id].onHost;
    return familyOf((onHost ? report.job.backend().host() : report.job.backend()).info());
}

/// The layers that ran, with the constants among them.
std::vector<LayerId> layersOf(const RunReport& report, bool withConstants)
{
    std::vector<LayerId> ids;
    for (LayerId id = 0; id < std::ssize(report.record.layers); ++id) {
        if (report.record.layers[id].state == LayerState::Done
            || (withConstants && report.job.graph().layer(id).isConstant))
            ids.push_back(id);
    }
    return ids;
}

std::vector<ValueId> summarisedOutputs(const RunReport& report, LayerId id)
{
    auto outputs = report.job.graph().layer(id).outputs;
    std::erase_if(outputs, [&](ValueId value) { return value == noValue || !report.record.values[value].statistics; });
    return outputs;
}

std::string remarkOn(const RunReport& report, ValueId value)
{
    if (const auto found = report.saturated.find(value); found != report.saturated.end() && found->second > 0)
        return fmt::format("{} saturated", found->second);
    const auto& statistics = *report.record.values[value].statistics;
    return statistics.allFinite() ? "" : fmt::format("{} NaN, {} inf", statistics.nans, statistics.infinities);
}

void addTiming(Json& json, const RunReport& report, LayerId id)
{
    const auto& spread = report.timing->layers[id];
    json.update({{"min_ms", spread.fastest}, {"max_ms", spread.slowest}, {"spread_ms", spread.deviation}});
    if (const auto& layer = report.record.layers[id]; layer.milliseconds > 0) {
        const auto limit = limitOf(*report.roof, layer.flops, layer.bytes, layer.milliseconds);
        json.update({{"flops_per_s", layer.flops / layer.milliseconds * 1000},
            {"bytes_per_s", layer.bytes / layer.milliseconds * 1000}, {"limit", limit.isMemory ? "memory" : "compute"},
            {"share_of_limit", limit.share}});
    }
}

void printRates(const RunReport& report)
{
    std::vector<Row> rows{{"layer", "median", "±", "fastest", "slowest", "FLOP/s", "bytes/s", "nearest limit", ""}};
    for (const auto id : layersOf(report, false)) {
        const auto& layer = report.record.layers[id];
        const auto& spread = report.timing->layers[id];
        if (layer.milliseconds <= 0)
            continue;
        const auto limit = limitOf(*report.roof, layer.flops, layer.bytes, layer.milliseconds);
        rows.push_back({report.job.graph().layer(id).name, timeText(spread.median), timeText(spread.deviation),
            timeText(spread.fastest), timeText(spread.slowest), countText(layer.flops / layer.milliseconds * 1000),
            countText(layer.bytes / layer.milliseconds * 1000), limit.isMemory ? "memory" : "compute",
            shareText(limit.share)});
    }
    printTable("lrrrrrrlr", rows);
    printLine();
}

/// Each with its time here and in the other runtime, the slowest first.
std::vector<std::tuple<ProfileSum, double, double>> timed(const RunReport& report, std::vector<ProfileSum> sums)
{
    std::vector<std::tuple<ProfileSum, double, double>> rows;
    for (auto& sum : sums) {
        auto& [own, ours, theirs] = rows.emplace_back(std::move(sum), 0, 0);
        for (const auto id : own.layers) {
            ours += report.record.layers[id].milliseconds;
            theirs += report.profile ? report.profile->milliseconds[id] : 0;
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return std::get<1>(row); });
    return rows;
}

Json sumsJson(const RunReport& report, std::vector<ProfileSum> sums)
{
    auto list = Json::array();
    for (const auto& [sum, ours, theirs] : timed(report, std::move(sums))) {
        list.push_back({{"name", sum.name}, {"layers", sum.layers.size()}, {"ms", ours}});
        if (report.profile)
            list.back()["their_ms"] = theirs;
    }
    return list;
}

void printSums(const RunReport& report, std::string_view kind)
{
    const auto& graph = report.job.graph();
    std::vector<ProfileSum> sums = kind == "module" ? sumsByModule(graph)
        : kind == "operator"                        ? sumsByOperator(graph)
                                                    : std::vector<ProfileSum>();
    for (const auto id : kind.empty() ? layersOf(report, false) : std::vector<LayerId>())
        sums.push_back({graph.layer(id).name, {id}});
    const auto total = report.record.milliseconds();
    std::vector<Row> rows{{kind.empty() ? "layer" : std::string(kind), "layers", "ms", "share",
        report.profile ? report.profile->runtime : ""}};
    for (const auto& [sum, ours, theirs] : timed(report, sums)) {
        rows.push_back({sum.name, std::to_string(sum.layers.size()), fmt::format("{:.3f}", ours),
            shareText(total > 0 ? ours / total : 0), theirs > 0 ? fmt::format("{:.3f}", theirs) : ""});
    }
    printTable("lrrrr", rows);
    printLine();
}

std::string labelOf(const RunReport& report, std::int64_t index)
{
    return index < std::ssize(report.labels) && !report.labels[index].empty() ? report.labels[index]
                                                                              : fmt::format("class {}", index);
}

} // namespace

Json problemsJson(const Graph& graph, const std::vector<Problem>& problems)
{
    auto list = Json::array();
    for (const auto& problem : problems) {
        const auto layer = problem.layerIn(graph);
        list.push_back({{"kind", nameOf(problem.kind)}, {"severity", nameOf(problem.severity)},
            {"layer", layer == noLayer ? Json() : Json(graph.layer(layer).name)},
            {"source",
                layer == noLayer || !graph.layer(layer).source.file
                    ? Json()
                    : Json{{"file", graph.layer(layer).source.file->path}, {"line", graph.layer(layer).source.number}}},
            {"tensor", graph.value(problem.value).name}, {"title", problem.title}, {"detail", problem.detail}});
    }
    return list;
}

std::vector<Row> problemRows(const Graph& graph, const std::vector<Problem>& problems)
{
    std::vector<Row> rows;
    for (const auto& problem : problems) {
        auto place = problem.step != noLayer ? graph.layer(problem.step).name : graph.value(problem.value).name;
        if (const auto layer = problem.layerIn(graph); layer != noLayer && graph.layer(layer).source.file)
            place += ", " + graph.layer(layer).source.text();
        rows.push_back({rows.empty() ? "Problems" : "",
            fmt::format("{}: {}: {}. {}", nameOf(problem.severity), place, problem.title, problem.detail)});
    }
    return rows;
}

Json RunReport::toJson() const
{
    const auto& graph = job.graph();
    auto json = job.toJson();
    const auto first = record.firstNonFinite(graph);
    json["total_ms"] = record.milliseconds();
    json["wall_ms"] = wallMilliseconds;
    json["first_non_finite"] = first == noLayer ? Json() : Json(graph.layer(first).name);
    json["error"] = record.failures.empty() ? Json() : Json(record.failures.front().message);
    json["problems"] = problemsJson(graph, problems);
    if (timing) {
        json["runs"] = timing->runs;
        if (const auto& fusion = timing->fusion) {
            json["fused"] = {{"kernels", fusion->kernels}, {"unfused_kernels", fusion->unfusedKernels},
                {"ms", fusion->milliseconds}};
        }
        json["roof"] = {{"flops_per_s", roof->flops}, {"bytes_per_s", roof->bytes}};
    }
    json["modules"] = sumsJson(*this, sumsByModule(graph));
    json["operators"] = sumsJson(*this, sumsByOperator(graph));
    if (profile)
        json["profile"] = {{"runtime", profile->runtime}, {"unplaced_share", profile->unplaced}};
    json["top"] = Json::array();
    for (const auto& [index, probability] : prediction)
        json["top"].push_back({{"index", index}, {"label", labelOf(*this, index)}, {"probability", probability}});
    auto& layers = json["layers"] = Json::array();
    for (const auto id : layersOf(*this, true)) {
        auto outputs = Json::array();
        for (const auto output : summarisedOutputs(*this, id)) {
            const auto& [type, statistics] = record.values[output];
            outputs.push_back({{"name", graph.value(output).name}, {"dtype", nameOf(type->dtype)},
                {"shape", type->shape}, {"min", statistics->minimum}, {"max", statistics->maximum},
                {"mean", statistics->mean}, {"std", statistics->deviation}, {"zeros", statistics->zeros},
                {"nan", statistics->nans}, {"inf", statistics->infinities}});
            if (const auto found = saturated.find(output); found != saturated.end())
                outputs.back()["saturated"] = found->second;
        }
        const auto& layer = record.layers[id];
        layers.push_back({{"name", graph.layer(id).name}, {"op", graph.layer(id).op}, {"ms", layer.milliseconds},
            {"ran_on", placeOf(*this, id)}, {"flops", layer.flops}, {"bytes", layer.bytes},
            {"outputs", std::move(outputs)}});
        if (timing)
            addTiming(layers.back(), *this, id);
        if (profile)
            layers.back()["their_ms"] = profile->milliseconds[id];
    }
    return json;
}

void RunReport::print(std::string_view sums) const
{
    const auto& graph = job.graph();
    const auto total = record.milliseconds();
    job.print();
    printLine();
    std::vector<Row> rows{{"layer", "op", "ms", "share", "on", "output", "min", "max", "mean", "std", "zeros"}};
    for (const auto id : layersOf(*this, false)) {
        const auto time = record.layers[id].milliseconds;
        const Row start{graph.layer(id).name, graph.layer(id).op, fmt::format("{:.3f}", time),
            shareText(total > 0 ? time / total : 0), placeOf(*this, id)};
        auto row = start;
        for (const auto output : summarisedOutputs(*this, id)) {
            const auto& statistics = *record.values[output].statistics;
            row.insert(row.end(),
                {shapeText(record.values[output].type->shape), numberText(statistics.minimum),
                    numberText(statistics.maximum), numberText(statistics.mean), numberText(statistics.deviation),
                    shareText(static_cast<double>(statistics.zeros)
                        / static_cast<double>(std::max<std::int64_t>(statistics.count, 1))),
                    remarkOn(*this, output)});
            rows.push_back(std::exchange(row, Row(start.size())));
        }
    }
    if (sums.empty()) {
        printTable("llrrllrrrrrl", rows);
        printLine();
    }
    if (!sums.empty() || profile)
        printSums(*this, sums);
    rows = {{"Layers' time", timeText(total)}};
    if (profile)
        rows.push_back({profile->runtime, profile->summary()});
    if (timing) {
        printRates(*this);
        if (const auto& fusion = timing->fusion) {
            rows.push_back({"Unobserved",
                fmt::format("fused, {} kernels in place of {} take {}", fusion->kernels, fusion->unfusedKernels,
                    timeText(fusion->milliseconds))});
        }
        rows.push_back({"Device's limits", rateText(roof->flops, "FLOP") + ", " + rateText(roof->bytes, "B")});
    }
    if (const auto first = record.firstNonFinite(graph); first != noLayer)
        rows.push_back({"First NaN or inf", fmt::format("{} ({})", graph.layer(first).name, graph.layer(first).op)});
    std::ranges::move(problemRows(graph, problems), std::back_inserter(rows));
    for (const auto& score : prediction) {
        rows.push_back({&score == prediction.data() ? "Prediction" : "",
            fmt::format("{:>6}  {}", shareText(score.probability), labelOf(*this, score.index))});
    }
    printTable("ll", rows);
}

} // namespace tensorscope::cli
