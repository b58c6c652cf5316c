#include "core/edit/Cut.h"

#include "core/formats/Files.h"
#include "core/formats/onnx/Lowering.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/graph/Edits.h"
#include "core/operators/Meanings.h"

#include <algorithm>
#include <set>

namespace tensorscope {

namespace {

class Cutter {
public:
    explicit Cutter(Run& run) : m_run(run), m_graph(run.program().graph()), m_cut{run.program().model()}
    {
        m_cut.model.description = "A part of " + m_cut.model.name;
        m_cut.model.metadata.clear();
        part() = {.name = m_graph.name};
    }

    void add(const Layer& layer)
    {
        auto copy = layer;
        for (auto* list : {&copy.inputs, &copy.captures}) {
            for (auto& id : *list)
                id = id == noValue ? id : m_ids.contains(id) ? m_ids.at(id) : bringIn(id);
        }
        for (auto& id : copy.outputs)
            id = id == noValue ? id : copyValue(id);
        part().layers.push_back(std::move(copy));
    }

    void addOutput(ValueId id)
    {
        part().outputs.push_back(m_ids.at(id));
        if (const auto tensor = m_run.tensor(id); tensor && !tensor.container()) {
            declareType(part().values[m_ids.at(id)], tensor.dtype(), tensor.shape());
            m_cut.outputs.push_back({m_graph.value(id).name, tensor.toData()});
        }
    }

    Cut take()
    {
        relink(part());
        return std::move(m_cut);
    }

private:
    Graph& part() { return m_cut.model.graph; }

    ValueId copyValue(ValueId id)
    {
        part().values.push_back(m_graph.value(id));
        return m_ids[id] = static_cast<ValueId>(part().values.size() - 1);
    }

    /// Whether an input's values go into a tensor, and not only its shape.
    bool followsValues(ValueId value) const
    {
        std::set<ValueId> seen;
        for (std::vector left{value}; !left.empty();) {
            const auto id = left.back();
            left.pop_back();
            if (m_run.isFed(id))
                return true;
            if (const auto producer = m_graph.value(id).producer; producer != noLayer && seen.insert(id).second)
                std::ranges::copy(valuesReadBy(m_graph.layer(producer)), std::back_inserter(left));
        }
        return false;
    }

    ValueId bringIn(ValueId id)
    {
        const auto& value = m_graph.value(id);
        const auto copy = copyValue(id);
        if (value.constant && !m_run.isFed(id))
            return copy;
        const auto tensor = m_run.tensor(id);
        if (!tensor)
            fail("the run has not computed {}, which the part reads", value.name);
        if (tensor.container())
            fail("the part reads the sequence {}; begin it at an earlier layer", value.name);
        // Sizes that were worked out before the part are no data of it.
        if (!m_isOnnx && !isFloating(tensor.dtype()) && tensor.rank() < 2 && !followsValues(id)) {
            part().values[copy].constant = constantOf(tensor.toData());
            return copy;
        }
        part().values[copy].constant.reset();
        declareType(part().values[copy], tensor.dtype(), tensor.shape());
        part().inputs.push_back(copy);
        m_cut.inputs.push_back({value.name, tensor.toData()});
        return copy;
    }

    Run& m_run;
    const Graph& m_graph;
    bool m_isOnnx = hasOnlyOnnxLayers(m_graph);
    Cut m_cut;
    std::map<ValueId, ValueId> m_ids;
};

} // namespace

std::vector<LayerId> withLayersBetween(const Graph& graph, std::span<const LayerId> layers)
{
    std::vector<bool> follows(graph.layers.size());
    for (const auto id : layers)
        follows[id] = true;
    auto leads = follows;
    const auto eachProducer = [&](LayerId id, const auto& visit) {
        for (const auto value : graph.layer(id).reads()) {
            if (const auto producer = graph.value(value).producer; producer != noLayer)
                visit(producer);
        }
    };
    const auto count = static_cast<LayerId>(graph.layers.size());
    for (auto id = count; id-- > 0;)
        eachProducer(id, [&](LayerId producer) { leads[producer] = leads[producer] || leads[id]; });
    std::vector<LayerId> between;
    for (LayerId id = 0; id < count; ++id) {
        eachProducer(id, [&](LayerId producer) { follows[id] = follows[id] || follows[producer]; });
        if (follows[id] && leads[id] && !graph.layer(id).isConstant)
            between.push_back(id);
    }
    return between;
}

Cut cutOut(Run& run, std::span<const LayerId> layers)
{
    const auto& graph = run.program().graph();
    const auto chosen = withLayersBetween(graph, layers);
    if (chosen.empty())
        fail("there is no layer to cut out");
    Cutter cutter(run);
    for (const auto id : chosen)
        cutter.add(graph.layer(id));
    const auto isInside = [&](LayerId id) { return std::ranges::binary_search(chosen, id); };
    for (const auto id : chosen) {
        for (const auto output : graph.layer(id).writes()) {
            const auto& consumers = graph.value(output).consumers;
            if (consumers.empty() || !std::ranges::all_of(consumers, isInside)
                || std::ranges::count(graph.outputs, output) > 0)
                cutter.addOutput(output);
        }
    }
    auto cut = cutter.take();
    cut.model = inOnnxLayers(std::move(cut.model));
    return cut;
}

void writeCut(const std::filesystem::path& path, const Cut& cut)
{
    if (extensionOf(path) != ".onnx")
        fail("{}: a part of a model is saved as ONNX, so the name must end in .onnx", path.string());
    // Only an earlier part's arrays go with it. Nobody was asked about any others.
    const auto guard = [&path, isNew = !std::filesystem::exists(path)](const std::filesystem::path& arrays) {
        if (isNew)
            fail("{}: it would replace {}; choose another name", path.string(), arrays.filename().string());
    };
    const auto stem = (path.parent_path() / path.stem()).string();
    const Destination inputs(stem + "-inputs.npz", guard);
    const Destination outputs(stem + "-outputs.npz", guard);
    inputs.expectWritable();
    outputs.expectWritable();
    writeOnnx(path, cut.model);
    writeNpz(inputs, cut.inputs);
    writeNpz(outputs, cut.outputs);
}

} // namespace tensorscope
