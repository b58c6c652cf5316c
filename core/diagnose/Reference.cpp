#include "core/diagnose/Reference.h"

#include "core/debug/Inputs.h"
#include "core/diagnose/comparing/Rounding.h"
#include "core/system/File.h"
#include "core/tensor/Data.h"
#include "core/tensor/Error.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <optional>
#include <set>
#include <system_error>
#include <unordered_map>
#include <utility>

namespace tensorscope {

namespace {

/// Moves arrays into a temporary file that has no name. The system brings their pages in as they are read, and takes
/// them away again when memory is short.
class Spill {
public:
    /// The result outlives this. Fails if the disk is full.
    Data keep(const Data& data);

private:
    std::optional<host_system::File> m_file;
    std::size_t m_size = 0;
};

Data Spill::keep(const Data& data)
try {
    // A multiple of every system's page.
    constexpr std::size_t alignment = 1 << 16;
    const auto size = data.byteCount();
    if (size < alignment)
        return data;
    if (!m_file)
        m_file = host_system::File::temporary();
    m_file->writeAt(m_size, data.bytes());
    const auto start = std::exchange(m_size, m_size + (size + alignment - 1) / alignment * alignment);
    return {data.dtype(), data.shape(), m_file->map(start, size)};
} catch (const std::system_error& error) {
    fail("the tensors past the memory budget cannot go to a temporary file: {}", error.code().message());
}

/// An input for another model, where either takes integers that stand for real values.
Tensor withSameMeaning(const Graph& graph, ValueId input, const Tensor& tensor, const Graph& other, ValueId target)
{
    const auto dtype = other.value(target).dtype.value_or(DType::Float32);
    const auto ours = comparing::encodingOf(graph, input, tensor);
    const auto theirs = comparing::encodingOf(other, target, full({}, 0, dtype, tensor.backend().host()));
    // Integers without a scale, such as a picture's bytes, are taken as they are.
    if ((!ours && !isFloating(tensor.dtype())) || (!theirs && !isFloating(dtype)))
        return tensor;
    const auto real = ours ? realValuesOf(tensor, ours) : tensor;
    return theirs ? cast(unary(UnaryOp::Round, real / theirs->scale) + theirs->zeroPoint, dtype) : real;
}

/// TensorFlow's converters call the input x of a model "serving_default_x:0".
std::string_view nameInSignature(std::string_view name)
{
    constexpr std::string_view prefix = "serving_default_";
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    name.remove_suffix(name.ends_with(":0") ? 2 : 0);
    return name;
}

} // namespace

Reference Reference::ofArrays(std::string name, std::span<const NamedArray> arrays, Backend& host)
{
    Model model{.name = std::move(name)};
    Reference reference;
    for (const auto& array : arrays) {
        model.graph.values.push_back({array.name});
        reference.tensors.push_back(Tensor::from(array.data, host));
    }
    reference.model = std::make_shared<Model>(std::move(model));
    return reference;
}

Reference Reference::ofRun(
    const std::shared_ptr<Program>& program, const Feeds& feeds, const std::function<bool()>& isCancelled)
{
    std::vector<Tensor> tensors(program->graph().values.size());
    Spill spill;
    Run run(program, feeds);
    // A comparison has two sides, and a run under way.
    run.addHook({[&, room = program->memoryBudget() / 3](ValueId id, const Tensor& tensor) mutable {
        const bool fits = tensor.byteCount() <= room || tensor.container();
        room -= std::min(room, fits ? tensor.byteCount() : 0);
        tensors[id] = fits ? tensor : Tensor::from(spill.keep(tensor.toData()), tensor.backend().host());
    }});
    run.cancelWhen(isCancelled);
    run.advance([&](LayerId) { return isCancelled && isCancelled(); });
    const auto& record = run.record();
    Reference reference{program->sharedModel(), {}, program->backend().info().id};
    reference.precision = program->backend().precision();
    reference.program = program;
    reference.feeds = feeds;
    if (!record.failures.empty())
        reference.failure = program->model().name + ": " + record.failures.front().message;
    if (!record.failures.empty() && std::ranges::count(record.layers, LayerState::Done, &LayerRecord::state) == 0)
        throw Error(reference.failure);
    for (ValueId id = 0; id < std::ssize(record.values); ++id)
        reference.tensors.push_back(run.isFed(id) ? run.tensor(id) : record.values[id].type ? tensors[id] : Tensor());
    return reference;
}

std::vector<Tensor> viewsInShape(const Tensor& tensor, const Shape& shape)
{
    std::vector<Tensor> views;
    if (tensor.size() != elementCount(shape) || tensor.container())
        return views;
    views.push_back(tensor.shape() == shape ? tensor : reshape(tensor, shape));
    if (withoutOnes(shape).size() < 2 || tensor.rank() < 3)
        return views;
    for (const auto& layout : {moveAxis(tensor, 1, -1), moveAxis(tensor, -1, 1)}) {
        if (withoutOnes(layout.shape()) == withoutOnes(shape))
            views.push_back(layout.shape() == shape ? layout : reshape(layout, shape));
    }
    return views;
}

Data inLayoutOf(const Value& input, const Tensor& tensor)
{
    auto given = tensor;
    for (const auto& [from, to] : {std::pair(1, -1), std::pair(-1, 1)}) {
        if (tensor.rank() >= 3 && !allowsShape(input, given.shape())
            && allowsShape(input, moveAxis(tensor, from, to).shape()))
            given = moveAxis(tensor, from, to);
    }
    return conform(given.toData(), input);
}

std::map<ValueId, ValueId> inputsInOther(const Graph& graph, const Feeds& feeds, const Graph& other)
{
    std::unordered_map<std::string_view, ValueId> named;
    for (ValueId id = 0; id < std::ssize(other.values); ++id)
        named.emplace(other.value(id).name, id);
    for (const auto id : other.inputs)
        named.emplace(nameInSignature(other.value(id).name), id);
    const std::set otherInputs(other.inputs.begin(), other.inputs.end());
    std::map<ValueId, ValueId> pairs;
    std::set<ValueId> taken;
    for (const auto id : feeds | std::views::keys) {
        const auto& name = graph.value(id).name;
        if (const auto namesake = named.find(named.contains(name) ? name : nameInSignature(name));
            namesake != named.end()) {
            pairs[id] = namesake->second;
            taken.insert(namesake->second);
        }
    }
    for (std::size_t i = 0; i < std::min(graph.inputs.size(), other.inputs.size()); ++i) {
        const auto id = graph.inputs[i];
        const bool isNamed = pairs.contains(id) && otherInputs.contains(pairs.at(id));
        if (feeds.contains(id) && !isNamed && !taken.contains(other.inputs[i]))
            pairs[id] = other.inputs[i];
    }
    return pairs;
}

Feeds feedsForOther(const Graph& graph, const Feeds& feeds, const Graph& other, Backend& backend)
{
    Feeds result;
    for (const auto& [id, target] : inputsInOther(graph, feeds, other))
        result[target] = Tensor::from(
            inLayoutOf(other.value(target), withSameMeaning(graph, id, feeds.at(id), other, target)), backend);
    return result;
}

} // namespace tensorscope
