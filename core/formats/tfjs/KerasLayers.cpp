#include "core/formats/tfjs/KerasLayers.h"

#include "core/formats/tfjs/KerasRestraints.h"
#include "core/graph/Edits.h"
#include "core/tensor/Error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope::tfjs {
namespace {

/// The layers whose result has their input's steps, and so its mask.
constexpr std::string_view maskKeepers[]{"Activation", "ActivityRegularization", "AdditiveAttention", "AlphaDropout",
    "Attention", "BatchNormalization", "Dense", "Dropout", "ELU", "GaussianDropout", "GaussianNoise",
    "GroupNormalization", "GroupedQueryAttention", "Identity", "LayerNormalization", "LeakyReLU", "MultiHeadAttention",
    "PReLU", "ReLU", "Softmax", "SpatialDropout1D", "ThresholdedReLU", "TimeDistributed", "UnitNormalization"};
/// Those of them that do not keep it in TensorFlow.js.
constexpr std::string_view maskDroppers[]{"ELU", "LeakyReLU", "Softmax", "ThresholdedReLU"};
constexpr std::string_view maskMergers[]{"Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract"};

bool isOn(const Attributes& settings, std::string_view name)
{
    return attributeIn<std::int64_t>(settings, name).value_or(0) != 0;
}

/// 0 for a layer that is not recurrent.
std::int64_t stateCountOf(const Layer& layer)
{
    const auto kind = layer.op == "RNN" ? attributeIn<std::string>(layer.attributes, "cell").value_or("") : layer.op;
    if (kind == "LSTM" || kind == "LSTMCell" || kind == "ConvLSTM2D")
        return 2;
    return layer.op == "GRU" || layer.op == "SimpleRNN" || layer.op == "RNN" ? 1 : 0;
}

/// An argument that is given by its name or at its position; one without a value if neither.
Signal argumentOf(const LayerUse& use, const std::string& name, std::size_t position = SIZE_MAX)
{
    if (const auto found = use.named.find(name); found != use.named.end() && !found->second.empty())
        return found->second.front();
    return position < use.arguments.size() ? use.arguments[position] : Signal();
}

/// Keras 3 passes a mask as an argument; before that it came with its tensor.
std::string maskFor(const LayerUse& use, const std::string& name, const Signal& tensor)
{
    const auto given = argumentOf(use, name).value;
    return given.empty() && use.heedsMask ? tensor.mask : given;
}

Signals initialStatesOf(const LayerUse& use)
{
    const auto found = use.named.find("initial_state");
    if (found != use.named.end() && !found->second.empty())
        return found->second;
    return {use.arguments.begin() + (use.arguments.empty() ? 0 : 1), use.arguments.end()};
}

/// The inputs that come before a layer's weights, and those that come after them.
std::pair<std::vector<std::string>, std::vector<std::string>> dataInputsOf(const Layer& layer, const LayerUse& use)
{
    const auto first = argumentOf(use, hasHeads(layer.op) ? "query" : "sequences", 0);
    if (layer.op == "Attention" || layer.op == "AdditiveAttention") {
        const auto value = argumentOf(use, "value", 1);
        const auto given = use.named.find("mask");
        const bool isGiven = given != use.named.end() && given->second.size() > 1;
        return {{first.value, value.value, argumentOf(use, "key", 2).value},
            {isGiven ? given->second[0].value : first.mask, isGiven ? given->second[1].value : value.mask}};
    }
    if (hasHeads(layer.op)) {
        const auto [value, key] = std::pair(argumentOf(use, "value", 1), argumentOf(use, "key", 2));
        return {{first.value, value.value, key.value},
            {argumentOf(use, "attention_mask").value, maskFor(use, "query_mask", first),
                maskFor(use, "value_mask", value), maskFor(use, "key_mask", key)}};
    }
    std::vector<std::string> names;
    if (stateCountOf(layer) > 0 || layer.op == "GlobalAveragePooling1D") {
        names.push_back(maskFor(use, "mask", first));
        std::ranges::transform(initialStatesOf(use), std::back_inserter(names), &Signal::value);
        return {{first.value}, names};
    }
    std::ranges::transform(use.arguments, std::back_inserter(names), &Signal::value);
    return {names, {layer.op == "Softmax" ? argumentOf(use, "mask").value : ""}};
}

/// Sets what TensorFlow.js does, where that is not what the configuration means to Keras.
void followTensorFlowJs(Layer& layer)
{
    if (layer.op == "DepthwiseConv2D")
        layer.attributes.erase("dilation_rate");
    if (layer.op == "Dot")
        layer.attributes["epsilon"] = 1e-7;
    if (layer.op == "CenterCrop" || stateCountOf(layer) > 0)
        layer.attributes["tensorflow_js"] = std::int64_t{1};
}

} // namespace

