// The part of KerasReader for what lies between layers: keras.ops, and TensorFlow's functions in Keras 2.

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/tfjs/KerasFunctions.h"
#include "core/formats/tfjs/KerasLayers.h"
#include "core/formats/tfjs/Nodes.h"
#include "core/graph/Edits.h"

#include <algorithm>

namespace tensorscope::tfjs {
namespace {

bool isLambdaOfTensorFlow(const Json& layer)
{
    return classOf(layer) == "TFOpLambda" || classOf(layer) == "SlicingOpLambda";
}

std::vector<std::string> wordsOf(std::string_view text, char separator = ' ')
{
    std::vector<std::string> words;
    for (const auto word : std::views::split(text, separator))
        words.emplace_back(word.begin(), word.end());
    return words;
}

std::vector<const KerasFunction*> rowsFor(const Json& layer)
{
    const bool isLambda = isLambdaOfTensorFlow(layer);
    auto name = isLambda ? textAt(configOf(layer), "function") : classOf(layer);
    for (const std::string_view module : {"compat.v1.", "__operators__.", "math.", "nn.", "linalg."})
        name.erase(0, name.starts_with(module) ? module.size() : 0);
    std::vector<const KerasFunction*> rows;
    for (const auto& row : kerasFunctions()) {
        if (std::ranges::count(wordsOf(isLambda ? row.inTensorFlow : row.inKeras), name) > 0)
            rows.push_back(&row);
    }
    return rows;
}

/// The arguments of a call, which Keras 3 divides between the call and the configuration.
struct Arguments {
    Arguments(const Json& layer, const Json& node)
    {
        if (node.contains("args")) {
            positional = memberOf(node, "args");
            named = memberOf(node, "kwargs");
            for (const auto& [key, value] : configOf(layer).items())
                named[key] = value;
        } else if (node.is_array() && !node.empty()) {
            // Keras 2 lists the first argument's tensors, each with the other arguments.
            const auto& first = node[0].is_array() ? node[0] : node;
            positional = Json::array({node[0].is_array() && node.size() == 1 ? first : node});
            named = first.size() > 3 ? first[3] : Json();
        }
        named = named.is_object() ? named : Json::object();
        named.erase("name");
    }

