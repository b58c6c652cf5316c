#include "core/formats/tfjs/GraphModel.h"

#include "core/formats/onnx/Scopes.h"
#include "core/formats/tfjs/Assembly.h"
#include "core/formats/tfjs/Flow.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace tensorscope::tfjs {
namespace {

/// A function of the graph's library, once it has been read.
struct LibraryFunction {
    const Json* definition = nullptr;
    std::shared_ptr<const Graph> graph;
    std::int64_t layers = 0; ///< with those of the functions that it calls
    std::size_t height = 0; ///< how deep those lie
    bool isBeingRead = false;
};

/// What all the graphs of a model share.
struct GraphLibrary {
    Assembly assembly;
    std::unordered_map<std::string, Value> weights;
    std::unordered_map<std::string, LibraryFunction> functions;
    std::size_t deepest = 0;

    std::shared_ptr<const Graph> function(const std::string& name, std::size_t depth);
};

/// Makes one graph of some of the nodes: those outside every loop, or a loop's condition or body.
class NodeGraph {
public:
    NodeGraph(GraphLibrary& library, const Flow& flow, std::string name, std::size_t depth)
        : m_library(library), m_flow(flow), m_builder(std::move(name)), m_depth(depth)
    {
        checkNesting(depth);
        library.deepest = std::max(library.deepest, depth);
    }

    GraphBuilder& builder() { return m_builder; }

    /// Declares the outputs, and adds the frame's nodes that they need. Outside a loop, that is all of them.
    void fill(int frame, const std::vector<Port>& outputs)
    {
        const auto nodes = frame == 0 ? m_flow.order() : neededFor(frame, outputs);
        for (const auto id : nodes) {
            for (const auto& input : m_flow.node(id).inputs)
                noteRead(input);
            for (const auto& guard : m_flow.guardsOf(id))
                noteRead(guard);
        }
        for (const auto& output : outputs)
            noteRead(output);
        std::set<int> loops;
        for (const auto id : nodes) {
            const auto& node = m_flow.node(id);
            if (node.op == "Exit" && m_flow.frameOf(id) == frame && loops.insert(m_flow.frameLeftBy(id)).second)
                addLoop(m_flow.frameLeftBy(id));
            else if (m_flow.frameOf(id) == frame && !m_flow.isPlumbing(id))
                addNode(id);
        }
        for (const auto& output : outputs)
            m_builder.addOutput(valueOf(output));
    }

private:
    void noteRead(const Port& port)
    {
        const auto source = m_flow.origin(port);
        m_portsRead[source.node] = std::max(m_portsRead[source.node], source.index + 1);
    }

    /// In the flow's order. It includes the nodes of the loops inside, for what they read.
    std::vector<int> neededFor(int frame, const std::vector<Port>& outputs) const
    {
        std::unordered_set<int> needed;
        std::vector<int> pending;
        const auto need = [&](int id) {
            if (id >= 0 && m_flow.frame(m_flow.frameOf(id)).depth >= m_flow.frame(frame).depth
                && needed.insert(id).second)
                pending.push_back(id);
        };
        for (const auto& output : outputs)
            need(m_flow.find(m_flow.origin(output).node));
        while (!pending.empty()) {
            const auto id = pending.back();
            pending.pop_back();
            const auto& node = m_flow.node(id);
            if (m_flow.frameOf(id) == frame && m_flow.isPlumbing(id) && node.op != "Exit")
                continue;
            for (const auto enter :
                node.op == "Exit" ? m_flow.frame(m_flow.frameLeftBy(id)).enters : std::vector<int>())
                need(enter);
            for (const auto& ports : {node.inputs, m_flow.guardsOf(id)}) {
                for (const auto& port : ports)
                    need(m_flow.find(m_flow.origin(port).node));
            }
        }
        std::vector<int> nodes(needed.begin(), needed.end());
        std::ranges::sort(nodes, {}, [&](int id) { return m_flow.rankOf(id); });
        return nodes;
    }

    ValueId storedValue(const GraphNode& node)
    {
        const auto listed = m_library.weights.find(node.name);
        auto value = listed != m_library.weights.end() ? listed->second : node.declared;
        const auto id = m_builder.valueNamed(node.name);
        const bool isLearnt = listed != m_library.weights.end() && value.constant && isFloating(value.constant->dtype)
            && !value.constant->shape.empty();
        if (value.constant && (m_depth == 0 || !isLearnt)) {
            describe(m_builder.value(id), value);
        } else {
            value.name = node.name;
            m_library.assembly.offer(value);
        }
        return id;
    }