std::string KerasReader::unusedName(const std::string& wanted)
{
    const auto count = ++m_uses[wanted];
    return count == 1 ? wanted : unusedName(fmt::format("{}_call{}", wanted, count));
}

std::string KerasReader::nameForUse(const KerasSite& site, const Json& layer)
{
    auto name = layerNameOf(layer);
    if (name.empty() || classOf(layer).empty())
        fail("a layer of {} lacks a name or a class_name", site.place.models.back());
    if (m_owners.try_emplace(name, &layer).first->second != &layer && !site.scope.empty())
        name = fmt::format("{}/{}", fmt::join(site.scope, "/"), name);
    return unusedName(name);
}

Signal KerasReader::literal(const KerasSite& site, const std::string& owner, const Data& data)
{
    const auto name = unusedName(owner + "/constant");
    site.builder->value(site.builder->valueNamed(name)).constant = constantOf(data);
    return {name};
}

Layer KerasReader::begun(const Json& layer, const std::string& name, const Attributes& options) const
{
    Layer result{name, "keras", classOf(layer), m_dialect.version};
    result.attributes = settingsOf(configOf(layer));
    for (const auto& [key, option] : options)
        result.attributes[key] = option;
    // Its integers would be taken for the weights themselves.
    if (const auto& policy = memberOf(configOf(layer), "dtype"); classOf(policy).find("Quantized") != std::string::npos
        || !textAt(configOf(policy), "mode").empty() || !memberOf(configOf(layer), "quantization_config").is_null())
        result.op = "Quantized" + result.op;
    if (!m_dialect.centresPixels && (result.op == "UpSampling2D" || result.op == "Resizing"))
        result.attributes["half_pixel_centers"] = std::int64_t{0};
    if (m_dialect.isTensorFlowJs)
        followTensorFlowJs(result);
    return result;
}

Signals KerasReader::finished(const KerasSite& site, Layer layer, std::int64_t outputs, const std::string& mask)
{
    m_assembly.count(std::min(outputs, mostExpandedLayers + 1));
    Signals results;
    for (std::int64_t index = 0; index < outputs; ++index) {
        results.push_back({index == 0 ? layer.name : fmt::format("{}:{}", layer.name, index), index == 0 ? mask : ""});
        layer.outputs.push_back(site.builder->valueNamed(results.back().value));
    }
    if (layer.op == "Masking" || (layer.op == "Embedding" && isOn(layer.attributes, "mask_zero"))) {
        results[0].mask = layer.name + ":mask";
        layer.outputs.push_back(site.builder->valueNamed(results[0].mask));
    }
    while (!layer.inputs.empty() && layer.inputs.back() == noValue)
        layer.inputs.pop_back();
    for (const auto& [key, setting] : site.inherited)
        layer.attributes[key] = setting;
    layer.scope = site.scope;
    site.builder->addLayer(std::move(layer));
    return results;
}

std::string KerasReader::mergedMask(const KerasSite& site, const Layer& merger, const Signals& inputs)
{
    const auto isUnmasked = [](const Signal& input) { return input.mask.empty(); };
    if (attributeIn<std::int64_t>(merger.attributes, "axis") == 1) {
        // Sequences that are joined end to end have their masks joined too.
        if (std::ranges::any_of(inputs, isUnmasked))
            return {};
        Layer joined{unusedName(merger.name + "/mask"), "keras", "Concatenate", m_dialect.version};
        joined.attributes["axis"] = std::int64_t{1};
        for (const auto& input : inputs)
            joined.inputs.push_back(site.builder->valueNamed(input.mask));
        return finished(site, std::move(joined), 1)[0].value;
    }
    if (m_dialect.isTensorFlowJs && merger.op != "Concatenate" && !inputs.empty() && isUnmasked(inputs.front()))
        return {};
    // Keras 3 keeps a step that any input has, and takes an input without a mask to have all.
    const bool isUnion = m_dialect.version >= 3;
    Layer layer{.vocabulary = "keras", .op = isUnion ? "LogicalOr" : "LogicalAnd", .version = m_dialect.version};
    for (const auto& input : inputs) {
        if (input.mask.empty() && isUnion)
            return {};
        if (const auto id = site.builder->valueNamed(input.mask);
            id != noValue && !std::ranges::count(layer.inputs, id))
            layer.inputs.push_back(id);
    }
    if (layer.inputs.size() < 2)
        return layer.inputs.empty() ? "" : site.builder->value(layer.inputs[0]).name;
    layer.name = unusedName(merger.name + "/mask");
    return finished(site, std::move(layer), 1)[0].value;
}

