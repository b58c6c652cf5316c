#include "core/formats/tflite/Subgraphs.h"

#include "core/formats/Text.h"
#include "core/formats/onnx/Scopes.h"
#include "core/formats/tfjs/Assembly.h"
#include "core/formats/tflite/Arrays.h"
#include "core/graph/Edits.h"
#include "core/operators/Registry.h"

#include <algorithm>
#include <set>

namespace tensorscope::tflite {
namespace {

/// A tensor has the names of all the nodes that were fused into it. A layer takes that of the one that does its work.
std::string principalName(const std::string& fused, const std::string& op)
{
    const auto isConvolution = op.find("CONV") != std::string::npos;
    const auto own = op == "FULLY_CONNECTED" ? "matmul" : isConvolution ? "conv" : caseFolded(op);
    std::vector<std::string> names;
    for (const auto part : std::views::split(fused, ';'))
        names.emplace_back(part.begin(), part.end());
    for (const auto& name : names | std::views::reverse) {
        const auto node = caseFolded(name.substr(name.rfind('/') + 1));
        if (node.starts_with(own) || (isConvolution && node.starts_with("depthwise")))
            return name;
    }
    return names.front();
}

Value declarationOf(const TensorEntry& tensor, bool isInput)
{
    Value value{.dtype = tensor.type.dtype, .foreignType = std::string(tensor.type.dtype ? "" : tensor.type.name)};
    if (!tensor.shape.empty() || tensor.hasRank || isInput)
        value.shape = tfjs::inputDimensions(heldShape(tensor, tensor.signature));
    return value;
}

void stateTensors(const Subgraph& subgraph, const OperatorEntry& entry, Layer& layer)
{
    constexpr std::string_view takeComplex[]{"COMPLEX_ABS", "IMAG", "REAL", "RESHAPE", "RFFT2D"};
    for (const auto& [role, list] : {std::pair("input", &entry.inputs), std::pair("output", &entry.outputs),
             std::pair("intermediate", &entry.intermediates)}) {
        for (std::size_t slot = 0; slot < list->size(); ++slot) {
            if ((*list)[slot] < 0)
                continue;
            const auto& tensor = subgraph.tensors[(*list)[slot]];
            if (tensor.scales)
                stateScales(layer, fmt::format("{}{}", role, slot), *tensor.scales);
            if (!tensor.unsupported.empty())
                layer.attributes["unsupported"] = tensor.unsupported;
            if (tensor.type.isComplex() && std::ranges::count(takeComplex, entry.op) == 0)
                layer.attributes["unsupported"] = "a complex tensor";
            else if (tensor.type.isComplex() && entry.op == "RESHAPE")
                layer.attributes["is_complex"] = std::int64_t{1};
        }
    }
    if (entry.inputs.empty() || entry.outputs.empty() || entry.inputs[0] < 0 || entry.outputs[0] < 0)
        return;
    const auto& type = subgraph.tensors[entry.outputs[0]].type;
    if (type.dtype != subgraph.tensors[entry.inputs[0]].type.dtype)
        layer.attributes["output_type"] = std::string(type.dtype ? nameOf(*type.dtype) : type.name);
    if (type.packedBits > 0 && entry.op != "DENSIFY")
        layer.attributes["unsupported"] = fmt::format("a result of {}", type.name);
}

class GraphMaker {
public:
    GraphMaker(const Contents& contents, std::shared_ptr<const Source> source)
        : m_contents(contents), m_source(std::move(source))
    {
    }

    Graph make()
    {
        GraphBuilder builder(m_contents.subgraphs.front().name);
        std::map<std::int64_t, std::string> roots;
        for (const auto& signature : m_contents.signatures)
            roots.emplace(signature.subgraph, signature.key);
        if (roots.empty())
            roots[0] = {};
        for (const auto& [index, key] : roots) {
            // Each signature is shown as the first call after loading.
            m_variables = m_initialVariables;
            addWhole({builder, m_contents.subgraphs[index], 0, roots.size() > 1 ? key : ""});
        }
        return finished(std::move(builder));
    }

private:
    struct Site {
        GraphBuilder& builder;
        const Subgraph& subgraph;
        std::size_t depth = 0;
        std::string group;
        bool isBody = false;
    };

