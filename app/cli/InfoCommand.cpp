#include "app/cli/Job.h"
#include "core/formats/Weights.h"
#include "core/inspect/Figures.h"
#include "core/session/Facts.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

std::string dtypeText(const Analysis& analysis, ValueId id)
{
    const auto& value = analysis.graph().value(id);
    const auto* type = typeOf(analysis, nullptr, id);
    return value.foreignType.empty() && (value.dtype || type != nullptr)
        ? std::string(nameOf(value.dtype ? *value.dtype : type->dtype))
        : value.foreignType;
}

/// `shape` is as declared, with dynamic axes by name, unless shapes were given; `inferred_shape` is always numbers.
Json tensorsJson(const Analysis& analysis, const std::vector<ValueId>& ids, bool shapesGiven)
{
    auto list = Json::array();
    for (const auto id : ids) {
        const auto& value = analysis.graph().value(id);
        const auto* type = typeOf(analysis, nullptr, id);
        const auto inferred = type != nullptr ? Json(type->shape) : Json();
        auto shape = inferred;
        const bool isNamed = !analysis.symbols.empty() && !analysis.symbols[id].empty();
        const bool isTerminal = value.producer == noLayer || std::ranges::count(analysis.graph().outputs, id) > 0;
        const bool isDeclared = value.shape && (type == nullptr || (!shapesGiven && isTerminal));
        if (isDeclared || isNamed) {
            shape = Json::array();
            for (const auto& [size, name] : isDeclared ? *value.shape : analysis.symbols[id])
                shape.push_back(size >= 0 ? Json(size) : name.empty() ? Json() : Json(name));
        }
        list.push_back(
            {{"name", value.name}, {"dtype", dtypeText(analysis, id)}, {"shape", shape}, {"inferred_shape", inferred}});
    }
    return list;
}

void printAsJson(const Analysis& analysis, bool shapesGiven)
{
    const auto& graph = analysis.graph();
    std::map<std::string, int> operators;
    for (const auto& layer : graph.layers)
        ++operators[operatorName(layer)];
    std::vector<ValueId> inner;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (graph.value(id).producer != noLayer && !graph.value(id).constant)
            inner.push_back(id);
    }
    auto problems = Json::array();
    for (const auto& failure : analysis.inferred.record.failures)
        problems.push_back(failure.message);
    printJson({{"format", analysis.model->format->name}, {"producer", analysis.model->producer},
        {"opsets", analysis.model->vocabularies}, {"nodes", graph.layers.size()},
        {"parameters", analysis.inferred.parameters},
        {"flops", static_cast<std::int64_t>(std::min(analysis.inferred.flops, 9e18))},
        {"inputs", tensorsJson(analysis, graph.inputs, shapesGiven)},
        {"outputs", tensorsJson(analysis, graph.outputs, shapesGiven)},
        {"tensors", tensorsJson(analysis, inner, shapesGiven)}, {"operators", operators},
        {"unsupported", analysis.inferred.unsupported}, {"problems", problems}});
}

void printTerminals(const Analysis& analysis)
{
    const auto& graph = analysis.graph();
    std::vector<Row> rows{{"", "name", "type", "declared", "shape"}};
    for (const auto* ids : {&graph.inputs, &graph.outputs}) {
        for (const auto id : *ids) {
            rows.push_back({ids == &graph.inputs ? "Input" : "Output", graph.value(id).name, dtypeText(analysis, id),
                declaredShapeText(graph.value(id)), shapeTextOf(analysis, nullptr, id)});
        }
    }
    printTable("lllll", rows);
}

void printOperators(const Analysis& analysis)
{
    struct Total {
        int count = 0;
        double parameters = 0;
        double flops = 0;
        bool lacking = false;
    };
    std::map<std::string, Total> totals;
    for (LayerId id = 0; id < std::ssize(analysis.graph().layers); ++id) {
        auto& total = totals[operatorName(analysis.graph().layer(id))];
        ++total.count;
        total.parameters += static_cast<double>(analysis.inferred.layerParameters[id]);
        total.flops += analysis.inferred.record.layers[id].flops;
        total.lacking = total.lacking || analysis.inferred.lacksOperator[id];
    }
    std::vector<std::pair<std::string, Total>> sorted(totals.begin(), totals.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.flops; });
    std::vector<Row> rows{{"operator", "nodes", "parameters", "FLOPs"}};
    for (const auto& [name, total] : sorted) {
        rows.push_back({name, std::to_string(total.count), countText(total.parameters), countText(total.flops),
            total.lacking ? "not supported" : ""});
    }
    printTable("lrrrl", rows);
}

void describeWeights(const Analysis& analysis, const Options& options)
{
    const auto& model = *analysis.model;
    std::vector<ValueId> ids;
    std::vector<Row> rows{{"name", "type", "shape"}};
    for (const auto& layer : model.graph.layers) {
        const auto id = ids.emplace_back(layer.inputs.front());
        rows.push_back({model.graph.value(id).name, dtypeText(analysis, id), declaredShapeText(model.graph.value(id))});
    }
    const auto note = fmt::format("It {} with --weights.", model.format->whyItCannotRun);
    if (options.json) {
        const auto none = Json::array();
        printJson({{"format", model.format->name}, {"nodes", 0}, {"parameters", analysis.inferred.parameters},
            {"flops", 0}, {"inputs", none}, {"outputs", none}, {"unsupported", none},
            {"weights", tensorsJson(analysis, ids, false)}, {"note", note}});
        return;
    }
    printTable("ll",
        {{"Weights", model.name}, {"Format", std::string(model.format->name)},
            {"Parameters", countText(static_cast<double>(analysis.inferred.parameters))}});
    printLine();
    printTable("lll", rows);
    printLine();
    printLine(note);
}

} // namespace

void describeModel(const Options& options)
{
    const auto analysis = analyseModel(options);
    if (holdsOnlyWeights(*analysis.model)) {
        describeWeights(analysis, options);
        return;
    }
    if (options.json) {
        printAsJson(analysis, !options.shapes.empty());
        return;
    }
    std::string format(analysis.model->format->name);
    for (const auto& [vocabulary, version] : analysis.model->vocabularies)
        format += fmt::format(", {} {}", vocabulary == "onnx" ? "opset" : vocabulary, version);
    printTable("ll",
        {{"Model", analysis.model->name}, {"Format", format}, {"Producer", analysis.model->producer},
            {"Nodes", std::to_string(analysis.graph().layers.size())},
            {"Parameters", countText(static_cast<double>(analysis.inferred.parameters))},
            {"Work", flopsText(analysis.inferred.flops)}});
    printLine();
    printTerminals(analysis);
    printLine();
    printOperators(analysis);
    for (const auto& failure : analysis.inferred.record.failures) {
        printLine();
        printLine("Would stop at " + failure.message);
    }
}

} // namespace tensorscope::cli
