#include "app/cli/Job.h"
#include "app/session/Facts.h"
#include "app/session/Figures.h"
#include "core/formats/Weights.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

std::string dtypeText(const Study& study, ValueId id)
{
    const auto& value = study.graph().value(id);
    const auto* type = typeOf(study, nullptr, id);
    return value.dtype || type != nullptr ? std::string(nameOf(value.dtype ? *value.dtype : type->dtype))
                                          : value.foreignType;
}

/// `shape` is as declared, with dynamic axes by name, unless shapes were given; `inferred_shape` is always numbers.
Json tensorsJson(const Study& study, const std::vector<ValueId>& ids, bool shapesGiven)
{
    auto list = Json::array();
    for (const auto id : ids) {
        const auto& value = study.graph().value(id);
        const auto* type = typeOf(study, nullptr, id);
        const auto inferred = type != nullptr ? Json(type->shape) : Json();
        auto shape = inferred;
        const bool isNamed = !study.symbols.empty() && !study.symbols[id].empty();
        const bool isTerminal = value.producer == noLayer || std::ranges::count(study.graph().outputs, id) > 0;
        const bool isDeclared = value.shape && (type == nullptr || (!shapesGiven && isTerminal));
        if (isDeclared || isNamed) {
            shape = Json::array();
            for (const auto& [size, name] : isDeclared ? *value.shape : study.symbols[id])
                shape.push_back(size >= 0 ? Json(size) : name.empty() ? Json() : Json(name));
        }
        list.push_back(
            {{"name", value.name}, {"dtype", dtypeText(study, id)}, {"shape", shape}, {"inferred_shape", inferred}});
    }
    return list;
}

void printAsJson(const Study& study, bool shapesGiven)
{
    const auto& graph = study.graph();
    std::map<std::string, int> operators;
    for (const auto& layer : graph.layers)
        ++operators[operatorName(layer)];
    std::vector<ValueId> inner;
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (graph.value(id).producer != noLayer && !graph.value(id).constant)
            inner.push_back(id);
    }
    auto problems = Json::array();
    for (const auto& failure : study.survey.record.failures)
        problems.push_back(failure.message);
    printJson({{"format", study.model->format}, {"producer", study.model->producer},
        {"opsets", study.model->vocabularies}, {"nodes", graph.layers.size()}, {"parameters", study.survey.parameters},
        {"flops", static_cast<std::int64_t>(std::min(study.survey.flops, 9e18))},
        {"inputs", tensorsJson(study, graph.inputs, shapesGiven)},
        {"outputs", tensorsJson(study, graph.outputs, shapesGiven)},
        {"tensors", tensorsJson(study, inner, shapesGiven)}, {"operators", operators},
        {"unsupported", study.survey.unsupported}, {"problems", problems}});
}

void printTerminals(const Study& study)
{
    const auto& graph = study.graph();
    std::vector<Row> rows{{"", "name", "type", "declared", "shape"}};
    for (const auto* ids : {&graph.inputs, &graph.outputs}) {
        for (const auto id : *ids) {
            rows.push_back({ids == &graph.inputs ? "Input" : "Output", graph.value(id).name, dtypeText(study, id),
                declaredShapeText(graph.value(id)), shapeTextOf(study, nullptr, id)});
        }
    }
    printTable("lllll", rows);
}

void printOperators(const Study& study)
{
    struct Total {
        int count = 0;
        double parameters = 0;
        double flops = 0;
        bool lacking = false;
    };
    std::map<std::string, Total> totals;
    for (LayerId id = 0; id < std::ssize(study.graph().layers); ++id) {
        auto& total = totals[operatorName(study.graph().layer(id))];
        ++total.count;
        total.parameters += static_cast<double>(study.survey.layerParameters[id]);
        total.flops += study.survey.record.layers[id].flops;
        total.lacking = total.lacking || study.survey.lacksOperator[id];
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

void describeWeights(const Study& study, const Options& options)
{
    const auto& model = *study.model;
    std::vector<ValueId> ids;
    std::vector<Row> rows{{"name", "type", "shape"}};
    for (const auto& layer : model.graph.layers) {
        const auto id = ids.emplace_back(layer.inputs.front());
        rows.push_back({model.graph.value(id).name, dtypeText(study, id), declaredShapeText(model.graph.value(id))});
    }
    const auto note = "It " + whyItCannotRun(model) + " with --weights.";
    if (options.json) {
        const auto none = Json::array();
        printJson({{"format", model.format}, {"nodes", 0}, {"parameters", study.survey.parameters}, {"flops", 0},
            {"inputs", none}, {"outputs", none}, {"unsupported", none}, {"weights", tensorsJson(study, ids, false)},
            {"note", note}});
        return;
    }
    printTable("ll",
        {{"Weights", model.name}, {"Format", model.format},
            {"Parameters", countText(static_cast<double>(study.survey.parameters))}});
    printLine();
    printTable("lll", rows);
    printLine();
    printLine(note);
}

} // namespace

void describeModel(const Options& options)
{
    const auto study = studyModel(options);
    if (holdsOnlyWeights(*study.model)) {
        describeWeights(study, options);
        return;
    }
    if (options.json) {
        printAsJson(study, !options.shapes.empty());
        return;
    }
    auto format = study.model->format;
    for (const auto& [vocabulary, version] : study.model->vocabularies)
        format += fmt::format(", {} {}", vocabulary == "onnx" ? "opset" : vocabulary, version);
    printTable("ll",
        {{"Model", study.model->name}, {"Format", format}, {"Producer", study.model->producer},
            {"Nodes", std::to_string(study.graph().layers.size())},
            {"Parameters", countText(static_cast<double>(study.survey.parameters))},
            {"Work", flopsText(study.survey.flops)}});
    printLine();
    printTerminals(study);
    printLine();
    printOperators(study);
    for (const auto& failure : study.survey.record.failures) {
        printLine();
        printLine("Would stop at " + failure.message);
    }
}

} // namespace tensorscope::cli
