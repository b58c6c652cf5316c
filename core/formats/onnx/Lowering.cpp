#include "core/formats/onnx/Lowering.h"

#include "core/cpu/CpuBackend.h"
#include "core/formats/onnx/NodeWriter.h"
#include "core/graph/Edits.h"
#include "core/operators/Evaluation.h"
#include "core/operators/Traits.h"
#include "core/tensor/MetaBackend.h"

#include <algorithm>

namespace tensorscope {
namespace {

using onnx::NodeWriter;
using InputSizes = std::map<ValueId, Shape>;

constexpr std::size_t mostDynamicAxes = 8;

void stopDropping(Graph& graph)
{
    for (auto& layer : graph.layers) {
        if (const auto traits = traitsOf(layer); traits.draws && traits.enterMode != nullptr)
            traits.enterMode(graph, layer, Mode::Eval);
        for (const auto& name : layer.bodyNames()) {
            const auto body = std::make_shared<Graph>(*layer.body(name));
            stopDropping(*body);
            layer.attributes[name] = std::shared_ptr<const Graph>(body);
        }
    }
}

class Lowering : public Evaluation {
public:
    Lowering(const Graph& graph, NodeWriter& writer) : Evaluation(writer), m_graph(graph), m_writer(writer) {}

private:
    Tensor load(const Value& value) override
    {
        const auto& constant = *value.constant;
        const bool isWeight = isFloating(constant.dtype) && (value.producer == noLayer || !constant.shape.empty());
        return isWeight ? m_writer.add(value, {constant.dtype, constant.shape}) : Evaluation::load(value);
    }

    std::vector<Tensor> compute(const Graph& graph, const Layer& layer, std::vector<Tensor> inputs) override
    {
        if (traitsOf(layer).alwaysDraws())
            throw Unsupported("it draws random numbers, which cannot be written as ONNX");
        m_writer.enter(layer.scope);
        try {
            auto results = Evaluation::compute(graph, layer, std::move(inputs));
            for (std::size_t i = 0; &graph == &m_graph && i < std::min(results.size(), layer.outputs.size()); ++i) {
                if (results[i] && layer.outputs[i] != noValue)
                    m_writer.rename(results[i], graph.value(layer.outputs[i]).name);
            }
            return results;
        } catch (const ValuesUnknown&) {
            throw Unsupported("its shapes or its turns depend on values, which cannot be written as ONNX");
        }
    }

    const Graph& m_graph;
    NodeWriter& m_writer;
};

Graph loweredFor(const Graph& graph, const InputSizes& sizes)
{
    std::set<std::string> names;
    for (const auto& value : graph.values)
        names.insert(value.name);
    const auto writer = std::make_shared<NodeWriter>(makeCpuBackend(1), names);
    std::vector<Tensor> inputs;
    for (const auto id : graph.inputs)
        inputs.push_back(writer->add(graph.value(id), {graph.value(id).dtype.value_or(DType::Float32), sizes.at(id)}));
    const auto outputs = Lowering(graph, *writer).outputsOf(graph, inputs);
    writer->enter({});
    for (std::size_t i = 0; i < outputs.size(); ++i)
        writer->addOutput(outputs[i], graph.value(graph.outputs[i]).name);
    return writer->graph();
}

/// The axes of the inputs that have one size, which may vary.
struct FreeSize {
    std::string name;
    std::vector<std::pair<ValueId, std::size_t>> axes;