    static Graph finished(GraphBuilder builder)
    {
        auto graph = std::move(builder).finish();
        tfjs::dropSharedScopes(graph);
        return graph;
    }

    ValueId valueOf(const Site& site, std::int64_t index)
    {
        if (index < 0)
            return noValue;
        const auto& tensor = site.subgraph.tensors[index];
        const auto id = site.builder.valueNamed(tensor.name);
        auto& value = site.builder.value(id);
        if (value.dtype || !value.foreignType.empty())
            return id;
        tfjs::describe(value, declarationOf(tensor, false));
        if (tensor.type.dtype && (tensor.size > 0 || tensor.sparsity))
            value.constant = sharedConstant(tensor);
        return id;
    }

    /// Signatures have their own tensors for the same bytes.
    Constant sharedConstant(const TensorEntry& tensor)
    {
        auto constant = constantOf(m_source, tensor);
        if (tensor.sparsity || m_contents.signatures.size() < 2)
            return constant;
        return m_constants.try_emplace({tensor.offset, tensor.type.name, tensor.shape}, constant).first->second;
    }

    void addWhole(const Site& site)
    {
        for (const auto index : site.subgraph.inputs) {
            const auto& tensor = site.subgraph.tensors[index];
            const auto id = valueOf(site, index);
            auto& value = site.builder.value(id);
            tfjs::describe(value, declarationOf(tensor, true));
            // The converter's own sizes serve as the example of free ones, but it writes 1 where it knows none.
            for (const auto size : heldShape(tensor, tensor.shape))
                value.ranges.push_back({.example = size > 1 ? size : -1});
            site.builder.addInput(id);
        }
        addLayers(site);
        for (const auto index : site.subgraph.outputs)
            site.builder.addOutput(valueOf(site, index));
        // An array without cells has no bytes to tell that it is a constant.
        for (const auto id : site.builder.undefinedValues()) {
            auto& value = site.builder.value(id);
            if (!value.dtype || !value.shape || std::ranges::count(*value.shape, 0, &Dimension::size) == 0)
                continue;
            Shape shape;
            for (const auto& dimension : *value.shape)
                shape.push_back(std::max<std::int64_t>(dimension.size, 0));
            value.constant = tensorscope::constantOf(Data(*value.dtype, shape));
        }
    }

    void addLayers(const Site& site)
    {
        tfjs::checkNesting(site.depth);
        m_assembly.count(std::ssize(site.subgraph.operators) + std::ssize(site.subgraph.tensors) + 1);
        std::map<std::int64_t, std::string> handles;
        std::set<std::int64_t> handedOn(site.subgraph.outputs.begin(), site.subgraph.outputs.end());
        for (const auto& entry : site.subgraph.operators) {
            if (!usesVariable(entry))
                handedOn.insert(entry.inputs.begin(), entry.inputs.end());
        }
        std::vector<std::string> outermost;
        for (const auto& entry : site.subgraph.operators) {
            if (!site.isBody && entry.op == "CALL_ONCE" && entry.subgraphs.contains("init")) {
                initialise(site, entry.subgraphs.at("init"));
            } else if (!site.isBody && entry.op == "VAR_HANDLE" && entry.outputs.size() == 1
                && !handedOn.contains(entry.outputs[0])) {
                handles[entry.outputs[0]] = attributeIn<std::string>(entry.options, "container").value_or("")
                    + attributeIn<std::string>(entry.options, "shared_name").value_or("");
            } else {
                auto layer = layerOf(site, entry);
                if (usesVariable(entry) && handles.contains(entry.inputs[0]))
                    followVariable(site, handles.at(entry.inputs[0]), layer);
                // What the converter names after a signature's output lies where the layer before it does.
                if (layer.scope.empty())
                    layer.scope = outermost;
                outermost.assign(layer.scope.begin(), layer.scope.begin() + (layer.scope.empty() ? 0 : 1));
                if (!site.group.empty())
                    layer.scope.insert(layer.scope.begin(), site.group);
                site.builder.addLayer(std::move(layer));
            }
        }
    }

