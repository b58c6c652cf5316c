#pragma once

#include "core/formats/tflite/TfliteFormat.h"
#include "core/graph/GraphBuilder.h"
#include "tests/support/Checks.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tensorscope::test {

/// A line of a .jsonl file in tests/data, which a maker in tests/makers writes.
struct Case {
    Layer layer;
    std::vector<std::optional<Data>> inputs;
    std::vector<Data> outputs;
};

template <typename T>
std::vector<T> listOf(const QJsonValue& json)
{
    std::vector<T> values;
    for (const auto& element : json.toArray())
        values.push_back(element.toVariant().value<T>());
    return values;
}

inline Data arrayOf(const QJsonValue& json)
{
    const auto dtype = *dtypeNamed(json["dtype"].toString().toStdString());
    const auto values =
        isFloating(dtype) ? Data::of(listOf<double>(json["values"])) : Data::of(listOf<std::int64_t>(json["values"]));
    return values.converted(dtype).reshaped(listOf<std::int64_t>(json["shape"]));
}

inline Constant constantOf(const Data& data)
{
    return {data.dtype(), data.shape(), [data] { return data; }};
}

inline Attribute attributeOf(const QJsonObject& json)
{
    if (json.contains("int"))
        return std::int64_t{json["int"].toInteger()};
    if (json.contains("float"))
        return json["float"].toVariant().toDouble();
    if (json.contains("strs")) {
        std::vector<std::string> texts;
        for (const auto& text : listOf<QString>(json["strs"]))
            texts.push_back(text.toStdString());
        return texts;
    }
    if (json.contains("str"))
        return json["str"].toString().toStdString();
    if (json.contains("ints"))
        return listOf<std::int64_t>(json["ints"]);
    if (json.contains("floats"))
        return listOf<double>(json["floats"]);
    return constantOf(arrayOf(json["tensor"]));
}

inline QByteArray tfliteFileOf(const QJsonDocument& json)
{
    return QByteArray::fromBase64(json["tflite"].toString().toLatin1());
}

/// Such a case is a whole file of one layer, with the arrays for those of its inputs that are no weights.
inline void takeTfliteLayer(const QJsonDocument& json, Case& given)
{
    const auto file = tfliteFileOf(json);
    const auto bytes = std::as_bytes(std::span(file));
    const auto graph =
        readTflite(std::make_shared<const Source>(std::vector(bytes.begin(), bytes.end()), "case")).graph;
    const auto fed = std::exchange(given.inputs, {});
    given.layer.vocabulary = "tflite";
    given.layer.version = 1;
    given.layer.attributes = graph.layer(0).attributes;
    for (const auto id : graph.layer(0).inputs) {
        const auto place = std::ranges::find(graph.inputs, id);
        given.inputs.push_back(place != graph.inputs.end() ? fed[place - graph.inputs.begin()]
                : id != noValue                            ? std::optional(graph.value(id).constant->load())
                                                           : std::nullopt);
    }
}

inline std::vector<Case> readCases(const std::string& fileName)
{
    std::vector<Case> cases;
    QFile file(sourceFile("tests/data/" + fileName));
    if (!file.open(QIODevice::ReadOnly))
        fail("{} could not be opened", fileName);
    while (!file.atEnd()) {
        const auto json = QJsonDocument::fromJson(file.readLine());
        auto& [layer, inputs, outputs] = cases.emplace_back();
        const auto op = json["op"].toString();
        layer = {.name = fmt::format("{}:{}", fileName, cases.size()),
            .vocabulary = op.contains('.') ? op.section('.', 0, -2).toStdString() : "onnx",
            .op = op.section('.', -1).toStdString(),
            .version = json["version"].toInt()};
        const auto attributes = json["attributes"].toObject();
        for (const auto& name : attributes.keys())
            layer.attributes[name.toStdString()] = attributeOf(attributes[name].toObject());
        for (const auto& parameter : listOf<QString>(json["parameters"]))
            layer.parameters.push_back(parameter.toStdString());
        for (const auto& input : json["inputs"].toArray())
            inputs.push_back(input.isNull() ? std::nullopt : std::optional(arrayOf(input)));
        for (const auto& output : json["outputs"].toArray())
            outputs.push_back(arrayOf(output));
        if (json["tflite"].isString())
            takeTfliteLayer(json, cases.back());
    }
    return cases;
}

inline std::vector<Case> readCases()
{
    std::vector<Case> cases;
    for (const auto* fileName : {"operators.jsonl", "quantised.jsonl", "microsoft.jsonl", "tensorflow.jsonl",
             "keras.jsonl", "aten.jsonl", "tflite.jsonl"})
        std::ranges::move(readCases(fileName), std::back_inserter(cases));
    return cases;
}

/// A model of the case's one layer, whose inputs are constants that a run may replace.
inline std::shared_ptr<const Model> modelOf(const Case& given)
{
    GraphBuilder builder;
    auto layer = given.layer;
    for (const auto& input : given.inputs) {
        layer.inputs.push_back(input ? builder.valueNamed(fmt::format("x{}", layer.inputs.size())) : noValue);
        if (input)
            builder.value(layer.inputs.back()).constant = constantOf(*input);
    }
    while (layer.outputs.size() < given.outputs.size()) {
        layer.outputs.push_back(builder.valueNamed(fmt::format("y{}", layer.outputs.size())));
        builder.addOutput(layer.outputs.back());
    }
    builder.addLayer(std::move(layer));
    return std::make_shared<Model>(Model{.graph = std::move(builder).finish()});
}

} // namespace tensorscope::test
