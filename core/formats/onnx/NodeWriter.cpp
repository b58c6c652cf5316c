#include "core/formats/onnx/NodeWriter.h"

#include "core/graph/Edits.h"
#include "core/tensor/MetaBackend.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace tensorscope::onnx {
namespace {

constexpr std::int64_t largestFolded = 1 << 16;

/// A view's cells as a box in its buffer, once that is taken for an array of the shape `whole`.
struct Box {
    Shape whole;
    Shape starts;
    Shape sizes;
    Shape steps;
    Axes axes; ///< the view's, for each but a last one that it does not move along
};

std::optional<Box> boxOf(const Tensor& x, const Shape& shape, std::int64_t cells)
{
    Box box;
    std::ranges::copy_if(allAxes(x), std::back_inserter(box.axes), [&](std::int64_t axis) { return shape[axis] > 1; });
    std::ranges::stable_sort(box.axes, std::greater(), [&](std::int64_t axis) { return std::abs(x.strides()[axis]); });
    auto unit = cells;
    const auto add = [&](std::int64_t size, std::int64_t stride) {
        const auto smaller = std::gcd(stride, unit);
        box.whole.push_back(unit / smaller);
        box.starts.push_back(x.offset() % unit / smaller);
        box.sizes.push_back(size);
        box.steps.push_back(stride / smaller);
        unit = smaller;
        const auto last = box.starts.back() + (size - 1) * box.steps.back();
        return last >= 0 && last < box.whole.back();
    };
    if (!std::ranges::all_of(box.axes, [&](std::int64_t axis) { return add(shape[axis], x.strides()[axis]); }))
        return {};
    if (unit > 1)
        add(1, 1);
    return box;
}

} // namespace

class NodeWriter::Symbol final : public Buffer {
public:
    Symbol(
        std::shared_ptr<Backend> backend, TensorType whole, ValueId value, std::optional<Constant> known, bool literal)
        : Buffer(std::move(backend), whole.byteCount()), type(std::move(whole)), id(value), values(std::move(known)),
          isLiteral(literal)
    {
    }

    static Symbol& of(const Tensor& x) { return static_cast<Symbol&>(*x.buffer()); }

    TensorType type;
    ValueId id; ///< a literal gets one when it is first read
    std::optional<Constant> values;
    bool isLiteral;
};

NodeWriter::NodeWriter(std::shared_ptr<Backend> host, std::set<std::string> reserved)
    : Backend({"onnx", "ONNX", DeviceKind::VirtualGpu}, std::move(host)), m_reserved(std::move(reserved))
{
}

ValueId NodeWriter::newValue(const std::string& name)
{
    auto unique = name;
    while (!m_reserved.insert(unique).second)
        unique = fmt::format("{}_{}", name, ++m_uses[name]);
    m_graph.values.push_back({.name = unique});
    return static_cast<ValueId>(m_graph.values.size() - 1);
}

Tensor NodeWriter::add(Value value, const TensorType& type)
{
    const auto id = newValue(value.name);
    if (m_given.insert(value.name).second)
        m_graph.values[id].name = value.name;
    m_graph.values[id].constant = value.constant;
    declareType(m_graph.values[id], type.dtype, type.shape);
    if (!value.constant)
        m_graph.inputs.push_back(id);
    return {std::make_shared<Symbol>(shared_from_this(), type, id, std::move(value.constant), false), type};
}

void NodeWriter::rename(const Tensor& result, const std::string& name)
{
    if (&result.backend() != this || m_graph.layers.empty())
        return;
    const auto& symbol = Symbol::of(result);
    if (symbol.id == m_graph.layers.back().outputs.back() && symbol.type == result.type() && result.isContiguous()
        && !m_given.contains(m_graph.value(symbol.id).name) && m_given.insert(name).second)
        m_graph.values[symbol.id].name = name;
}

void NodeWriter::addOutput(const Tensor& result, const std::string& name)
{
    auto id = valueOf(result.to(*this));
    if (m_graph.value(id).name != name) {
        id = node("Identity", {id});
        m_graph.values[id].name = m_given.insert(name).second ? name : m_graph.value(id).name;
    }
    declareType(m_graph.values[id], result.dtype(), result.shape());
    m_graph.outputs.push_back(id);
}

std::shared_ptr<Buffer> NodeWriter::upload(const Data& data)
{
    return std::make_shared<Symbol>(
        shared_from_this(), TensorType{data.dtype(), data.shape()}, noValue, constantOf(data), true);
}

Tensor NodeWriter::onHost(const Tensor& x)
{
    const auto& values = Symbol::of(x).values;
    if (!values)
        throw ValuesUnknown();
    return {host().upload(values->load()), x.type(), x.strides(), x.offset()};
}

