// Workspaces of version 1 name the layers and tensors of a PyTorch model's conversion to ONNX.

#include "core/formats/Text.h"
#include "core/formats/descriptions/PictureDescription.h"
#include "core/formats/onnx/Scopes.h"
#include "core/formats/pytorch/ExportedProgram.h"
#include "core/inputs/ArrayInputs.h"
#include "core/session/Workspace.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

using OperatorNames = std::vector<std::string_view>;

/// "Conv" and 2 for "Conv_2".
std::pair<std::string, std::size_t> withoutCounter(const std::string& name)
{
    const auto mark = name.rfind('_');
    const auto count = mark == std::string::npos ? std::nullopt : spelledNumber<std::size_t>(name.substr(mark + 1));
    return {count ? name.substr(0, mark) : name, count.value_or(0)};
}

/// Whether an operator's result came out of a node of ONNX, or of torch.export's decomposition, that was called so.
bool becameA(const Layer& layer, const std::string& old)
{
    static const std::map<std::string_view, OperatorNames> beginnings{
        {"averagepool", {"avg_pool", "adaptive_avg_pool"}}, {"batchnormalization", {"batch_norm"}},
        {"clip", {"clamp", "hardtanh", "relu6"}}, {"concat", {"cat", "stack"}},
        {"conv", {"conv1d", "conv2d", "conv3d", "convolution"}}, {"convtranspose", {"conv_transpose"}},
        {"dropout", {"dropout", "feature_dropout"}}, {"gather", {"embedding", "select", "index_select"}},
        {"gemm", {"linear", "addmm"}}, {"globalaveragepool", {"adaptive_avg_pool"}},
        {"instancenormalization", {"instance_norm"}}, {"layernormalization", {"layer_norm"}},
        {"leakyrelu", {"leaky_relu"}}, {"logsoftmax", {"log_softmax"}}, {"matmul", {"matmul", "bmm", "mm"}},
        {"maxpool", {"max_pool"}}, {"mean", {"mean", "adaptive_avg_pool"}}, {"reducemax", {"max", "amax"}},
        {"reducemean", {"mean", "adaptive_avg_pool"}}, {"reducesum", {"sum"}},
        {"reshape", {"view", "reshape", "flatten", "unflatten"}}, {"resize", {"upsample_"}},
        {"transpose", {"transpose", "permute"}}, {"view", {"view", "reshape", "flatten", "unflatten"}},
        {"clone", {"clone", "contiguous"}}, {"where", {"where", "masked_fill"}}};
    const auto name = lowerCased(old);
    const auto found = beginnings.find(name);
    return found == beginnings.end() || old == "transpose"
        ? layer.op == name
        : std::ranges::any_of(found->second, [&](auto start) { return layer.op.starts_with(start); });
}

/// Whether it became several nodes, among them arithmetic that was counted with the model's own.
bool becameArithmetic(const Layer& layer)
{
    return mentions(layer.op, {"gelu", "silu", "mish", "linear", "attention", "group_norm", "rms_norm", "hardswish"});
}

bool isArithmetic(const std::string& old)
{
    return old == "Add" || old == "Mul" || old == "Div" || old == "MatMul";
}

class Renamer {
public:
    explicit Renamer(const Model& model) : m_graph(model.graph)
    {
        const auto made = model.metadata.find(pytorch::torchScriptKey);
        m_isTorchScript = made != model.metadata.end();
        m_isTraced = m_isTorchScript && made->second == "traced";
    }

    std::string layer(const std::string& old) const
    {
        const auto* found = layerCalled(old, false);
        return found != nullptr ? found->name : old;
    }

    /// A node that is now a part of a layer, such as the Softmax of an attention, stands for the nearest whole one.
    std::string place(const std::string& old) const
    {
        const auto scope = onnx::scopeFromName(old);
        const auto* found = layerCalled(old, false);
        for (const bool mustBeComposite : {true, false}) {
            for (const auto& each : m_graph.layers) {
                const bool fits =
                    !each.isConstant && each.scope == scope && (becameArithmetic(each) || !mustBeComposite);
                found = found == nullptr && fits && old.starts_with('/') && old.find(" edit ") == std::string::npos
                    ? &each
                    : found;
            }
        }
        return found != nullptr ? found->name : old;
    }

    /// One that has no counterpart keeps a name that nothing has, so that it is reported.
    std::string tensor(const std::string& old) const
    {
        const auto id = m_graph.findValue(old);
        const bool isSource = id != noValue && (m_graph.value(id).constant || m_graph.value(id).producer == noLayer);
        if (isSource || old.find(" edit ") != std::string::npos
            || (m_isTorchScript && std::ranges::count(m_graph.outputs, id) > 0))
            return old;
        const auto mark = old.rfind("_output_");
        const auto slot = mark == std::string::npos ? 0 : spelledNumber<std::size_t>(old.substr(mark + 8)).value_or(0);
        const auto [op, count] = withoutCounter(old);
        const auto* found = mark != std::string::npos ? layerCalled(old.substr(0, mark), true)
                                                      : among(op, count, [](const Layer&) { return true; });
        return found != nullptr && slot < found->outputs.size() && found->outputs[slot] != noValue
            ? m_graph.value(found->outputs[slot]).name
            : old + " (of the conversion to ONNX)";
    }

private:
    const Layer* among(const std::string& op, std::size_t count, const std::function<bool(const Layer&)>& isThere) const
    {
        for (const auto& each : m_graph.layers) {
            if (isThere(each) && m_isTorchScript && becameArithmetic(each) && isArithmetic(op))
                return nullptr;
            if (isThere(each) && becameA(each, op) && count-- == 0)
                return &each;
        }
        return nullptr;
    }

