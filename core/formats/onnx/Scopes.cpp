#include "core/formats/onnx/Scopes.h"

#include "core/graph/GraphBuilder.h"
#include "core/operators/Traits.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

using Parts = std::vector<std::string_view>;

Parts split(std::string_view text, char separator)
{
    Parts parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

/// PyTorch's dotted module paths, each of which may repeat the one before it. The last names the node itself.
std::vector<std::string> scopeFromModules(const Parts& modules)
{
    std::vector<std::string> scope;
    for (std::size_t i = 0; i + 1 < modules.size(); ++i) {
        auto path = modules[i];
        if (i > 0 && path.starts_with(modules[i - 1]) && path.substr(modules[i - 1].size()).starts_with('.'))
            path.remove_prefix(modules[i - 1].size());
        for (const auto part : split(path, '.')) {
            if (!part.empty() && part != "_modules" && !part.starts_with("slice(")
                && !part.starts_with("_empty_nn_module_stack"))
                scope.emplace_back(part);
        }
    }
    return scope;
}

using Scope = std::optional<std::vector<std::string>>;

/// The dynamo exporter puts a convolution into the module of the normalisation that it has folded into it.
void renameAfterWeight(Layer& layer, const Graph& graph)
{
    if (layer.op != "Conv" || !layer.name.starts_with("node_") || layer.inputs.size() < 2 || layer.inputs[1] == noValue)
        return;
    auto path = split(graph.value(layer.inputs[1]).name, '.');
    if (path.back() == "weight" && path.size() == layer.scope.size() + 1 && !layer.scope.empty()
        && std::equal(layer.scope.begin(), layer.scope.end() - 1, path.begin()))
        layer.scope.back() = path[path.size() - 2];
}

void narrowTo(Scope& scope, const Scope& other)
{
    if (scope && other)
        scope->erase(std::ranges::mismatch(*scope, *other).in1, scope->end());
    else if (other)
        scope = other;
}

} // namespace

Graph withStraysAdopted(Graph graph)
{
    const auto count = graph.layers.size();
    std::vector<Scope> before(count);
    std::vector<Scope> after(count);
    std::vector<bool> isStray(count);
    for (std::size_t id = 0; id < count; ++id) {
        auto& layer = graph.layers[id];
        // A fused layer often keeps the result's name.
        const auto result =
            layer.outputs.empty() || layer.outputs[0] == noValue ? "" : graph.value(layer.outputs[0]).name;
        if (layer.scope == unknownScope() && result.starts_with('/') && !layer.isConstant) {
            layer.scope = scopeFromName(result);
            layer.scope.resize(std::min(layer.scope.size(), maximumScopeDepth));
        }
        isStray[id] = layer.scope == unknownScope();
        renameAfterWeight(layer, graph);
        // Of what it reads, the latest is what it goes on from. The others are often sizes from far above.
        const auto reads = layer.reads();
        auto latest = noLayer;
        for (const auto value : reads)
            latest = graph.value(value).constant ? latest : std::max(latest, graph.value(value).producer);
        before[id] = !isStray[id] ? layer.scope : latest != noLayer ? before[latest] : Scope();
    }
    for (auto id = count; id-- > 0;) {
        auto& layer = graph.layers[id];
        after[id] = isStray[id] ? Scope() : layer.scope;
        for (const auto value : layer.writes()) {
            for (const auto reader : isStray[id] ? std::span(graph.value(value).consumers) : std::span<const LayerId>())
                narrowTo(after[id], after[reader]);
        }
        if (!isStray[id])
            continue;
        // What only brings a tensor into the form that a module needs is a part of that, and what is computed after
        // the last module is not.
        const auto traits = traitsOf(layer);
        const bool onlyReforms = traits.passesValues() || traits.movesAxes();
        if (!after[id] && !onlyReforms && !traits.isAnyOf({OpKind::Quantisation, OpKind::Dequantisation}))
            after[id].emplace();
        auto scope = after[id];
        if (!scope || !onlyReforms)
            narrowTo(scope, before[id]);
        layer.scope = scope.value_or(std::vector<std::string>());
    }
    return graph;
}

std::vector<std::string> scopeFromName(std::string_view name)
{
    // ONNX Runtime's optimiser calls what it makes "fused /fc/Gemm" or "/attention/MatMul/MatMulScaleFusion/".
    name.remove_prefix(name.starts_with("fused ") ? 6 : 0);
    if (name.ends_with("Fusion/"))
        name = name.substr(0, name.rfind('/', name.size() - 2));
    if (name.starts_with('/'))
        return scopeFromModules(split(name, '/'));
    // TensorFlow Lite joins the names of fused nodes with semicolons.
    auto parts = split(name.substr(0, name.find(';')), '/');
    parts.pop_back();
    std::erase(parts, std::string_view());
    return {parts.begin(), parts.end()};
}

std::vector<std::string> scopeFromList(std::string_view list)
{
    const auto pieces = split(list, '\'');
    Parts quoted;
    for (std::size_t i = 1; i < pieces.size(); i += 2)
        quoted.push_back(pieces[i]);
    return scopeFromModules(quoted);
}

std::vector<std::string> scopeFromNamespace(std::string_view path)
{
    auto modules = split(path, '/');
    for (auto& each : modules)
        each = each.substr(0, each.find(':'));
    return scopeFromModules(modules);
}

} // namespace tensorscope::onnx
