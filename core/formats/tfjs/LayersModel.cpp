// The part of KerasReader that connects the layers of Sequential and Functional models.
#include "core/formats/tfjs/KerasLayers.h"

#include "core/tensor/Error.h"

#include <algorithm>
#include <set>

namespace tensorscope::tfjs {
namespace {

std::unordered_set<std::string> layerNamesIn(const Json& model)
{
    std::unordered_set<std::string> names;
    for (const auto& layer : layersOf(model)) {
        names.insert(layerNameOf(layer));
        if (isModel(layer))
            names.merge(layerNamesIn(layer));
    }
    return names;
}

/// The calls of a Functional model's layers, and the results of those that have been made.
class Wiring {
public:
    struct Step {
        const Json* layer;
        std::int64_t index;
        KerasCall call;
    };

    Wiring(const Json& model, int version) : m_version(version)
    {
        for (const auto& layer : layersOf(model)) {
            if (!m_layers.emplace(layerNameOf(layer), Entry{&layer}).second)
                fail("two layers are called “{}”", layerNameOf(layer));
            for (std::int64_t index = 0; auto& call : callsOf(layer))
                m_steps.push_back({&layer, index++, std::move(call)});
        }
        for (const auto& step : m_steps)
            note(readsOf(step), layerNameOf(*step.layer));
        m_outputs = tensorsIn(memberOf(configOf(model), "output_layers"));
        note(m_outputs, "an output");
        // Keras 3 counts a nested Functional's own making as its first call here, and only here.
        for (auto& output : m_outputs)
            output.call -=
                version >= 3 && output.call > 0 && classOf(*m_layers.at(output.layer).layer) == "Functional" ? 1 : 0;
        note(tensorsIn(memberOf(configOf(model), "input_layers")), "an input");
    }

    const std::vector<KerasTensor>& outputs() const { return m_outputs; }
    std::int64_t outputsRead(const std::string& name) const { return m_layers.at(name).outputsRead; }
    void settle(const std::string& name, std::int64_t call, Signals results)
    {
        m_results[{name, call}] = std::move(results);
    }

    Signal signalOf(const KerasTensor& tensor) const
    {
        const auto found = m_results.find(keyOf(tensor));
        if (found == m_results.end() || tensor.output < 0 || tensor.output >= std::ssize(found->second))
            fail("the layer {} has no output {} of a call {}", tensor.layer, tensor.output, tensor.call);
        return found->second[tensor.output];
    }

    /// Each after those that it reads, and otherwise in the file's order. The inputs must be settled.
    std::vector<const Step*> order() const
    {
        std::map<Key, std::vector<std::size_t>> readers;
        std::vector<int> waiting(m_steps.size());
        std::set<std::size_t> ready;
        for (std::size_t position = 0; position < m_steps.size(); ++position) {
            for (const auto& tensor : readsOf(m_steps[position])) {
                if (!m_results.contains(keyOf(tensor))) {
                    readers[keyOf(tensor)].push_back(position);
                    ++waiting[position];
                }
            }
            if (waiting[position] == 0)
                ready.insert(position);
        }
        std::vector<const Step*> steps;
        while (!ready.empty()) {
            steps.push_back(&m_steps[ready.extract(ready.begin()).value()]);
            for (const auto reader : readers[{layerNameOf(*steps.back()->layer), steps.back()->index}]) {
                if (--waiting[reader] == 0)
                    ready.insert(reader);
            }
        }
        if (const auto stuck = std::ranges::find_if(waiting, std::identity()); stuck != waiting.end())
            fail("the layer {} reads a call that is never made, or its own result",
                layerNameOf(*m_steps[stuck - waiting.begin()].layer));
        return steps;
    }

