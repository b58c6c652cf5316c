#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/cli/RunReport.h"
#include "core/backward/BackwardRun.h"
#include "core/backward/GradientCheck.h"
#include "core/backward/LayerFormulas.h"
#include "core/formats/Files.h"
#include "core/formats/Npz.h"
#include "core/inspect/Figures.h"
#include "core/tensor/Random.h"

#include <fmt/ranges.h>

#include <set>

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

struct CheckedCell {
    std::string name;
    Slope slope;
};

/// The inputs, then the weights, then if asked the activations. A Constant layer's output counts as an activation.
std::vector<ValueId> reported(const Graph& graph, const BackwardRun& pass, const RunRecord& record, bool all)
{
    auto ids = pass.sources();
    const auto isLiteral = [&](ValueId id) {
        return graph.value(id).constant && graph.value(id).producer != noLayer
            && graph.value(id).constant->shape.empty();
    };
    std::erase_if(ids, [&](ValueId id) { return !all && isLiteral(id); });
    std::ranges::stable_partition(ids, [&](ValueId id) { return !graph.value(id).constant; });
    const std::set listed(ids.begin(), ids.end());
    for (ValueId id = 0; all && id < std::ssize(graph.values); ++id) {
        if (record.values[id].type && isFloating(record.values[id].type->dtype) && !listed.contains(id))
            ids.push_back(id);
    }
    return ids;
}

/// Each tensor's steepest cell, and one at random.
std::vector<CheckedCell> checkSlopes(Job& job, const Options& options, const std::vector<ValueId>& ids)
{
    const auto& pass = job.backward();
    Random random(options.randomSeed);
    std::vector<CheckedCell> cells;
    ProgressLine progress("Checking tensor", ids.size());
    for (std::size_t i = 0; i < ids.size(); progress.show(++i)) {
        const auto gradient = pass.gradient(ids[i]).toData();
        if (gradient.size() == 0 || pass.plan().uses[ids[i]] == 0)
            continue;
        const auto values = gradient.toDoubles();
        const auto steepest = std::ranges::max_element(values, {}, [](double value) { return std::abs(value); });
        for (const auto position : std::set{steepest - values.begin(),
                 static_cast<std::ptrdiff_t>(random.uniform() * static_cast<double>(values.size()))}) {
            cells.push_back({fmt::format("{}[{}]", job.graph().value(ids[i]).name,
                                 fmt::join(indexOf(position, gradient.shape()), ", ")),
                job.checkGradient(ids[i], position)});
        }
    }
    return cells;
}

Json gradientJson(const std::string& name, const std::optional<Statistics>& statistics)
{
    const auto found = statistics.value_or(Statistics{.minimum = 0, .maximum = 0});
    return {{"name", name}, {"norm", found.norm()}, {"min", found.minimum}, {"max", found.maximum}, {"nan", found.nans},
        {"inf", found.infinities}};
}

Json stepsJson(const Graph& graph, const BackwardRecord& record)
{
    auto steps = Json::array();
    for (const auto& step : record.steps) {
        const auto& layer = graph.layer(step.layer);
        const auto formula = formulaOf(layer);
        Json entry{{"layer", layer.name}, {"op", layer.op}, {"ms", step.milliseconds}, {"gradients", Json::array()},
            {"stops", Json::array()}};
        for (const auto& each : step.contributions) {
            const auto& name = graph.value(each.value).name;
            if (!each.stop.empty()) {
                entry["stops"].push_back({{"name", name}, {"reason", each.stop}});
                continue;
            }
            auto json = gradientJson(name, each.ofGradient);
            json.update({{"sum_norm", each.ofSum->norm()}, {"remaining", each.remaining},
                {"rule", plainText('@' + formula.symbols[each.slot] + " = " + formula.backward[each.slot])}});
            entry["gradients"].push_back(std::move(json));
        }
        steps.push_back(std::move(entry));
    }
    return steps;
}

void printSteps(const Graph& graph, const BackwardRecord& record)
{
    std::vector<Row> rows{{"step", "layer", "op", "time", "gives to", "norm", ""}};
    int number = 0;
    for (const auto& step : record.steps) {
        Row start{std::to_string(++number), graph.layer(step.layer).name, graph.layer(step.layer).op,
            timeText(step.milliseconds)};
        for (const auto& each : step.contributions) {
            auto& row = rows.emplace_back(std::exchange(start, Row(4)));
            row.insert(row.end(),
                {graph.value(each.value).name, each.ofGradient ? numberText(each.ofGradient->norm()) : "",
                    !each.stop.empty()       ? "none: " + each.stop
                        : each.remaining > 0 ? fmt::format("{} more to come", each.remaining)
                                             : ""});
        }
    }
    printLine();
    printTable("rllrlrl", rows);
}