    ValueId valueOf(const Port& port)
    {
        const auto source = m_flow.origin(port);
        const auto id = m_flow.find(source.node);
        if (id < 0 || m_flow.node(id).op != "Const")
            return m_builder.valueNamed(source.name());
        return m_flow.guardsOf(id).empty() ? storedValue(m_flow.node(id))
                                           : m_builder.valueNamed(source.node + ":taken");
    }

    void addGuarded(Layer layer, const std::vector<Port>& guards)
    {
        for (const auto& guard : guards)
            layer.inputs.push_back(valueOf(guard));
        if (!guards.empty())
            layer.attributes["control_inputs"] = std::ssize(guards);
        layer.vocabulary = "tensorflow";
        layer.version = 1;
        layer.scope = onnx::scopeFromName(layer.name);
        m_library.assembly.count(std::ssize(layer.outputs));
        m_builder.addLayer(std::move(layer));
    }

    std::int64_t outputCount(const Layer& layer) const
    {
        const auto read = m_portsRead.find(layer.name);
        std::int64_t count = read == m_portsRead.end() ? 1 : read->second;
        if (layer.op == "IdentityN")
            count = std::max(count, std::ssize(layer.inputs));
        for (const auto* attribute : {"num", "num_split", "num_partitions"}) {
            if (const auto stated = attributeIn<std::int64_t>(layer.attributes, attribute))
                count = std::max(count, std::min(*stated, mostPorts));
        }
        return count;
    }

    void addNode(int id)
    {
        const auto& node = m_flow.node(id);
        const auto guards = m_flow.guardsOf(id);
        if ((node.op == "Const" || node.op == "NoOp") && (guards.empty() || !m_portsRead.contains(node.name)))
            return;
        if (node.op == "Placeholder") {
            const auto input = m_builder.valueNamed(node.name);
            describe(m_builder.value(input), node.declared);
            m_builder.addInput(input);
            return;
        }
        Layer layer{.name = node.name, .op = node.op, .attributes = node.attributes};
        if (node.op == "Const")
            layer.inputs.push_back(storedValue(node));
        for (const auto& input : node.inputs)
            layer.inputs.push_back(valueOf(input));
        for (std::int64_t port = 0, count = outputCount(layer); port < count; ++port)
            layer.outputs.push_back(valueOf({node.name, port}));
        if (!node.controls.empty())
            layer.attributes["runs_after"] = node.controls;
        for (const auto& [attribute, name] : node.functions)
            Assembly::attach(m_builder, layer, attribute, m_library.function(name, m_depth + 1));
        if (node.op == "PlaceholderWithDefault")
            describe(m_builder.value(layer.outputs[0]), node.declared);
        // TensorFlow reads each frozen variable through an Identity.
        layer.isConstant = node.op == "Identity" && guards.empty() && layer.inputs.size() == 1
            && layer.inputs[0] != noValue && m_builder.value(layer.inputs[0]).constant;
        if (layer.isConstant)
            m_builder.value(layer.outputs[0]).constant = m_builder.value(layer.inputs[0]).constant;
        addGuarded(std::move(layer), guards);
    }

    std::shared_ptr<const Graph> loopPart(int frame, const std::string& name, const std::vector<Port>& outputs) const
    {
        NodeGraph part(m_library, m_flow, name, m_depth + 1);
        for (const auto& variable : m_flow.frame(frame).variables)
            part.builder().addInput(part.builder().valueNamed(m_flow.node(variable.merge).name));
        part.fill(frame, outputs);
        auto graph = std::make_shared<Graph>(std::move(part.builder()).finish());
        dropSharedScopes(*graph);
        return graph;
    }

    void addLoop(int frame)
    {
        const auto& loop = m_flow.frame(frame);
        Layer layer{.name = loop.name, .op = "While"};
        if (constexpr std::string_view suffix = "/while_context"; layer.name.ends_with(suffix))
            layer.name.resize(layer.name.size() - suffix.size());
        std::vector<Port> next;
        std::vector<Port> guards;
        for (const auto& variable : loop.variables) {
            layer.inputs.push_back(valueOf({m_flow.node(variable.enter).name}));
            layer.outputs.push_back(
                variable.exit < 0 ? noValue : m_builder.valueNamed(m_flow.node(variable.exit).name));
            next.push_back({m_flow.node(variable.next).name});
            std::ranges::copy(m_flow.guardsOf(variable.enter), std::back_inserter(guards));
        }
        Assembly::attach(m_builder, layer, "cond", loopPart(frame, "cond", {{m_flow.node(loop.condition).name}}));
        Assembly::attach(m_builder, layer, "body", loopPart(frame, "body", next));
        addGuarded(std::move(layer), guards);
    }

