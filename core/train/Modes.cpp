#include "core/train/Modes.h"

#include "core/graph/Edits.h"
#include "core/graph/Meanings.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {
namespace {

double numberIn(const Layer& layer, std::string_view attribute, double fallback)
{
    return attributeIn<double>(layer.attributes, attribute).value_or(fallback);
}

std::vector<StatisticUpdate> enterOnnxBatchNormalization(Graph& graph, Layer& layer, Mode mode)
{
    layer.attributes["training_mode"] = std::int64_t{mode == Mode::Train};
    layer.outputs.resize(1, noValue);
    if (mode == Mode::Eval)
        return {};
    const auto mean = addValue(graph, layer.name + "/next_mean");
    const auto variance = addValue(graph, layer.name + "/next_variance");
    layer.outputs.insert(layer.outputs.end(), {mean, variance});
    const auto momentum = numberIn(layer, "momentum", 0.9);
    // ONNX averages the batch's own variance. PyTorch takes the unbiased one, which is what inference should use.
    const auto unbiased = [variance, momentum, x = layer.inputs[0], running = layer.inputs[4]](Run& run) {
        const auto before = run.tensor(running);
        const auto count = static_cast<double>(run.tensor(x).size()) / static_cast<double>(before.size());
        const auto kept = before * momentum;
        return count > 1 ? multiplyAdd(run.tensor(variance) - kept, count / (count - 1), kept) : before;
    };
    return {{layer.inputs[3], [mean](Run& run) { return run.tensor(mean); }, momentum},
        {layer.inputs[4], unbiased, momentum}};
}

std::vector<StatisticUpdate> enterOnnxDropout(Graph& graph, Layer& layer, Mode mode)
{
    // The operator goes by its third input. This says the same to those who see only the layer, as its formula does.
    layer.attributes["training_mode"] = std::int64_t{mode == Mode::Train};
    layer.inputs.resize(3, noValue);
    if (layer.inputs[1] == noValue) {
        const auto ratio = Data::scalar(numberIn(layer, "ratio", 0.5), DType::Float32);
        layer.inputs[1] = addValue(graph, layer.name + "/ratio", constantOf(ratio));
    }
    const auto trains = Data::scalar(mode == Mode::Train ? 1 : 0, DType::Bool);
    layer.inputs[2] = addValue(graph, layer.name + "/training", constantOf(trains));
    return {};
}

bool isOff(const Layer& layer, std::string_view attribute)
{
    return attributeIn<std::int64_t>(layer.attributes, attribute) == 0;
}

/// For a layer that gives its next statistics as its second and third outputs.
std::vector<StatisticUpdate> followedStatistics(Graph& graph, Layer& layer, double momentum)
{
    layer.outputs.resize(std::max<std::size_t>(layer.outputs.size(), 3), noValue);
    std::vector<StatisticUpdate> updates;
    for (const auto& [output, name] : {std::pair(1, "/next_mean"), std::pair(2, "/next_variance")}) {
        auto& next = layer.outputs[output];
        next = next != noValue ? next : addValue(graph, layer.name + name);
        updates.push_back({layer.inputs[2 + output], [next](Run& run) { return run.tensor(next); }, momentum});
    }
    return updates;
}

/// As in Keras, a layer that its model calls with training=False stays at rest, and so do a frozen one's statistics.
std::vector<StatisticUpdate> enterKerasLayer(Graph& graph, Layer& layer, Mode mode)
{
    const bool normalises = layer.op == "BatchNormalization";
    const bool trains =
        mode == Mode::Train && !isOff(layer, "called_with_training") && !(normalises && isOff(layer, "trainable"));
    layer.attributes["training"] = std::int64_t{trains};
    if (normalises)
        layer.outputs.resize(1);
    return normalises && trains ? followedStatistics(graph, layer, numberIn(layer, "momentum", 0.99))
                                : std::vector<StatisticUpdate>();
}

std::vector<StatisticUpdate> enterKerasAugmentation(Graph& /*graph*/, Layer& layer, Mode mode)
{
    if (mode == Mode::Train && !isOff(layer, "called_with_training")) {
        fail("{} ({}): augmenting pictures is not supported; train in eval mode, which leaves them as they are",
            layer.name, layer.op);
    }
    return {};
}

std::vector<StatisticUpdate> enterFusedBatchNorm(Graph& graph, Layer& layer, Mode mode)
{
    // One that has no stored statistics takes the batch's in either mode.
    if (layer.inputs.size() < 5 || layer.inputs[3] == noValue)
        return {};
    if (const auto& stored = graph.value(layer.inputs[3]).constant;
        stored ? elementCount(stored->shape) == 0 : graph.value(layer.inputs[3]).producer != noLayer)
        return {};
    layer.attributes["is_training"] = std::int64_t{mode == Mode::Train};
    // A frozen graph has lost its momentum, so Keras's usual one serves.
    if (numberIn(layer, "exponential_avg_factor", 1) == 1)
        layer.attributes["exponential_avg_factor"] = 0.01;
    return mode == Mode::Train ? followedStatistics(graph, layer, 1 - numberIn(layer, "exponential_avg_factor", 1))
                               : std::vector<StatisticUpdate>();
}

std::vector<std::size_t> secondAndThird(const Layer& /*layer*/)
{
    return {1, 2};
}

std::vector<std::size_t> fourthAndFifth(const Layer& /*layer*/)
{
    return {3, 4};
}

/// Every vocabulary's layers that differ between the modes.
constexpr ModeRule modeRules[]{
    {"onnx", "BatchNormalization", fourthAndFifth, enterOnnxBatchNormalization},
    {"onnx", "Dropout", nullptr, enterOnnxDropout, true},
    {.vocabulary = "onnx", .op = "Bernoulli", .draws = true},
    {.vocabulary = "onnx", .op = "Multinomial", .draws = true},
    {.vocabulary = "onnx", .op = "RandomNormal", .draws = true},
    {.vocabulary = "onnx", .op = "RandomNormalLike", .draws = true},
    {.vocabulary = "onnx", .op = "RandomUniform", .draws = true},
    {.vocabulary = "onnx", .op = "RandomUniformLike", .draws = true},
    {"keras", "BatchNormalization", fourthAndFifth, enterKerasLayer},
    {"keras", "Normalization", secondAndThird},
    {"keras", "AlphaDropout", nullptr, enterKerasLayer, true},
    {"keras", "Dropout", nullptr, enterKerasLayer, true},
    {"keras", "GaussianDropout", nullptr, enterKerasLayer, true},
    {"keras", "GaussianNoise", nullptr, enterKerasLayer, true},
    {"keras", "ConvLSTM2D", nullptr, enterKerasLayer, true},
    {"keras", "GRU", nullptr, enterKerasLayer, true},
    {"keras", "LSTM", nullptr, enterKerasLayer, true},
    {"keras", "MultiHeadAttention", nullptr, enterKerasLayer, true},
    {"keras", "RNN", nullptr, enterKerasLayer, true},
    {"keras", "SimpleRNN", nullptr, enterKerasLayer, true},
    {"keras", "RandomBrightness", nullptr, enterKerasAugmentation},
    {"keras", "RandomContrast", nullptr, enterKerasAugmentation},
    {"keras", "RandomFlip", nullptr, enterKerasAugmentation},
    {"keras", "RandomHeight", nullptr, enterKerasAugmentation},
    {"keras", "RandomRotation", nullptr, enterKerasAugmentation},
    {"keras", "RandomTranslation", nullptr, enterKerasAugmentation},
    {"keras", "RandomWidth", nullptr, enterKerasAugmentation},
    {"keras", "RandomZoom", nullptr, enterKerasAugmentation},
    {"keras", "SpatialDropout1D", nullptr, enterKerasLayer, true},
    {"keras", "SpatialDropout2D", nullptr, enterKerasLayer, true},
    {"keras", "SpatialDropout3D", nullptr, enterKerasLayer, true},
    {"tensorflow", "FusedBatchNorm", fourthAndFifth, enterFusedBatchNorm},
    {"tensorflow", "FusedBatchNormV2", fourthAndFifth, enterFusedBatchNorm},
    {"tensorflow", "FusedBatchNormV3", fourthAndFifth, enterFusedBatchNorm},
    {.vocabulary = "tensorflow", .op = "RandomStandardNormal", .draws = true},
    {.vocabulary = "tensorflow", .op = "RandomUniform", .draws = true},
};

/// By name, the constants of the outermost graph that a subgraph can capture.
using StoredValues = std::map<std::string, ValueId>;

std::vector<StatisticUpdate> enterModeWithin(Graph& graph, Mode mode, const StoredValues* around)
{
    const auto storedAs = [&](ValueId id) {
        if (id == noValue || around == nullptr)
            return id != noValue && graph.value(id).constant ? id : noValue;
        const auto found = around->find(graph.value(id).name);
        return found != around->end() && graph.value(id).producer == noLayer ? found->second : noValue;
    };
    std::vector<StatisticUpdate> updates;
    for (auto& layer : graph.layers) {
        for (const auto& name : layer.bodyNames()) {
            if (!anyLayerIn(*layer.body(name), modeRuleOf))
                continue;
            StoredValues captured;
            for (const auto id : layer.captures) {
                if (storedAs(id) != noValue)
                    captured[graph.value(id).name] = storedAs(id);
            }
            const auto body = std::make_shared<Graph>(*layer.body(name));
            std::ranges::move(
                enterModeWithin(*body, isOff(layer, "called_with_training") ? Mode::Eval : mode, &captured),
                std::back_inserter(updates));
            layer.attributes[name] = std::shared_ptr<const Graph>(body);
        }
        const auto* rule = modeRuleOf(layer);
        if (rule == nullptr || rule->enter == nullptr)
            continue;
        const auto isStored = [&](std::size_t slot) {
            return slot < layer.inputs.size() && storedAs(layer.inputs[slot]) != noValue;
        };
        const bool canUpdate = rule->statistics == nullptr || std::ranges::all_of(rule->statistics(layer), isStored);
        for (auto& update : rule->enter(graph, layer, canUpdate ? mode : Mode::Eval)) {
            update.body = around == nullptr ? nullptr : &graph;
            update.captured = std::exchange(update.statistic, storedAs(update.statistic));
            updates.push_back(std::move(update));
        }
    }
    relink(graph);
    return updates;
}

} // namespace

const ModeRule* modeRuleOf(const Layer& layer)
{
    const auto* found = std::ranges::find_if(
        modeRules, [&](const ModeRule& rule) { return rule.op == layer.op && rule.vocabulary == layer.vocabulary; });
    return found == std::end(modeRules) ? nullptr : found;
}

std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode)
{
    return enterModeWithin(graph, mode, nullptr);
}

} // namespace tensorscope