void printGradients(const Graph& graph, const BackwardRecord& record, const std::vector<ValueId>& ids)
{
    std::vector<Row> rows{{"gradient of", "norm", "min", "max", "NaN"}};
    for (const auto id : ids) {
        const auto& found = record.gradients[id];
        rows.push_back(found ? Row{graph.value(id).name, numberText(found->norm()), numberText(found->minimum),
                                   numberText(found->maximum), std::to_string(found->nans)}
                             : Row{graph.value(id).name, "unreached"});
    }
    printLine();
    printTable("lrrrr", rows);
}

void printChecks(const std::vector<CheckedCell>& cells)
{
    std::vector<Row> rows{{"cell", "gradient", "finite difference", ""}};
    for (const auto& [name, slope] : cells)
        rows.push_back(
            {name, numberText(slope.computed, 6), numberText(slope.central(), 6), std::string(nameOf(slope.verdict))});
    printLine();
    printTable("lrrl", rows);
}

} // namespace

void differentiateModel(const Options& options)
{
    if (!options.out.empty() && extensionOf(options.out) != ".npz")
        fail("{}: gradients are saved as a NumPy archive, so the name must end in .npz", options.out);
    if (options.check && precisionNamed(options.precision) != Precision::Full)
        fail("--check cannot tell float16's roundings from faults; check with --precision f32");
    checkOutputs(options);
    Job job(options);
    const auto& graph = job.graph();
    const bool all = options.keep == "all";
    job.passOptions().keepsGradients = all;
    job.passOptions().differentiatesScalars = true;
    job.startBackward(targetOf(options));
    auto& run = job.forward();
    auto& pass = job.backward();
    const auto& objective = pass.objective();
    job.seek(SIZE_MAX, ProgressLine("Step", pass.plan().layers.size()).follower());
    const auto record = pass.record();
    const auto ids = reported(graph, pass, run.record(), all);

    if (!options.out.empty()) {
        std::vector<NamedArray> arrays;
        for (const auto id : ids)
            arrays.push_back({graph.value(id).name, pass.gradient(id).toData()});
        writeNpz(outputAt(options.out, options), arrays);
    }
    const auto checks = options.check ? checkSlopes(job, options, ids) : std::vector<CheckedCell>();
    const auto* spoilt = record.firstNonFinite();
    const auto problems = job.problems();
    if (options.json) {
        auto json = job.toJson();
        json.update({{"of", objective.text}, {"value", objective.valueIn(run)},
            {"forward_ms", run.record().milliseconds()}, {"total_ms", record.milliseconds()},
            {"first_non_finite", spoilt != nullptr ? Json(graph.layer(spoilt->layer).name) : Json()},
            {"problems", problemsJson(graph, problems)}, {"gradients", Json::array()},
            {"steps", stepsJson(graph, record)}});
        for (const auto id : ids)
            json["gradients"].push_back(gradientJson(graph.value(id).name, record.gradients[id]));
        for (const auto& [name, slope] : checks)
            json["checks"].push_back({{"cell", name}, {"gradient", slope.computed}, {"left", slope.left},
                {"right", slope.right}, {"verdict", nameOf(slope.verdict)}});
        printJson(json);
    } else {
        job.print();
        printLine(fmt::format("L = {} = {}", objective.text, numberText(objective.valueIn(run), 6)));
        if (options.steps)
            printSteps(graph, record);
        printGradients(graph, record, ids);
        if (options.check)
            printChecks(checks);
        printLine();
        if (!problems.empty()) {
            printTable("ll", problemRows(graph, problems));
            printLine();
        }
        printLine(fmt::format("Forward {}, backward {}. {}", timeText(run.record().milliseconds()),
            timeText(record.milliseconds()),
            spoilt != nullptr
                ? "The first gradient that is not finite comes from " + graph.layer(spoilt->layer).name + '.'
                : "Every gradient is finite."));
    }
    const auto wrong =
        std::ranges::find_if(checks, [](const auto& cell) { return cell.slope.verdict > Slope::Verdict::Faint; });
    if (wrong != checks.end())
        throw Difference(fmt::format("the gradient of {} is {}, but the finite difference is {}", wrong->name,
            wrong->slope.computed, wrong->slope.central()));
}

} // namespace tensorscope::cli