    GraphLibrary& m_library;
    const Flow& m_flow;
    GraphBuilder m_builder;
    std::size_t m_depth;
    std::unordered_map<std::string, std::int64_t> m_portsRead;
};

Graph readFunction(GraphLibrary& library, const Json& definition, std::size_t depth)
{
    const auto& signature = memberOf(definition, "signature");
    const auto nodes = listAt(definition, "nodeDef");
    const Flow flow(readNodes(nodes));
    NodeGraph body(library, flow, textAt(signature, "name"), depth);
    for (const auto& argument : listAt(signature, "inputArg"))
        body.builder().addInput(body.builder().valueNamed(textAt(argument, "name")));
    const auto ops = opsOf(nodes);
    std::vector<Port> outputs;
    for (const auto& argument : listAt(signature, "outputArg"))
        outputs.push_back(portOf(textAt(memberOf(definition, "ret"), textAt(argument, "name")), ops));
    body.fill(0, outputs);
    return std::move(body.builder()).finish();
}

std::shared_ptr<const Graph> GraphLibrary::function(const std::string& name, std::size_t depth)
{
    const auto found = functions.find(name);
    if (found == functions.end())
        fail("it calls the function “{}”, which its library lacks", name);
    auto& entry = found->second;
    if (entry.graph) {
        assembly.count(entry.layers);
        checkNesting(depth + entry.height);
        deepest = std::max(deepest, depth + entry.height);
        return entry.graph;
    }
    if (std::exchange(entry.isBeingRead, true))
        fail("the function {} calls itself", name);
    const auto [layersBefore, deepestBefore] = std::pair(assembly.counted(), std::exchange(deepest, 0));
    entry.graph = std::make_shared<Graph>(readFunction(*this, *entry.definition, depth));
    entry.layers = assembly.counted() - layersBefore;
    entry.height = deepest - depth;
    deepest = std::max(deepest, deepestBefore);
    return entry.graph;
}

std::vector<Port> unreadNodes(const Flow& flow)
{
    std::vector<Port> outputs;
    for (const auto id : flow.order()) {
        const auto& [name, op] = std::tie(flow.node(id).name, flow.node(id).op);
        if (!flow.isRead(id) && flow.frameOf(id) == 0 && op != "Const" && op != "Placeholder" && op != "NoOp"
            && op != "Assert")
            outputs.push_back({name});
    }
    return outputs;
}

/// What a signature says of its inputs or its outputs.
std::vector<std::pair<Port, Value>> signatureEntries(const Json& entries)
{
    std::vector<std::pair<Port, Value>> found;
    for (const auto& [key, entry] : entries.items()) {
        found.emplace_back(portOf(entry.contains("name") ? textAt(entry, "name") : key),
            declaredBy(memberOf(entry, "dtype"), memberOf(entry, "tensorShape")));
    }
    return found;
}

} // namespace

Graph readGraphModel(const Json& topology, const Json& signature, const std::vector<Value>& weights)
{
    GraphLibrary library;
    for (const auto& weight : weights)
        library.weights.emplace(weight.name, weight);
    for (const auto& function : listAt(memberOf(topology, "library"), "function"))
        library.functions[textAt(memberOf(function, "signature"), "name")].definition = &function;
    const Flow flow(readNodes(listAt(topology, "node")));

    auto stated = signatureEntries(memberOf(signature, "outputs"));
    std::vector<Port> outputs;
    for (const auto& [port, value] : stated) {
        if (std::ranges::count(outputs, port.name(), &Port::name) == 0)
            outputs.push_back(port);
    }
    NodeGraph graph(library, flow, {}, 0);
    graph.fill(0, outputs.empty() ? unreadNodes(flow) : outputs);

    std::ranges::copy(signatureEntries(memberOf(signature, "inputs")), std::back_inserter(stated));
    for (const auto& [port, declared] : stated) {
        if (flow.find(port.node) < 0)
            continue;
        if (auto& value = graph.builder().value(graph.builder().valueNamed(port.name())); !value.shape) {
            value.shape = declared.shape;
            value.dtype = value.dtype ? value.dtype : declared.dtype;
        }
    }
    auto finished = library.assembly.finish(std::move(graph.builder()));
    dropSharedScopes(finished);
    return finished;
}

} // namespace tensorscope::tfjs
