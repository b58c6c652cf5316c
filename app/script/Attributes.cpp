#include "app/script/Attributes.h"

#include "app/script/Context.h"
#include "core/graph/Edits.h"

#include <QFile>
#include <QJSValueIterator>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tensorscope::script {

namespace {

/// JavaScript cannot tell 1 from 1.0, and a saved file must.
constexpr std::string_view floatingAttributes[]{"activation_alpha", "activation_beta", "alpha", "beta", "bias", "clip",
    "cubic_coeff_a", "epsilon", "extrapolation_value", "gamma", "high", "lambd", "low", "mean", "momentum", "ratio",
    "scale", "scales", "seed", "softcap", "spatial_scale", "value_float", "value_floats"};

constexpr std::pair<std::string_view, int> newerOperators[]{{"Attention", 23}, {"RMSNormalization", 23},
    {"RotaryEmbedding", 23}, {"Swish", 24}, {"TensorScatter", 24}, {"BitCast", 26}, {"CumProd", 26}};

bool isWhole(const QJSValue& value)
{
    return value.isBool()
        || (value.isNumber() && std::abs(value.toNumber()) < 0x1p62
            && std::trunc(value.toNumber()) == value.toNumber());
}

template <typename T>
std::vector<T> listOf(const QJSValueList& items)
{
    std::vector<T> list;
    for (const auto& item : items) {
        if constexpr (std::is_same_v<T, std::string>)
            list.push_back(item.toString().toStdString());
        else
            list.push_back(static_cast<T>(item.toNumber()));
    }
    return list;
}

Attribute attributeOf(const std::string& name, const QJSValue& value)
{
    const bool isFloating = std::ranges::count(floatingAttributes, name) > 0;
    if (Handle::isOne(value))
        return constantOf(Context::unwrap<Traced>(value).tensor.toData());
    const auto items = value.isArray() ? itemsOf(value) : QJSValueList{value};
    const auto oneOrAll = [&](auto list) { return value.isArray() ? Attribute(list) : Attribute(list.front()); };
    if (!isFloating && std::ranges::all_of(items, isWhole))
        return oneOrAll(listOf<std::int64_t>(items));
    if (std::ranges::all_of(items, &QJSValue::isNumber))
        return oneOrAll(listOf<double>(items));
    if (std::ranges::all_of(items, &QJSValue::isString))
        return oneOrAll(listOf<std::string>(items));
    fail("the attribute {} must be a number, text, a list of those, or a tensor", name);
}

/// By name, an operator's forms from the oldest on: [since, most inputs or -1, [attributes]].
const nlohmann::json& specifiedForms()
{
    static const auto forms = [] {
        QFile file(":/script/operator-forms.json");
        if (!file.open(QIODevice::ReadOnly))
            fail("the prelude lacks operator-forms.json");
        return nlohmann::json::parse(file.readAll().toStdString());
    }();
    return forms;
}

} // namespace

void expectAsSpecified(const Layer& layer, int inputs)
{
    nlohmann::json form;
    const auto name = layer.vocabulary == "onnx" ? layer.op : layer.vocabulary + '.' + layer.op;
    for (const auto& each : specifiedForms().value(name, nlohmann::json())) {
        if (each[0] <= layer.version)
            form = each;
    }
    if (form.is_null())
        return;
    if (const int most = form[1]; most >= 0 && inputs > most)
        fail("{} takes at most {} input{}, not {}", name, most, most == 1 ? "" : "s", inputs);
    const std::vector<std::string> known = form[2];
    for (const auto& [attribute, value] : layer.attributes) {
        if (std::ranges::count(known, attribute) == 0)
            fail("{} has no attribute {} in opset {}; it has {}", name, attribute, layer.version,
                known.empty() ? "none" : fmt::to_string(fmt::join(known, ", ")));
    }
}

Layer layerNamed(const std::string& op, int version)
{
    const auto dot = op.rfind('.');
    if (dot != std::string::npos)
        return {.vocabulary = op.substr(0, dot), .op = op.substr(dot + 1), .version = std::max(version, 1)};
    const auto* newer = std::ranges::find(newerOperators, op, [](const auto& each) { return each.first; });
    const auto usual = newer != std::end(newerOperators) ? newer->second : tracedOnnxVersion;
    return {.vocabulary = "onnx", .op = op, .version = version > 0 ? version : usual};
}

std::map<std::string, Attribute, std::less<>> attributesOf(const QJSValue& object)
{
    std::map<std::string, Attribute, std::less<>> attributes;
    if (!object.isObject())
        return attributes;
    for (QJSValueIterator member(object); member.next();) {
        if (const auto name = member.name().toStdString(); !member.value().isUndefined())
            attributes[name] = attributeOf(name, member.value());
    }
    return attributes;
}

} // namespace tensorscope::script