    /// The same steps as TensorFlow.js takes them: depth first from each output, and a layer's last input first.
    std::vector<const Step*> orderFromOutputs() const
    {
        std::map<Key, const Step*> waiting;
        for (const auto* step : order())
            waiting[{layerNameOf(*step->layer), step->index}] = step;
        std::vector<const Step*> steps;
        std::vector<std::pair<const Step*, std::vector<KerasTensor>>> path{
            {nullptr, {m_outputs.rbegin(), m_outputs.rend()}}};
        while (path.size() > 1 || !path.back().second.empty()) {
            auto& [step, reads] = path.back();
            if (reads.empty()) {
                steps.push_back(step);
                path.pop_back();
                continue;
            }
            const auto next = waiting.extract(keyOf(reads.back()));
            reads.pop_back();
            if (next)
                path.emplace_back(next.mapped(), readsOf(*next.mapped()));
        }
        return steps;
    }

private:
    using Key = std::pair<std::string, std::int64_t>;

    struct Entry {
        const Json* layer;
        bool isReadAtZero = false;
        std::int64_t outputsRead = 1;
    };

    static std::vector<KerasTensor> readsOf(const Step& step)
    {
        auto tensors = step.call.arguments;
        for (const auto& [name, named] : step.call.named)
            tensors.insert(tensors.end(), named.begin(), named.end());
        return tensors;
    }

    void note(const std::vector<KerasTensor>& tensors, std::string_view reader)
    {
        for (const auto& tensor : tensors) {
            const auto found = m_layers.find(tensor.layer);
            if (found == m_layers.end())
                fail("{} refers to a layer “{}”, which is not there", reader, tensor.layer);
            auto& entry = found->second;
            entry.isReadAtZero = entry.isReadAtZero || tensor.call == 0;
            entry.outputsRead = std::max(entry.outputsRead, std::min(tensor.output, mostExpandedLayers) + 1);
        }
    }

    /// Before Keras 3, most writers count a nested model's own making as its first call, but do not list it.
    Key keyOf(const KerasTensor& tensor) const
    {
        const auto& entry = m_layers.at(tensor.layer);
        const bool countsFromOne = m_version < 3 && isModel(*entry.layer) && !entry.isReadAtZero;
        return {tensor.layer, countsFromOne && tensor.call > 0 ? tensor.call - 1 : tensor.call};
    }