    std::int64_t in(const InputSizes& sizes) const { return sizes.at(axes.front().first)[axes.front().second]; }
    InputSizes setIn(InputSizes sizes, std::int64_t size) const
    {
        for (const auto& [id, axis] : axes)
            sizes[id][axis] = size;
        return sizes;
    }
};

/// Completes the sizes, and gives those that are free.
std::vector<FreeSize> freeSizesOf(const Graph& graph, InputSizes& sizes)
{
    std::vector<FreeSize> free;
    for (const auto id : graph.inputs) {
        const auto& input = graph.value(id);
        const bool isGiven = sizes.contains(id);
        if (!isGiven && !input.shape)
            fail("the shape of its input {} is not known; give one", input.name);
        auto& shape = sizes[id];
        for (std::size_t axis = 0; input.shape && axis < input.shape->size(); ++axis) {
            const auto& [size, stated] = (*input.shape)[axis];
            const auto example = axis < input.ranges.size() ? input.ranges[axis].example : -1;
            if (!isGiven && size < 0 && example < 0 && axis > 0)
                fail("the shape of its input {} is not known; give one", input.name);
            if (!isGiven)
                shape.push_back(size >= 0 ? size : std::max<std::int64_t>(example, 1));
            if (size >= 0 || axis >= shape.size())
                continue;
            const auto name = !stated.empty() ? stated : axis == 0 ? "batch" : fmt::format("{}_{}", input.name, axis);
            auto found = std::ranges::find(free, name, &FreeSize::name);
            (found != free.end() ? *found : free.emplace_back(FreeSize{name})).axes.emplace_back(id, axis);
        }
    }
    free.resize(std::min(free.size(), mostDynamicAxes));
    return free;
}

/// By literal or output, which of its numbers or sizes grow with a free size.
using Multiples = std::map<ValueId, std::vector<std::int64_t>>;

Shape declaredSizes(const Value& value)
{
    Shape sizes;
    for (const auto& dimension : *value.shape)
        sizes.push_back(dimension.size);
    return sizes;
}

/// Nothing if the two graphs differ in any other way than that.
std::optional<Multiples> multiplesIn(const Graph& base, const Graph& other, std::int64_t size, std::int64_t otherSize)
{
    if (base.values.size() != other.values.size() || !changedLayers(base, other).empty()
        || !std::ranges::equal(base.layers, other.layers, {}, &Layer::inputs, &Layer::inputs))
        return {};
    Multiples multiples;
    const auto note = [&](ValueId id, const Shape& numbers, const Shape& others) {
        for (std::size_t i = 0; i < numbers.size() && numbers.size() == others.size(); ++i) {
            if (numbers[i] != others[i]
                && (numbers[i] % size != 0 || others[i] % otherSize != 0 || numbers[i] / size != others[i] / otherSize))
                return false;
            multiples[id].push_back(numbers[i] != others[i] ? 1 : 0);
        }
        return numbers.size() == others.size();
    };
    for (const auto& layer : base.layers) {
        if (!layer.isConstant)
            continue;
        const auto id = layer.outputs.front();
        const auto [own, others] = std::pair(base.value(id).constant->load(), other.value(id).constant->load());
        if (own != others
            && (own.dtype() != DType::Int64 || own.shape().size() != 1
                || !note(id, own.toIntegers(), others.toIntegers())))
            return {};
    }
    for (const auto id : base.outputs) {
        if (!note(id, declaredSizes(base.value(id)), declaredSizes(other.value(id))))
            return {};
    }
    return multiples;
}

/// Tried at two other sizes, as rounding could hide at one.
std::optional<Multiples> multiplesOf(
    const FreeSize& free, const Graph& graph, const Graph& base, const InputSizes& sizes)
try {
    const auto size = free.in(sizes);
    const auto at = [&](std::int64_t other) {
        return multiplesIn(base, loweredFor(graph, free.setIn(sizes, other)), size, other);
    };
    auto found = at(size + 6);
    return found == at(2 * size + 9) ? found : std::nullopt;
} catch (const Error&) {
    return {};
}

/// Divides those numbers by the size, and has the graph multiply them by the axis of the input that it is given.
void makeFree(Graph& lowered, const Graph& graph, const FreeSize& free, const Multiples& multiples, std::int64_t size)
{
    std::vector<Layer> layers;
    const auto add = [&](const std::string& op, std::vector<ValueId> inputs, Attributes attributes = {},
                         std::optional<Data> values = {}) {
        const auto id = static_cast<ValueId>(lowered.values.size());
        const auto name = fmt::format("/sizes/{}_{}", op, id);
        lowered.values.push_back(
            {.name = name + "_output_0", .constant = values ? std::optional(constantOf(*values)) : std::nullopt});
        layers.push_back({name, "onnx", op, NodeWriter::opset, std::move(inputs), {id}, {}, std::move(attributes),
            {"sizes"}, values.has_value()});
        return id;
    };
    ValueId measured = noValue;
    for (const auto& [input, axis] : free.axes) {
        const auto id = lowered.inputs[std::ranges::find(graph.inputs, input) - graph.inputs.begin()];
        (*lowered.values[id].shape)[axis] = {-1, free.name};
        const auto start = static_cast<std::int64_t>(axis);
        measured = measured != noValue ? measured : add("Shape", {id}, {{"start", start}, {"end", start + 1}});
    }
    std::map<ValueId, ValueId> scaled;
    for (auto& layer : lowered.layers) {
        for (auto& input : layer.inputs)
            input = scaled.contains(input) ? scaled.at(input) : input;
        const auto id = layers.emplace_back(std::move(layer)).outputs.front();
        if (!layers.back().isConstant || !multiples.contains(id))
            continue;
        auto numbers = lowered.value(id).constant->load().toIntegers();
        for (std::size_t i = 0; i < numbers.size(); ++i)
            numbers[i] /= multiples.at(id)[i] != 0 ? size : 1;
        lowered.values[id].constant = constantOf(Data::of(numbers));
        const auto grows = add("Constant", {}, {}, Data::of(multiples.at(id)).converted(DType::Bool));
        const auto one = add("Constant", {}, {}, Data::of(Shape{1}));
        scaled[id] = add("Mul", {id, add("Where", {grows, measured, one})});
    }
    lowered.layers = std::move(layers);
    for (const auto id : lowered.outputs) {
        for (std::size_t axis = 0; auto& dimension : *lowered.values[id].shape) {
            if (multiples.at(id)[axis++] != 0)
                dimension = {-1, dimension.size == size ? free.name : ""};
        }
    }
}

} // namespace

bool hasOnlyOnnxLayers(const Graph& graph)
{
    return std::ranges::none_of(graph.layers, [](const Layer& layer) {
        return layer.vocabulary == "aten" || layer.vocabulary == "tensorflow" || layer.vocabulary == "keras"
            || layer.vocabulary == "tflite";
    });
}

Model inOnnxLayers(Model model, const std::map<ValueId, Shape>& shapes)
{
    if (hasOnlyOnnxLayers(model.graph))
        return model;
    auto& graph = model.graph;
    for (const auto& layer : graph.layers) {
        // Its exact rounding takes convolutions of int32, which ONNX lacks.
        if (layer.vocabulary == "tflite" && layer.attributes.contains("output0_scale"))
            fail("{} ({}): TensorFlow Lite's integer arithmetic cannot be written as ONNX; convert the float model",
                layer.name, layer.op);
    }
    stopDropping(graph);
    auto wanted = shapes;
    auto free = freeSizesOf(graph, wanted);
    auto lowered = loweredFor(graph, wanted);
    // An axis of size 1 leaves no trace, and one of a common size could be taken for another.
    while (!free.empty()) {
        auto sizes = wanted;
        for (std::size_t i = 0; i < free.size(); ++i)
            sizes = free[i].setIn(sizes, std::array<std::int64_t, mostDynamicAxes>{7, 11, 13, 17, 23, 31, 37, 41}[i]);
        std::vector<Multiples> multiples;
        Graph base;
        try {
            base = loweredFor(graph, sizes);
        } catch (const Error&) {
            free.pop_back();
            continue;
        }
        for (const auto& each : free) {
            if (auto found = multiplesOf(each, graph, base, sizes))
                multiples.push_back(std::move(*found));
            else
                break;
        }
        if (multiples.size() < free.size()) {
            // A later size may be what stands in this one's way, so the last goes first.
            free.pop_back();
            continue;
        }
        for (std::size_t i = 0; i < free.size(); ++i)
            makeFree(base, graph, free[i], multiples[i], free[i].in(sizes));
        lowered = std::move(base);
        break;
    }
    lowered.name = graph.name;
    relink(lowered);
    model.graph = std::move(lowered);
    model.vocabularies = {{"onnx", NodeWriter::opset}};
    model.metadata.erase(caveatKey);
    return model;
}

} // namespace tensorscope
