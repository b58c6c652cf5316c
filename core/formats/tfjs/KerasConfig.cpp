#include "core/formats/tfjs/KerasConfig.h"

#include "core/formats/tfjs/Assembly.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::tfjs {
namespace {

/// False if anything but numbers is there. An open size is -1.
bool collectNumbers(const Json& wrapped, std::vector<double>& numbers)
{
    const auto& json = unwrapped(wrapped);
    if (json.is_array())
        return std::ranges::all_of(json, [&](const Json& item) { return collectNumbers(item, numbers); });
    numbers.push_back(json.is_number() ? json.get<double>() : -1);
    return json.is_number() || json.is_null();
}

/// ["layer", call, output], perhaps with named arguments after it.
bool isReference(const Json& json)
{
    return json.is_array() && json.size() >= 3 && json[0].is_string() && json[1].is_number();
}

/// `named` gets the named arguments that follow a reference.
void collectTensors(const Json& json, std::vector<KerasTensor>& tensors, const Json** named = nullptr)
{
    if (const auto& history = memberOf(memberOf(json, "config"), "keras_history"); isReference(history)) {
        collectTensors(history, tensors);
    } else if (isReference(json)) {
        if (json[0] != "_CONSTANT_VALUE")
            tensors.push_back({json[0].get<std::string>(), integerOf(json[1]), integerOf(json[2])});
        if (named != nullptr && json.size() > 3)
            *named = &json[3];
    } else if (json.is_structured()) {
        for (const auto& item : json)
            collectTensors(item, tensors, named);
    }
}

KerasCall kerasCallOf(const Json& node)
{
    KerasCall call{.node = &node};
    const auto* named = &memberOf(node, "kwargs");
    if (!node.contains("args"))
        collectTensors(node, call.arguments, &named);
    for (const auto& argument : listAt(node, "args"))
        collectTensors(argument, call.arguments);
    for (const auto& [key, value] : named->items()) {
        const bool isOperand = key == "x" || key == "inputs";
        std::vector<KerasTensor> tensors;
        collectTensors(value, tensors);
        if (isOperand)
            std::ranges::copy(tensors, std::back_inserter(call.arguments));
        else if (!tensors.empty() || value.is_null())
            call.named[key] = tensors;
        else if (auto option = settingOf(value))
            call.options[key == "training" ? "called_with_training" : key] = *std::move(option);
    }
    return call;
}

} // namespace

const Json& unwrapped(const Json& json)
{
    const auto& config = memberOf(json, "config");
    for (const auto* inside : {&memberOf(config, "value"), &memberOf(json, "items"), &memberOf(json, "value")}) {
        if (!inside->is_null())
            return *inside;
    }
    return config.is_string() ? config : json;
}

std::optional<Attribute> settingOf(const Json& wrapped)
{
    const auto& json = unwrapped(wrapped);
    if (json.is_boolean())
        return std::int64_t{json.get<bool>() ? 1 : 0};
    if (json.is_number())
        return json.is_number_integer() ? Attribute(json.get<std::int64_t>()) : Attribute(json.get<double>());
    if (json.is_string())
        return json.get<std::string>();
    if (json.contains("class_name"))
        return classOf(json);
    std::vector<double> numbers;
    if (!json.is_array() || !collectNumbers(json, numbers))
        return std::nullopt;
    if (std::ranges::all_of(numbers, [](double each) { return each == std::trunc(each) && std::abs(each) < 0x1p53; }))
        return std::vector<std::int64_t>(numbers.begin(), numbers.end());
    return numbers;
}

bool isTensor(const Json& json)
{
    return isReference(json) || isReference(memberOf(configOf(json), "keras_history"));
}

const Json& configOf(const Json& layer)
{
    return memberOf(layer, "config");
}

std::string classOf(const Json& layer)
{
    auto name = textAt(layer, "class_name");
    return name == "BatchNormalizationV1" ? "BatchNormalization" : name;
}

std::string layerNameOf(const Json& layer)
{
    const auto name = textAt(layer, "name");
    return name.empty() ? textAt(configOf(layer), "name") : name;
}

bool isModel(const Json& layer)
{
    const auto name = classOf(layer);
    return name == "Sequential" || name == "Functional" || name == "Model";
}

std::span<const Json> layersOf(const Json& model)
{
    return configOf(model).is_array() ? listAt(model, "config") : listAt(configOf(model), "layers");
}

Attributes settingsOf(const Json& config)
{
    Attributes settings;
    for (const auto& [key, value] : config.items()) {
        if (!config.is_object() || key == "name" || key == "dtype" || key.ends_with("_initializer")
            || key.ends_with("_regularizer") || key.ends_with("_constraint") || key.starts_with("batch_"))
            continue;
        if (auto setting = settingOf(value))
            settings[key] = *std::move(setting);
    }
    return settings;
}

std::vector<KerasCall> callsOf(const Json& layer)
{
    std::vector<KerasCall> calls;
    const auto& nodes = memberOf(layer, "inbound_nodes");
    if (isReference(nodes))
        return {kerasCallOf(nodes)};
    std::ranges::transform(listAt(layer, "inbound_nodes"), std::back_inserter(calls), kerasCallOf);
    return calls;
}

std::vector<KerasTensor> tensorsIn(const Json& structure)
{
    std::vector<KerasTensor> tensors;
    collectTensors(structure, tensors);
    return tensors;
}

KerasDialect dialectOf(std::string_view version, const Json& model)
{
    const auto layers = layersOf(model);
    const bool looksLikeThird =
        std::ranges::any_of(layers, [](const Json& layer) { return configOf(layer).contains("batch_shape"); });
    const bool isTensorFlowJs = version.starts_with("tfjs");
    const auto afterMajor = version.substr(version.find('.') + 1);
    const auto minor = spelledNumber<int>(afterMajor.substr(0, afterMajor.find('.'))).value_or(0);
    const bool predatesCentres = version.starts_with("2.0.") || version.starts_with("2.1.")
        || (version.starts_with("2.2.") && version != "2.2.4-tf");
    return {version.starts_with("3.") || (version.empty() && looksLikeThird) ? 3 : 2, isTensorFlowJs,
        !isTensorFlowJs && !predatesCentres, version.starts_with("3.") && minor >= 8};
}

Value declaredInputOf(const Json& layer)
{
    const auto& config = configOf(layer);
    const auto type = textAt(config, "dtype");
    Value value{.dtype = dtypeNamed(type.empty() || isModel(layer) ? "float32" : type)};
    value.foreignType = value.dtype ? "" : type;
    if (isModel(layer) && !layersOf(layer).empty())
        value = declaredInputOf(layersOf(layer).front());
    for (const auto* key : {"batch_shape", "batch_input_shape", "build_input_shape"}) {
        const auto sizes = settingOf(memberOf(config, key));
        if (const auto* list = sizes ? std::get_if<Shape>(&*sizes) : nullptr; list != nullptr && !value.shape)
            value.shape = inputDimensions(*list);
    }
    return value;
}

} // namespace tensorscope::tfjs