Signals KerasReader::applyPlain(const KerasSite& site, const Json& owner, Layer layer, const LayerUse& use)
{
    auto [names, afterWeights] = dataInputsOf(layer, use);
    if (m_dialect.isTensorFlowJs && layer.op == "GlobalAveragePooling1D")
        afterWeights.clear();
    for (const auto& role : weightRolesOf(layer.op, layer.attributes)) {
        if (!role.empty())
            addRestraints(layer, configOf(owner), role, names.size());
        names.push_back(role.empty() ? role : m_weights.find(owner, site.place, role));
    }
    addRestraints(layer, configOf(owner), "activity", 0);
    names.insert(names.end(), afterWeights.begin(), afterWeights.end());
    for (const auto& name : names)
        layer.inputs.push_back(site.builder->valueNamed(name));

    auto outputs = isOn(layer.attributes, "return_attention_scores") ? 2 : std::int64_t{1};
    outputs += isOn(layer.attributes, "return_state") ? stateCountOf(layer) : 0;
    std::string mask;
    const bool dropsMask = m_dialect.isTensorFlowJs && std::ranges::count(maskDroppers, layer.op) > 0;
    if ((std::ranges::count(maskKeepers, layer.op) > 0 && !dropsMask) || isOn(layer.attributes, "return_sequences"))
        mask = argumentOf(use, "query", 0).mask;
    else if (std::ranges::count(maskMergers, layer.op) > 0)
        mask = mergedMask(site, layer, use.arguments);
    return finished(site, std::move(layer), std::max(outputs, use.outputsRead), mask);
}

std::shared_ptr<const Graph> KerasReader::wrapped(
    KerasSite site, const Json& layer, const Attributes& options, bool hasMask, std::size_t states)
{
    GraphBuilder builder(layerNameOf(layer));
    site.builder = &builder;
    site.scope.clear();
    ++site.depth;
    const auto input = [&](const std::string& name) {
        builder.addInput(builder.valueNamed(site.place.wrapper + ':' + name));
        return site.place.wrapper + ':' + name;
    };
    LayerUse use{.arguments = {{input("input")}}, .options = options};
    if (hasMask)
        use.arguments[0].mask = input("input_mask");
    while (use.arguments.size() <= states)
        use.arguments.push_back({input(fmt::format("state{}", use.arguments.size()))});
    // Names need be distinct only within a graph.
    auto uses = std::exchange(m_uses, {});
    for (const auto& output : apply(site, layer, use))
        builder.addOutput(builder.valueNamed(output.value));
    m_uses = std::move(uses);
    return std::make_shared<Graph>(std::move(builder).finish());
}

Signals KerasReader::applyBidirectional(
    const KerasSite& site, const Json& layer, const std::string& name, const LayerUse& use)
{
    auto result = begun(layer, name, use.options);
    const auto& forward = memberOf(configOf(layer), "layer");
    const auto& stated = memberOf(configOf(layer), "backward_layer");
    const auto x = argumentOf(use, "sequences", 0);
    const auto mask = maskFor(use, "mask", x);
    const auto states = initialStatesOf(use);
    result.inputs = {site.builder->valueNamed(x.value)};
    if (!mask.empty())
        result.inputs.push_back(site.builder->valueNamed(mask));
    for (const auto& state : states)
        result.inputs.push_back(site.builder->valueNamed(state.value));
    const bool givesSteps = flagAt(configOf(forward), "return_sequences");
    result.attributes["has_mask"] = std::int64_t{!mask.empty()};
    result.attributes["return_sequences"] = std::int64_t{givesSteps};

    std::int64_t outputs = result.attributes.contains("merge_mode") ? 1 : 2;
    for (const bool isBackward : {false, true}) {
        auto inner = site;
        inner.place.wrapper = layerNameOf(layer);
        inner.place.direction = isBackward ? "backward" : "forward";
        Attributes options{{"zero_output_for_mask", std::int64_t{givesSteps && !m_dialect.isTensorFlowJs}}};
        if (isBackward && stated.is_null())
            options["go_backwards"] = std::int64_t{!flagAt(configOf(forward), "go_backwards")};
        auto body = wrapped(
            inner, isBackward && !stated.is_null() ? stated : forward, options, !mask.empty(), states.size() / 2);
        outputs += std::ssize(body->outputs) - 1;
        Assembly::attach(*site.builder, result, inner.place.direction + "_layer", std::move(body));
    }
    return finished(site, std::move(result), outputs, !givesSteps ? "" : mask.empty() ? x.mask : mask);
}

