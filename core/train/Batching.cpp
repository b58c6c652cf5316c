#include "core/train/Batching.h"

#include "core/debug/ShapeInference.h"
#include "core/graph/Edits.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Operations.h"
#include "core/train/Modes.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

/// The batch axis as the first input declares it; nothing if it is dynamic.
std::optional<std::int64_t> declaredBatch(const Graph& graph)
{
    for (const auto id : graph.inputs) {
        if (const auto& shape = graph.value(id).shape; shape && !shape->empty())
            return shape->front().size > 0 ? std::optional(shape->front().size) : std::nullopt;
    }
    return {};
}

/// The axis of a Reshape's result that holds the batch. `from` and `to` are its shapes for a batch of `batch`, and
/// `doubled` is what its input becomes for twice as many.
std::optional<std::size_t> batchAxisAfter(const Shape& from, const Shape& doubled, const Shape& to, std::int64_t batch)
{
    if (from.size() != doubled.size() || from == doubled || to.empty())
        return {};
    const auto axis = std::ranges::mismatch(from, doubled).in1 - from.begin();
    const auto outside = elementCount(std::span(from).first(axis));
    std::optional<std::size_t> merged;
    for (std::size_t each = 0; each < to.size(); ++each) {
        const auto before = elementCount(std::span(to).first(each));
        if (to[each] == batch && before >= outside && before * batch <= outside * from[axis])
            return each;
        // The last axis holds features, so a batch that borders on it belongs to the axis before.
        if (before <= outside && (each == 0 || (each + 1 < to.size() && to[each - 1] != batch)))
            merged = each;
    }
    return merged;
}

/// What a Reshape should be given, if its shape is the same for one batch and for two although its input is not.
std::optional<Shape> looseShape(const Layer& layer, Run& single, Run& both, std::int64_t batch)
{
    const auto from = single.tensor(layer.inputs[0]);
    const auto to = single.tensor(layer.outputs[0]);
    const auto doubled = both.tensor(layer.inputs[0]);
    const auto statedIn = [&](Run& run) {
        const auto given = layer.inputs.size() > 1 ? run.tensor(layer.inputs[1]) : Tensor();
        return given ? given.toData().toIntegers()
                     : attributeIn<Shape>(layer.attributes, traitsOf(layer).shapeAttribute).value_or(Shape());
    };
    if (!from || !to || !doubled)
        return {};
    if (const auto stated = statedIn(single); stated != statedIn(both) || stated.empty() || stated[0] <= 0)
        return {};
    const auto axis = batchAxisAfter(from.shape(), doubled.shape(), to.shape(), batch);
    if (!axis)
        return {};
    auto shape = to.shape();
    shape[*axis] = -1;
    return shape;
}

/// Whether neither the values of an input nor anything that could be learnt go into a tensor.
bool isMadeOfLiterals(const Run& run, ValueId value)
{
    const auto& graph = run.program().graph();
    std::set<ValueId> seen;
    for (std::vector left{value}; !left.empty();) {
        const auto& each = graph.value(left.back());
        const bool isNew = seen.insert(left.back()).second;
        if (run.isFed(left.back()) || (each.producer == noLayer && isParameter(graph, left.back())))
            return false;
        left.pop_back();
        if (isNew && each.producer != noLayer)
            std::ranges::copy(valuesReadBy(graph.layer(each.producer)), std::back_inserter(left));
    }
    return true;
}

/// A recurrent layer's first states have the batch's size, and are zeros if they are left out.
void dropStatesOfZeros(Layer& layer, Run& run)
{
    for (const auto slot : traitsOf(layer).states) {
        const auto state =
            slot >= layer.inputs.size() || layer.inputs[slot] == noValue ? Tensor() : run.tensor(layer.inputs[slot]);
        if (state && isMadeOfLiterals(run, layer.inputs[slot])
            && std::ranges::all_of(state.toData().toDoubles(), [](double value) { return value == 0; }))
            layer.inputs[slot] = noValue;
    }
}

/// Some examples to try copies of a model on.
struct BatchTrial {
    std::shared_ptr<const Registry> registry;
    std::shared_ptr<Backend> backend;
    ValueId output;
    std::int64_t batch;
    std::array<Batch, 3> examples; ///< two batches, and both in one

    Run start(const std::shared_ptr<const Model>& model, const Batch& given, bool keepAll) const
    {
        Feeds feeds;
        for (const auto& [id, data] : given.inputs)
            feeds[id] = Tensor::from(data, *backend);
        return {std::make_shared<Program>(model, registry, backend), feeds, {.keepAll = keepAll}};
    }