    int m_version;
    std::vector<KerasTensor> m_outputs;
    std::unordered_map<std::string, Entry> m_layers;
    std::vector<Step> m_steps;
    std::map<Key, Signals> m_results;
};

/// Keras declares token ids as floats unless it is told otherwise.
void declareTokensAsIntegers(Graph& graph)
{
    for (const auto id : graph.inputs) {
        auto& value = graph.values[id];
        const auto reads = [&](std::string_view op) {
            return std::ranges::count(value.consumers, op, [&](LayerId each) -> auto& { return graph.layer(each).op; });
        };
        if (value.dtype == DType::Float32 && reads("Embedding") > 0
            && reads("Embedding") + reads("NotEqual") == std::ssize(value.consumers))
            value.dtype = DType::Int32;
    }
}

} // namespace

KerasReader::KerasReader(
    const Json& model, const std::vector<Value>& weights, KerasDialect dialect, KerasWeights::Owners owners)
    : m_model(model), m_dialect(dialect), m_weights(weights, layerNamesIn(model), std::move(owners))
{
    for (const auto& weight : weights)
        m_assembly.offer(weight);
    // The outermost model's layers have the first claim to their names.
    for (const auto& layer : layersOf(model))
        m_owners.emplace(layerNameOf(layer), &layer);
}

Graph KerasReader::read()
{
    if (!isModel(m_model)) {
        fail("its model is a “{}”, whose layers are connected by code that is not in the file; convert it as a graph "
             "model",
            classOf(m_model));
    }
    if (layersOf(m_model).empty())
        fail("its model has no layers");
    GraphBuilder builder(layerNameOf(m_model));
    Signals inputs;
    if (const auto& first = layersOf(m_model).front(); classOf(m_model) == "Sequential")
        inputs = {
            declareInput(builder, layerNameOf(first) + (classOf(first) == "InputLayer" ? "" : "_input"), m_model)};
    for (const auto& tensor : tensorsIn(memberOf(configOf(m_model), "input_layers"))) {
        if (const auto found = m_owners.find(tensor.layer); found != m_owners.end())
            inputs.push_back(declareInput(builder, tensor.layer, *found->second));
    }
    for (const auto& output : applyModel({&builder, {{layerNameOf(m_model)}}}, m_model, inputs))
        builder.addOutput(builder.valueNamed(output.value));
    auto graph = m_assembly.finish(std::move(builder));
    declareTokensAsIntegers(graph);
    return graph;
}

Signal KerasReader::declareInput(GraphBuilder& builder, const std::string& name, const Json& layer)
{
    const auto id = builder.valueNamed(unusedName(name));
    builder.addInput(id);
    describe(builder.value(id), declaredInputOf(layer));
    return {builder.value(id).name};
}

Signals KerasReader::applyModel(const KerasSite& site, const Json& model, const Signals& inputs)
{
    if (classOf(model) != "Sequential")
        return applyFunctional(site, model, inputs);
    auto signals = inputs;
    for (const auto& layer : layersOf(model))
        signals = classOf(layer) == "InputLayer" ? signals : apply(site, layer, {signals});
    return signals;
}

Signals KerasReader::applyFunctional(const KerasSite& site, const Json& model, const Signals& inputs)
{
    Wiring wiring(model, m_dialect.version);
    const auto declared = tensorsIn(memberOf(configOf(model), "input_layers"));
    if (declared.size() != inputs.size())
        fail("the model {} has {} inputs, but is given {}", layerNameOf(model), declared.size(), inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index)
        wiring.settle(declared[index].layer, declared[index].call, {inputs[index]});

    const auto signalsOf = [&](const std::vector<KerasTensor>& tensors) {
        Signals signals;
        for (const auto& tensor : tensors)
            signals.push_back(wiring.signalOf(tensor));
        return signals;
    };
    // There the order decides which mask a layer gets.
    const auto masks = [](const Json& layer) {
        return classOf(layer) == "Masking" || flagAt(configOf(layer), "mask_zero");
    };
    const bool orderMatters =
        m_dialect.isTensorFlowJs && site.depth == 0 && std::ranges::any_of(layersOf(model), masks);
    for (const auto* step : orderMatters ? wiring.orderFromOutputs() : wiring.order()) {
        const auto name = layerNameOf(*step->layer);
        if (classOf(*step->layer) == "InputLayer")
            continue;
        LayerUse use{signalsOf(step->call.arguments), {}, step->call.options, wiring.outputsRead(name)};
        for (const auto& [key, tensors] : step->call.named)
            use.named[key] = signalsOf(tensors);
        use.node = step->call.node;
        use.signalOf = [&](const KerasTensor& tensor) { return wiring.signalOf(tensor); };
        wiring.settle(name, step->index, apply(site, *step->layer, std::move(use)));
    }
    return signalsOf(wiring.outputs());
}

Signals KerasReader::applyNested(const KerasSite& site, const Json& model, const std::string& name, const LayerUse& use)
{
    auto inner = site;
    ++inner.depth;
    // Its name may begin with the scope already.
    inner.scope.push_back(name.substr(site.scope.empty() ? 0 : name.rfind('/') + 1));
    inner.place.models.push_back(layerNameOf(model));
    if (!flagAt(configOf(model), "trainable", true))
        inner.inherited["trainable"] = std::int64_t{0};
    if (const auto stated = use.options.find("called_with_training"); stated != use.options.end())
        inner.inherited.insert(*stated);
    auto inputs = use.arguments;
    if (const auto masks = use.named.find("mask"); masks != use.named.end() && masks->second.size() == inputs.size()) {
        for (std::size_t index = 0; index < inputs.size(); ++index)
            inputs[index].mask = masks->second[index].value;
    }
    const auto outputs = applyModel(inner, model, inputs);
    if (outputs.empty())
        fail("the model {} has no outputs", name);

    Layer layer{name, "keras", classOf(model), m_dialect.version};
    for (const auto& output : outputs)
        layer.inputs.push_back(site.builder->valueNamed(output.value));
    auto results = finished(inner, std::move(layer), std::ssize(outputs));
    for (std::size_t index = 0; index < results.size(); ++index)
        results[index].mask = outputs[index].mask;
    return results;
}

} // namespace tensorscope::tfjs