    Json positional;
    Json named;
};

/// What a row makes of those.
struct Binding {
    std::vector<Json> inputs;
    Attributes attributes;
};

bool isSameSetting(const Json& given, const Json& wanted)
{
    return given == wanted
        || (given.is_string() && wanted.is_string()
            && caseFolded(given.get<std::string>()) == caseFolded(wanted.get<std::string>()));
}

/// Nothing if an argument is missing, or asks for what the row does not do.
std::optional<Binding> bound(const KerasFunction& row, Arguments arguments)
{
    Binding binding;
    std::size_t position = 0;
    for (auto parameter : wordsOf(row.parameters)) {
        const auto cut = [&](char mark) {
            const auto at = std::min(parameter.find(mark), parameter.size());
            auto rest = parameter.substr(std::min(at + 1, parameter.size()));
            parameter.resize(at);
            return rest;
        };
        const auto usual = cut('=');
        const auto required = cut('!');
        const auto attribute = cut('>');
        Json value;
        for (const auto& name : wordsOf(parameter, '|')) {
            // A first argument that is given by name goes by several.
            for (const auto& each : name == "x" && position == 0 ? wordsOf("x x1") : std::vector{name}) {
                if (arguments.named.contains(each) && value.is_null())
                    value = arguments.named[each];
                arguments.named.erase(each);
            }
        }
        if (parameter.starts_with('*')) {
            const auto& list =
                arguments.positional.size() == 1 ? unwrapped(arguments.positional[0]) : arguments.positional;
            binding.inputs =
                list.is_array() && !isTensor(list) ? list.get<std::vector<Json>>() : std::vector<Json>(1, list);
            position = arguments.positional.size();
            continue;
        }
        if (!parameter.empty() && value.is_null() && position < arguments.positional.size())
            value = arguments.positional[position++];
        if (!required.empty() && !value.is_null() && !isSameSetting(value, Json::parse(required)))
            return std::nullopt;
        if (!required.empty())
            continue;
        if (value.is_null() && usual.empty())
            return std::nullopt;
        value = value.is_null() ? Json::parse(usual) : value;
        if (attribute.empty())
            binding.inputs.push_back(value);
        else if (auto setting =
                     settingOf(attribute.starts_with('[') && value.is_number() ? Json::array({value}) : value))
            binding.attributes[std::string(trimmed(attribute, "[]"))] = *std::move(setting);
        else if (!value.is_null())
            return std::nullopt;
    }
    const auto isIdle = [](const Json& value) { return value.is_null() || value == false; };
    // Of those that are left, Keras 3 has given some the type of its layers.
    if (memberOf(arguments.named, "dtype").is_object())
        arguments.named.erase("dtype");
    arguments.named.erase("trainable");
    return position == arguments.positional.size() && std::ranges::all_of(arguments.named, isIdle)
        ? std::optional(binding)
        : std::nullopt;
}

/// Python's indices as the inputs and the masks of a StridedSlice.
void bindIndices(Binding& binding)
{
    const Json key = unwrapped(binding.inputs.back());
    const auto entries = key.is_array() && !isTensor(key) ? key : Json::array({key});
    constexpr std::size_t mostEntries = 32;
    if (entries.size() > mostEntries)
        fail("it has more than {} indices, which is the limit", mostEntries);
    std::array lists{Json::array(), Json::array(), Json::array()};
    std::map<std::string, std::int64_t> masks;
    for (std::int64_t bit = 1; const auto& entry : entries) {
        const auto& range = classOf(entry) == "__slice__" ? configOf(entry) : entry;
        const bool isRange = range.contains("start");
        const bool isIndex = !isRange && !entry.is_null() && classOf(entry) != "__ellipsis__";
        for (std::size_t part = 0; const auto* name : {"start", "stop", "step"}) {
            const auto& given = isIndex && part == 0 ? entry : memberOf(range, name);
            lists.at(part).push_back(given.is_null() ? Json(part == 2 ? 1 : 0) : given);
            if (isRange && given.is_null() && part < 2)
                masks[part == 0 ? "begin_mask" : "end_mask"] |= bit;
            ++part;
        }
        if (!isRange)
            masks[isIndex ? "shrink_axis_mask" : entry.is_null() ? "new_axis_mask" : "ellipsis_mask"] |= bit;
        bit *= 2;
    }
    binding.inputs.pop_back();
    binding.inputs.insert(binding.inputs.end(), lists.begin(), lists.end());
    binding.attributes.insert(masks.begin(), masks.end());
}

/// Gives the number of parts. Keras 3 lists where they begin, and TensorFlow their sizes.
std::int64_t bindParts(Binding& binding, Layer& layer, bool listsStarts)
{
    const Json parts = unwrapped(binding.inputs[1]);
    if (parts.is_number()) {
        binding.inputs = {binding.inputs[2], binding.inputs[0]};
        return integerOf(parts);
    }
    layer.op = "SplitV";
    if (listsStarts) {
        Shape sizes;
        for (std::int64_t start = 0; const auto& part : parts) {
            const auto next = std::clamp<std::int64_t>(integerOf(part), -maximumElements, maximumElements);
            if (next < start)
                fail("it splits at a place that is negative or out of order, which is not supported");
            sizes.push_back(next - std::exchange(start, next));
        }
        sizes.push_back(-1);
        binding.inputs[1] = sizes;
    }
    return std::ssize(unwrapped(binding.inputs[1]));
}

/// Numbers in nested lists, as float32 if any is written with a point. A size that is open becomes `open`.
Data arrayOf(const Json& wrapped, double open)
{
    Shape shape;
    for (const auto* list = &unwrapped(wrapped); list->is_array(); list = &unwrapped(list->front())) {
        shape.push_back(std::ssize(*list));
        if (list->empty())
            break;
    }
    std::vector<double> numbers;
    auto dtype = DType::Int32;
    const std::function<void(const Json&)> collect = [&](const Json& json) {
        const auto& item = unwrapped(json);
        if (item.is_array()) {
            std::ranges::for_each(item, collect);
            return;
        }
        numbers.push_back(item.is_null() ? open : item.is_boolean() ? double(item.get<bool>()) : numberOf(item));
        const bool isLong = dtype == DType::Int32 && std::abs(numbers.back()) > INT32_MAX;
        dtype = item.is_number_float() || item.is_string() ? DType::Float32
            : item.is_boolean()                            ? DType::Bool
            : isLong                                       ? DType::Int64
                                                           : dtype;
    };
    collect(wrapped);
    return Data::of(numbers, shape).converted(dtype);
}

} // namespace

bool isOperation(const Json& layer, const Json* node, int version)
{
    if (node == nullptr || isLambdaOfTensorFlow(layer) || classOf(layer) == "TensorFlowOpLayer")
        return node != nullptr;
    if (const auto module = textAt(layer, "module"); !module.empty())
        return module.starts_with("keras.src.ops");
    // An .h5 has no modules. Only layers have this setting, and some of them share their names with operations.
    const auto& config = configOf(layer);
    if (version < 3 || config.contains("trainable") || !node->contains("args"))
        return false;
    if (classOf(layer) == "Dot" || classOf(layer) == "Average")
        return classOf(layer) == "Dot" ? !config.contains("axes") : config.contains("axis");
    return std::ranges::any_of(
        rowsFor(layer), [&](const auto* row) { return bound(*row, {layer, *node}).has_value(); });
}

std::string KerasReader::operandFor(const KerasSite& site, const LayerUse& use, const Layer& reader, const Json& given)
{
    if (given.is_null())
        return {};
    const bool isConstant = given.is_array() && given.size() >= 3 && given[0] == "_CONSTANT_VALUE";
    const auto& json = isConstant ? given[2] : given;
    const auto tensors = tensorsIn(json);
    if (tensors.empty())
        return literal(site, reader.name, arrayOf(json, reader.vocabulary == "onnx" ? 1 : -1)).value;
    if (isTensor(json))
        return use.signalOf(tensors.front()).value;
    // A list of sizes, of which some are computed.
    Layer list{unusedName(reader.name + "/list"), "tensorflow", "Pack", 1};
    for (const auto& item : unwrapped(json))
        list.inputs.push_back(site.builder->valueNamed(operandFor(site, use, reader, item)));
    return finished(site, std::move(list), 1)[0].value;
}

Signals KerasReader::applyNode(const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use)
{
    const auto& definition = memberOf(configOf(layer), "node_def");
    const auto node = readNodes({&definition, 1}).front();
    Layer result{.name = name, .vocabulary = "tensorflow", .op = node.op, .version = 1, .attributes = node.attributes};
    auto next = use.arguments.begin();
    for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
        const auto& constant = memberOf(memberOf(configOf(layer), "constants"), std::to_string(slot));
        if (constant.is_null() && next == use.arguments.end())
            fail("the layer {} is given too few tensors", name);
        result.inputs.push_back(site.builder->valueNamed(
            constant.is_null() ? (next++)->value : literal(site, name, arrayOf(constant, -1)).value));
    }
    const auto stated = attributeIn<std::int64_t>(node.attributes, node.op == "Unpack" ? "num" : "num_split");
    result.attributes["trainable"] = std::int64_t{0};
    return finished(site, std::move(result), std::max(use.outputsRead, stated.value_or(1)));
}