    /// Empty if the model cannot give it.
    Tensor answer(const std::shared_ptr<const Model>& model, const Batch& given) const
    {
        auto run = start(model, given, false);
        run.advance();
        run.record();
        const auto result = run.tensor(output);
        return result ? cast(result.to(backend->host()), DType::Float64) : result;
    }

    bool keepsExamplesApart(const Model& model, bool comparesValues) const
    {
        const auto copy = std::make_shared<Model>(model);
        enterMode(copy->graph, Mode::Eval);
        copy->graph.outputs = {output};
        const auto together = answer(copy, examples[2]);
        if (!together || together.rank() == 0 || together.size(0) != 2 * batch)
            return false;
        if (!comparesValues)
            return true;
        std::vector<Tensor> apart{answer(copy, examples[0]), answer(copy, examples[1])};
        if (!apart[0] || !apart[1] || apart[0].size() + apart[1].size() != together.size())
            return false;
        const auto wanted = concat({reshape(apart[0], {-1}), reshape(apart[1], {-1})}, 0);
        const auto most = [](const Tensor& x) { return reduce(ReduceOp::Maximum, abs(x), {0}).toData().at(0); };
        const auto dtype = model.graph.value(output).dtype.value_or(DType::Float32);
        return most(reshape(together, {-1}) - wanted) <= (sizeOf(dtype) < sizeof(float) ? 2e-2 : 1e-4) * most(wanted);
    }

    Model withLooseReshapes(const Model& original) const
    {
        const auto model = std::make_shared<Model>(original);
        auto& graph = model->graph;
        std::map<LayerId, ValueId> spareShapes;
        for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
            if (const auto& layer = graph.layer(id); traitsOf(layer).takesShape && layer.reads().size() == 2
                && layer.inputs.size() == 2 && layer.outputs.size() == 1 && layer.outputs[0] != noValue)
                spareShapes[id] = addValue(graph, layer.name + "/shape");
            else if (!traitsOf(layer).shapeAttribute.empty() && layer.reads().size() == 1 && layer.inputs.size() == 1)
                spareShapes[id] = noValue;
        }
        auto single = start(model, examples[0], true);
        single.advance();
        // A run looks at a layer's inputs when it gets there, so each shape can be mended just before.
        for (auto both = start(model, examples[2], true); !both.finished(); both.step()) {
            const auto spare = spareShapes.find(both.next());
            auto& layer = graph.layers[both.next()];
            dropStatesOfZeros(layer, both);
            const auto shape = spare == spareShapes.end() ? std::nullopt : looseShape(layer, single, both, batch);
            if (shape && spare->second == noValue) {
                layer.attributes[std::string(traitsOf(layer).shapeAttribute)] = *shape;
            } else if (shape) {
                graph.values[spare->second].constant = constantOf(Data::of(*shape));
                layer.inputs[1] = spare->second;
            }
        }
        relink(graph);
        return *model;
    }
};

} // namespace

std::optional<std::int64_t> loosenBatch(Model& model, ValueId output, const Dataset& examples,
    const std::shared_ptr<const Registry>& registry, const std::shared_ptr<Backend>& backend)
{
    const auto declared = declaredBatch(model.graph);
    const auto batch = declared.value_or(1);
    if (constexpr std::int64_t largestFixedBatch = 65'536; batch > largestFixedBatch)
        fail("{}: it takes batches of {}, and the limit is {}; export it with a dynamic batch", model.name, batch,
            largestFixedBatch);
    std::vector<std::int64_t> positions;
    for (std::int64_t i = 0; i < 2 * batch; ++i)
        positions.push_back(i * examples.size / (2 * batch));
    const std::span all(positions);
    const BatchTrial trial{registry, backend, output, batch,
        {examples.take(all.first(batch)), examples.take(all.last(batch)), examples.take(all)}};

    // Random numbers differ with the batch, so then only the shapes can be compared.
    const bool isRepeatable = !anyLayerIn(model.graph, &Traits::alwaysDraws);
    if (!trial.keepsExamplesApart(model, declared && isRepeatable)) {
        auto loose = trial.withLooseReshapes(model);
        if (!trial.keepsExamplesApart(loose, isRepeatable))
            return batch;
        model = std::move(loose);
    }
    for (auto& value : model.graph.values) {
        if (value.producer != noLayer && !value.constant)
            value.shape.reset();
    }
    for (const auto id : model.graph.inputs) {
        if (auto& shape = model.graph.values[id].shape; shape && !shape->empty() && shape->front().size > 0)
            shape->front() = {-1, "batch"};
    }
    return {};
}

} // namespace tensorscope