std::vector<Data> NodeWriter::download(std::span<const Tensor> tensors)
{
    std::vector<Data> arrays;
    for (const auto& x : tensors)
        arrays.push_back(x.size() == 0 ? Data(x.dtype(), x.shape()) : onHost(x).toData());
    return arrays;
}

std::vector<Statistics> NodeWriter::statistics(std::span<const Tensor> /*tensors*/)
{
    throw ValuesUnknown();
}

std::vector<std::int64_t> NodeWriter::histogram(const Tensor& /*tensor*/, double /*low*/, double /*high*/, int /*bins*/)
{
    throw ValuesUnknown();
}

Tensor NodeWriter::compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    if (elementCount(result.shape) > largestFolded
        || !std::ranges::all_of(inputs, [](const Tensor& x) { return Symbol::of(x).isLiteral; }))
        return translated(*this, kernel, inputs, result);
    std::vector<Tensor> known;
    for (const auto& x : inputs)
        known.push_back(onHost(x));
    return Tensor::from(host().runIn(Precision::Full, kernel, known, result).toData(), *this);
}

ValueId NodeWriter::node(const std::string& op, std::vector<ValueId> inputs, Attributes attributes, std::size_t output)
{
    auto name = fmt::format("/{}{}{}", fmt::join(m_scope, "/"), m_scope.empty() ? "" : "/", op);
    if (const auto earlier = m_uses[name]++; earlier > 0)
        name += fmt::format("_{}", earlier);
    Layer layer{name, "onnx", op, opset, std::move(inputs), {}, {}, std::move(attributes), m_scope};
    while (layer.outputs.size() <= output)
        layer.outputs.push_back(newValue(fmt::format("{}_output_{}", name, layer.outputs.size())));
    return m_graph.layers.emplace_back(std::move(layer)).outputs.back();
}

ValueId NodeWriter::literal(const Data& data)
{
    const auto id = node("Constant", {});
    m_graph.layers.back().isConstant = true;
    m_graph.values[id].constant = constantOf(data);
    return id;
}

Tensor NodeWriter::tensorOf(ValueId value, const TensorType& type)
{
    return {std::make_shared<Symbol>(shared_from_this(), type, value, std::nullopt, false), type};
}

ValueId NodeWriter::reshaped(ValueId value, const Shape& from, const Shape& to)
{
    return from == to ? value : node("Reshape", {value, list(to)});
}

ValueId NodeWriter::withoutRepeats(const Tensor& x, const Shape& shape)
{
    auto& symbol = Symbol::of(x);
    const Tensor once(x.buffer(), {x.dtype(), shape}, x.strides(), x.offset());
    if (symbol.isLiteral)
        return literal(onHost(once).toData());
    const auto cells = elementCount(symbol.type.shape);
    if (once.isContiguous() && once.size() == cells)
        return reshaped(symbol.id, symbol.type.shape, shape);
    const auto box = boxOf(x, shape, cells);
    if (!box) {
        const auto places = arange(cells, DType::Int64, host());
        const auto positions = Tensor(places.buffer(), {DType::Int64, shape}, x.strides(), x.offset()).toData();
        return node("Gather", {reshaped(symbol.id, symbol.type.shape, {cells}), literal(positions)});
    }
    auto value = reshaped(symbol.id, symbol.type.shape, box->whole);
    Axes order(box->whole.size());
    std::iota(order.begin(), order.end(), 0);
    if (box->sizes != box->whole || std::ranges::count(box->steps, 1) != std::ssize(order)) {
        Shape ends;
        for (const auto axis : order) {
            const auto end = box->starts[axis] + box->sizes[axis] * box->steps[axis];
            ends.push_back(end < 0 ? INT64_MIN : end >= box->whole[axis] ? INT64_MAX : end);
        }
        value = node("Slice", {value, list(box->starts), list(ends), list(order), list(box->steps)});
    }
    std::ranges::sort(
        order.begin(), order.begin() + std::ssize(box->axes), {}, [&](auto place) { return box->axes[place]; });
    Shape arranged;
    for (const auto place : order)
        arranged.push_back(box->sizes[place]);
    return reshaped(
        std::ranges::is_sorted(order) ? value : node("Transpose", {value}, {{"perm", order}}), arranged, shape);
}

ValueId NodeWriter::valueOf(const Tensor& x, bool compact)
{
    if (x.size() == 0)
        return literal(Data(x.dtype(), x.shape()));
    auto shape = x.shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = x.strides()[axis] == 0 ? 1 : shape[axis];
    const auto value = withoutRepeats(x, shape);
    return compact || shape == x.shape() ? value : node("Expand", {value, list(x.shape())});
}

} // namespace tensorscope::onnx
