#include "core/train/Modes.h"

#include "core/graph/Edits.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Random.h"

#include <algorithm>

namespace tensorscope {
namespace {

double numberIn(const Layer& layer, std::string_view attribute, double fallback)
{
    const auto found = layer.attributes.find(attribute);
    const auto* number = found == layer.attributes.end() ? nullptr : std::get_if<double>(&found->second);
    return number != nullptr ? *number : fallback;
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
    layer.inputs.resize(3, noValue);
    if (layer.inputs[1] == noValue) {
        const auto ratio = Data::scalar(numberIn(layer, "ratio", 0.5), DType::Float32);
        layer.inputs[1] = addValue(graph, layer.name + "/ratio", constantOf(ratio));
    }
    const auto trains = Data::scalar(mode == Mode::Train ? 1 : 0, DType::Bool);
    layer.inputs[2] = addValue(graph, layer.name + "/training", constantOf(trains));
    return {};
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
};

} // namespace

const ModeRule* modeRuleOf(const Layer& layer)
{
    const auto* found = std::ranges::find_if(
        modeRules, [&](const ModeRule& rule) { return rule.op == layer.op && rule.vocabulary == layer.vocabulary; });
    return found == std::end(modeRules) ? nullptr : found;
}

std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode)
{
    std::vector<StatisticUpdate> updates;
    for (auto& layer : graph.layers) {
        const auto* rule = modeRuleOf(layer);
        if (rule == nullptr || rule->enter == nullptr)
            continue;
        const auto isStored = [&](std::size_t slot) {
            return slot < layer.inputs.size() && layer.inputs[slot] != noValue
                && graph.value(layer.inputs[slot]).constant;
        };
        const bool canUpdate = rule->statistics == nullptr || std::ranges::all_of(rule->statistics(layer), isStored);
        std::ranges::move(rule->enter(graph, layer, canUpdate ? mode : Mode::Eval), std::back_inserter(updates));
    }
    relink(graph);
    return updates;
}

void reseed(Graph& graph, std::uint64_t seed)
{
    Random random(seed);
    for (auto& layer : graph.layers) {
        if (const auto* rule = modeRuleOf(layer); rule != nullptr && rule->draws)
            layer.attributes["seed"] = random.uniform();
    }
}

} // namespace tensorscope
