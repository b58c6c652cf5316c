#include "core/trace/Opsets.h"

#include "core/graph/Edits.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope {

namespace {

/// The latest version of ONNX at which an operator's old form stopped meaning the same.
constexpr std::pair<std::string_view, int> lastChanges[]{{"BatchNormalization", 9}, {"Clip", 11}, {"DFT", 20},
    {"Dropout", 12}, {"GridSample", 20}, {"GroupNormalization", 21}, {"Hardmax", 13}, {"LogSoftmax", 13}, {"Pad", 11},
    {"ReduceSum", 13}, {"Resize", 11}, {"RoiAlign", 16}, {"Scan", 9}, {"Scatter", 11}, {"Slice", 10}, {"Softmax", 13},
    {"Split", 18}, {"Squeeze", 13}, {"TopK", 10}, {"Unsqueeze", 13}, {"Upsample", 10}};
/// Before it, arithmetic did not broadcast as it does now.
constexpr int oldestUsableVersion = 7;

int lastChangeOf(std::string_view op)
{
    const auto* found = std::ranges::find(lastChanges, op, [](const auto& change) { return change.first; });
    return found != std::end(lastChanges) ? found->second : op.starts_with("Reduce") ? 18 : oldestUsableVersion;
}

void moveToInput(Graph& graph, Layer& layer, const std::string& attribute)
{
    const auto held = layer.attributes.extract(attribute);
    if (const auto* list = held ? std::get_if<Shape>(&held.mapped()) : nullptr)
        layer.inputs.push_back(
            addValue(graph, fmt::format("{}:{}", layer.name, attribute), constantOf(Data::of(*list))));
}

void upgrade(Graph& graph, Layer& layer, int version)
{
    if (layer.op.starts_with("Reduce") || layer.op == "Squeeze" || layer.op == "Unsqueeze") {
        moveToInput(graph, layer, "axes");
    } else if (layer.op == "Split") {
        moveToInput(graph, layer, "split");
        if (layer.inputs.size() == 1)
            layer.attributes["num_outputs"] = std::ssize(layer.outputs);
    } else {
        fail("{} ({}) is of ONNX opset {}, and cannot be saved beside layers of opset {}; convert its model to opset "
             "{} or later",
            layer.name, layer.op, layer.version, version, lastChangeOf(layer.op));
    }
}

void upgradeLayers(Graph& graph, const std::map<std::string, int>& versions)
{
    for (auto& layer : graph.layers) {
        const auto found = versions.find(layer.vocabulary);
        const auto version = found != versions.end() ? found->second : layer.version;
        const auto change = lastChangeOf(layer.op);
        if (layer.vocabulary == "onnx" && layer.version < change && change <= version)
            upgrade(graph, layer, version);
        layer.version = version;
        for (const auto& name : layer.bodyNames()) {
            auto body = *layer.body(name);
            upgradeLayers(body, versions);
            layer.attributes[name] = std::make_shared<const Graph>(std::move(body));
        }
    }
}

} // namespace

void bringToOneOpset(Model& model)
{
    for (const auto& layer : model.graph.layers) {
        if (layer.vocabulary != "onnx" && layer.vocabulary.find('.') == std::string::npos)
            fail("{} ({}) is a {} layer, which cannot be saved as ONNX", layer.name, layer.op, layer.vocabulary);
        // An Identity suits any version, and must not raise that of a model that is otherwise left as it is.
        auto& version = model.vocabularies[layer.vocabulary];
        version = std::max(version, layer.op == "Identity" ? oldestUsableVersion : layer.version);
    }
    upgradeLayers(model.graph, model.vocabularies);
}

} // namespace tensorscope