/// An RNN takes its cell's settings. A stack of cells becomes a layer for each, where that is the same.
Signals KerasReader::applyCells(const KerasSite& site, const Json& layer, const std::string& name, LayerUse use)
{
    const auto& config = configOf(layer);
    auto cells = listAt(configOf(memberOf(config, "cell")), "cells");
    if (cells.empty() || flagAt(config, "return_state") || flagAt(config, "go_backwards")
        || !initialStatesOf(use).empty())
        cells = {&memberOf(config, "cell"), 1};
    auto inner = site;
    inner.place.wrapper = site.place.wrapper.empty() ? layerNameOf(layer) : site.place.wrapper;
    for (const auto& cell : cells) {
        const bool isLast = &cell == &cells.back();
        auto each =
            begun(layer, isLast ? name : unusedName(fmt::format("{}/{}", name, &cell - cells.data())), use.options);
        each.attributes.merge(settingsOf(configOf(cell)));
        each.attributes["cell"] = classOf(cell);
        if (!isLast)
            each.attributes["return_sequences"] = std::int64_t{1};
        use.arguments = applyPlain(inner, cell, std::move(each), use);
    }
    return use.arguments;
}

Signals KerasReader::apply(const KerasSite& site, const Json& layer, LayerUse use)
{
    if (!m_dialect.isTensorFlowJs || site.depth > 0 || use.arguments.empty())
        return applyByKind(site, layer, std::move(use));
    // TensorFlow.js gives each layer of the outermost model the first input's mask of the last layer that had any. So a
    // recurrence heeds a mask that a convolution or an encoder before it did not hand on.
    const auto own = use.arguments.front().mask;
    if (std::ranges::any_of(use.arguments, [](const Signal& each) { return !each.mask.empty(); }))
        m_lastMask = own;
    if (!m_lastMask.empty() && classOf(layer) != "Softmax")
        use.named["mask"] = {{m_lastMask}};
    auto results = applyByKind(site, layer, std::move(use));
    if (isModel(layer) || (own.empty() && classOf(layer) == "Bidirectional"))
        results.front().mask.clear();
    for (auto& result : results)
        result.mask = results.front().mask;
    return results;
}

Signals KerasReader::applyByKind(const KerasSite& site, const Json& layer, LayerUse use)
{
    checkNesting(site.depth);
    if (const auto states = use.named.find("initial_state"); states != use.named.end() && !states->second.empty())
        use.heedsMask = m_dialect.version < 3;
    const auto name = nameForUse(site, layer);
    const auto op = classOf(layer);
    const auto settleMasks = [&](Signals& signals) {
        for (auto& signal : signals) {
            if (m_unmasked.contains(signal.value))
                signal.mask.clear();
        }
    };
    settleMasks(use.arguments);
    std::ranges::for_each(use.named | std::views::values, settleMasks);
    if (m_dialect.attentionTakesMasks && op == "MultiHeadAttention")
        m_unmasked.insert(
            {argumentOf(use, "query", 0).value, argumentOf(use, "value", 1).value, argumentOf(use, "key", 2).value});
    if (isOperation(layer, use.node, m_dialect.version))
        return applyOperation(site, layer, name, use);
    if (isModel(layer))
        return applyNested(site, layer, name, use);
    if (op == "Bidirectional")
        return applyBidirectional(site, layer, name, use);
    if (op == "RNN")
        return applyCells(site, layer, name, std::move(use));
    auto result = begun(layer, name, use.options);
    if (op == "TimeDistributed") {
        auto inner = site;
        inner.place.wrapper = layerNameOf(layer);
        Assembly::attach(
            *site.builder, result, "layer", wrapped(inner, memberOf(configOf(layer), "layer"), {}, false, 0));
    }
    return applyPlain(site, layer, std::move(result), use);
}

} // namespace tensorscope::tfjs