Signals KerasReader::applyOperation(
    const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use)
{
    if (classOf(layer) == "TensorFlowOpLayer")
        return applyNode(site, layer, name, use);
    const bool isLambda = isLambdaOfTensorFlow(layer);
    for (const auto* row : rowsFor(layer)) {
        auto binding = bound(*row, {layer, *use.node});
        if (!binding)
            continue;
        const auto dot = row->op.find('.');
        Layer result{name, std::string(dot == std::string_view::npos ? "tensorflow" : row->op.substr(0, dot)),
            std::string(row->op.substr(dot + 1))};
        constexpr int opset = 13;
        result.version = result.vocabulary == "keras" ? m_dialect.version : result.vocabulary == "onnx" ? opset : 1;
        auto outputs = use.outputsRead;
        naming("the layer " + name, [&] {
            if (result.op == "StridedSlice")
                bindIndices(*binding);
            else if (result.op == "Split")
                outputs = std::max(outputs, bindParts(*binding, result, !isLambda));
            for (const auto& input : binding->inputs)
                result.inputs.push_back(site.builder->valueNamed(operandFor(site, use, result, input)));
        });
        result.attributes = std::move(binding->attributes);
        // Its numbers are written in the model's code, and are no weights.
        result.attributes["trainable"] = std::int64_t{0};
        return finished(site, std::move(result), outputs);
    }
    // It is drawn, and refused under its own name.
    auto result = begun(layer, name, use.options);
    result.op = isLambda ? "tf." + textAt(configOf(layer), "function") : "ops." + classOf(layer);
    auto read = use.arguments;
    for (const auto& signals : use.named | std::views::values)
        read.insert(read.end(), signals.begin(), signals.end());
    for (const auto& signal : read)
        result.inputs.push_back(site.builder->valueNamed(signal.value));
    return finished(site, std::move(result), use.outputsRead);
}

} // namespace tensorscope::tfjs