    static bool usesVariable(const OperatorEntry& entry)
    {
        return (entry.op == "READ_VARIABLE" && entry.inputs.size() == 1)
            || (entry.op == "ASSIGN_VARIABLE" && entry.inputs.size() == 2);
    }

    void initialise(const Site& site, std::int64_t index)
    {
        if (!m_initialisers.insert(index).second)
            return;
        addLayers({site.builder, m_contents.subgraphs[index], site.depth + 1, "initialisation"});
        m_initialVariables = m_variables;
    }

    /// A variable is whatever tensor was last assigned to it.
    void followVariable(const Site& site, const std::string& variable, Layer& layer)
    {
        if (layer.inputs.size() == 2) {
            layer.name = fmt::format("{}/assigned_{}", variable, m_assignments++);
            layer.inputs.erase(layer.inputs.begin());
            layer.outputs = {site.builder.valueNamed(layer.name)};
            m_variables[variable] = layer.outputs[0];
        } else if (m_variables.contains(variable)) {
            layer.inputs = {m_variables.at(variable)};
        } else {
            layer.inputs.clear();
            layer.attributes["unsupported"] = "a variable that another call must first have set";
        }
    }

    Layer layerOf(const Site& site, const OperatorEntry& entry)
    {
        const auto& tensors = site.subgraph.tensors;
        Layer layer{.vocabulary = "tflite", .op = entry.op, .version = 1, .attributes = entry.options};
        const auto traits = traitsOf(layer);
        for (const auto index : entry.inputs) {
            const bool isState = index >= 0 && tensors[index].isVariable
                && std::ranges::count(traits.states, layer.inputs.size()) > 0
                && std::ranges::count(site.subgraph.inputs, index) == 0;
            if (isState && !m_states.insert(&tensors[index]).second)
                layer.attributes["unsupported"] = "a state that another layer changes";
            if (isState && site.isBody)
                layer.attributes["unsupported"] = "a state that lasts from one run of its subgraph to the next";
            layer.inputs.push_back(isState ? noValue : valueOf(site, index));
        }
        for (const auto index : entry.outputs) {
            layer.outputs.push_back(valueOf(site, index));
            if (index >= 0)
                site.builder.value(layer.outputs.back()).constant.reset();
        }
        stateTensors(site.subgraph, entry, layer);
        if (!entry.outputs.empty() && entry.outputs[0] >= 0)
            layer.name = principalName(tensors[entry.outputs[0]].name, entry.op);
        // A signature's output has lost its node's name, which the weight may still have.
        if (layer.name.find('/') == std::string::npos && traits.isAnyOf({OpKind::Convolution, OpKind::MatrixProduct})
            && entry.inputs.size() > 1 && entry.inputs[1] >= 0 && tensors[entry.inputs[1]].size > 0) {
            if (const auto name = principalName(tensors[entry.inputs[1]].name, entry.op);
                name.find('/') != std::string::npos)
                layer.name = name;
        }
        if (!layer.name.empty() && !layer.name.starts_with('/'))
            layer.scope = onnx::scopeFromName(layer.name);
        for (const auto& [attribute, index] : entry.subgraphs) {
            const auto& subgraph = m_contents.subgraphs[index];
            GraphBuilder builder(subgraph.name);
            addWhole({builder, subgraph, site.depth + 1, {}, true});
            layer.attributes[attribute] = std::make_shared<const Graph>(finished(std::move(builder)));
        }
        return layer;
    }

    const Contents& m_contents;
    std::shared_ptr<const Source> m_source;
    tfjs::Assembly m_assembly;
    std::map<std::tuple<std::uint64_t, std::string_view, Shape>, Constant> m_constants;
    std::map<std::string, ValueId> m_variables;
    std::map<std::string, ValueId> m_initialVariables;
    std::set<std::int64_t> m_initialisers;
    std::set<const TensorEntry*> m_states;
    std::int64_t m_assignments = 0;
};

} // namespace

Graph graphOf(const Contents& contents, const std::shared_ptr<const Source>& source)
{
    return GraphMaker(contents, source).make();
}

} // namespace tensorscope::tflite