    const Layer* layerCalled(const std::string& old, bool needsItsResult) const
    {
        if (!old.starts_with('/'))
            return nullptr;
        const auto end = old.rfind('/');
        const auto node = old.substr(end + 1);
        auto [op, count] = withoutCounter(node);
        auto scope = onnx::scopeFromName(old);
        const auto isHere = [&](const Layer& each) { return !each.isConstant && each.scope == scope; };
        // A module's later calls had a counter of their own.
        if (!scope.empty() && std::ranges::none_of(m_graph.layers, isHere)) {
            const auto [module, call] = withoutCounter(scope.back());
            scope.back() = module;
            count += call;
        }
        if (std::ranges::count_if(m_graph.layers, isHere) == 1) {
            const auto& only = *std::ranges::find_if(m_graph.layers, isHere);
            const bool isLast = only.op == "linear" ? node == (only.reads().size() > 2 ? "Add" : "MatMul")
                                                    : node == (only.op == "gelu" ? "Mul_1" : "Mul");
            if (!needsItsResult || (becameArithmetic(only) && isLast))
                return &only;
        }
        if (const auto* found = among(op, count, isHere))
            return found;
        // The exporter lost the innermost module: of a traced one's later calls, or of a scripted one that is like
        // another.
        const bool mayBeAPart = isArithmetic(op) && std::ranges::any_of(m_graph.layers, [&](const Layer& each) {
            return isHere(each) && becameArithmetic(each);
        });
        return !m_isTorchScript || mayBeAPart ? nullptr : among(op, count, [&](const Layer& each) {
            return std::ranges::mismatch(scope, each.scope).in1 == scope.end()
                && (each.scope == scope || !m_isTraced || withoutCounter(each.name).second > 0);
        });
    }

    const Graph& m_graph;
    bool m_isTorchScript = false;
    bool m_isTraced = false;
};

void renameAttribute(Change& change)
{
    const std::map<std::string, std::string> names{{"epsilon", "eps"}, {"strides", "stride"}, {"dilations", "dilation"},
        {"group", "groups"}, {"kernel_shape", "kernel_size"}, {"axis", "dim"}, {"training_mode", "training"}};
    const auto numbers = fieldsOf(trimmed(change.text, "[] "), ",");
    const auto half = std::span(numbers).first(numbers.size() / 2);
    const bool isFlag = change.attribute == "ceil_mode" || change.attribute == "training_mode"
        || change.attribute == "count_include_pad";
    if (isFlag) {
        change.text = trimmed(change.text) == "0" ? "False" : "True";
    } else if (change.attribute == "pads" && std::ranges::equal(half, std::span(numbers).subspan(half.size()))) {
        change.attribute = "padding";
        change.text = fmt::to_string(fmt::join(half, ", "));
    } else if (change.attribute == "alpha" && change.target.find("leaky_relu") != std::string::npos) {
        change.attribute = "negative_slope";
    }
    change.attribute = names.contains(change.attribute) ? names.at(change.attribute) : change.attribute;
}

} // namespace

Workspace withGuessesKept(Workspace workspace, const Model& model)
{
    // It knew of a mean and a deviation in the metadata, and of no other description.
    Model known{.graph = model.graph};
    for (const auto* key : {"mean", "std"}) {
        if (model.metadata.contains(key))
            known.metadata[key] = model.metadata.at(key);
    }
    const auto description = [&] {
        try {
            return pictureDescriptionIn(model.metadata).source;
        } catch (const Error&) {
            return std::string("one that is damaged");
        }
    }();
    if (description == meanAndDeviationIn(model.metadata).source)
        return workspace;
    auto usual = completeShapes(model.graph, {});
    for (auto& [name, choice] : workspace.inputs) {
        const auto id = model.graph.findValue(name);
        const auto shape = choice.shape.value_or(usual[id]);
        if (id == noValue || choice.file.empty() || isArrayFile(choice.file) || !canBePicture(shape))
            continue;
        choice.shape = shape;
        choice.picture = completeSettings(choice.picture, known, model.graph.value(id), shape);
    }
    return workspace;
}

Workspace migrated(Workspace workspace, const ModelFile& file)
{
    workspace.version = Workspace::latestVersion;
    if (!file.program)
        return workspace;
    const Renamer renamer(*file.model);
    for (auto& change : workspace.changes) {
        const bool isOfLayer = change.kind == Change::Kind::Attribute;
        change.target = isOfLayer ? renamer.layer(change.target) : renamer.tensor(change.target);
        if (isOfLayer)
            renameAttribute(change);
    }
    for (auto& pin : workspace.pins)
        pin.tensor = renamer.tensor(pin.tensor);
    for (auto& name : workspace.view.breakpoints)
        name = renamer.place(name);
    workspace.view.selection = renamer.place(workspace.view.selection);
    return workspace;
}

} // namespace tensorscope
