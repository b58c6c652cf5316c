#include "core/debug/Inputs.h"

#include "core/graph/Meanings.h"
#include "core/tensor/Random.h"
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tensorscope {
namespace {

constexpr std::int64_t mostRandomValues = std::int64_t{1} << 31;

bool mentions(std::string text, std::initializer_list<std::string_view> words)
{
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

bool fits(const std::vector<Dimension>& declared, const Shape& shape)
{
    return std::ranges::equal(
        declared, shape, [](const Dimension& d, std::int64_t size) { return d.size < 0 || d.size == size; });
}

std::int64_t usualSize(const std::vector<Dimension>& shape, std::size_t axis)
{
    const auto& name = shape[axis].name;
    if (mentions(name, {"batch"}))
        return 1;
    if (mentions(name, {"seq", "token", "len"}))
        return 16;
    if (mentions(name, {"channel"}))
        return 3;
    if (mentions(name, {"height", "width"}))
        return 224;
    if (axis == 0)
        return 1;
    if (shape.size() != 4)
        return 16;
    const bool channelsLast = shape[3].size > 0 && shape[3].size <= 4;
    return axis == 1 && !channelsLast ? 3 : 224;
}

/// The rows of the table that an input indexes, perhaps after a few reshapes or casts; 0 if it is no index.
std::int64_t tableRows(const Graph& graph, ValueId input)
{
    constexpr std::size_t furthest = 32;
    std::vector<ValueId> reached{input};
    for (std::size_t next = 0; next < std::min(reached.size(), furthest); ++next) {
        for (const auto id : graph.value(reached[next]).consumers) {
            const auto& layer = graph.layer(id);
            if (const auto lookup = lookupOf(layer); lookup && lookup->indices == reached[next]) {
                const auto& table = graph.value(lookup->table).constant;
                if (table && !table->shape.empty())
                    return table->shape[0];
            } else if (mentions(layer.op, {"reshape", "cast", "squeeze", "identity"}) && !layer.outputs.empty()
                && layer.outputs[0] != noValue) {
                reached.push_back(layer.outputs[0]);
            }
        }
    }
    return 0;
}

} // namespace

std::string declaredShapeText(const Value& value)
{
    if (!value.shape)
        return "?";
    std::vector<std::string> parts;
    for (const auto& [size, name] : *value.shape) {
        const bool isSum = name.find('+') != std::string::npos || name.find("−") != std::string::npos;
        parts.push_back(size >= 0 ? std::to_string(size) : name.empty() ? "?" : isSum ? '(' + name + ')' : name);
    }
    return parts.empty() ? "scalar" : fmt::format("{}", fmt::join(parts, "×"));
}

Shape parseShape(std::string_view text)
{
    constexpr std::string_view separators = "xX×,*[]() ";
    Shape shape;
    for (auto start = text.find_first_not_of(separators); start != std::string_view::npos && text != "scalar";) {
        const auto end = std::min(text.find_first_of(separators, start), text.size());
        const auto [stop, problem] = std::from_chars(text.data() + start, text.data() + end, shape.emplace_back());
        if (problem != std::errc() || stop != text.data() + end || shape.back() < 0)
            fail("“{}” is not a shape; write one as 1x3x224x224", text);
        start = text.find_first_not_of(separators, end);
    }
    elementCount(shape);
    return shape;
}

void checkShape(const Value& value, const Shape& shape)
{
    if (!value.shape || fits(*value.shape, shape))
        return;
    std::string_view hint;
    if (shape.size() == 4 && fits(*value.shape, {shape[0], shape[3], shape[1], shape[2]}))
        hint = "; put its channels first";
    else if (shape.size() == 4 && fits(*value.shape, {shape[0], shape[2], shape[3], shape[1]}))
        hint = "; put its channels last";
    fail("the model expects {} to be {} and got {}{}", value.name, declaredShapeText(value), shapeText(shape), hint);
}

Data conform(const Data& data, const Value& value)
{
    if (!value.foreignType.empty())
        throw Unsupported(
            fmt::format("the input {} is of type {}, which cannot be computed with", value.name, value.foreignType));
    auto shape = data.shape();
    shape.insert(shape.begin(), 1);
    if (!value.shape || !fits(*value.shape, shape))
        shape = data.shape();
    checkShape(value, shape);

    const auto dtype = value.dtype.value_or(data.dtype() == DType::Float64 ? DType::Float32 : data.dtype());
    auto result = data.reshaped(shape).converted(dtype);
    for (std::int64_t i = 0; dtype != data.dtype() && !isFloating(dtype) && i < data.size(); ++i) {
        if (result.at(i) != data.at(i))
            fail(
                "the model expects {} to be {}, which cannot hold the value {}", value.name, nameOf(dtype), data.at(i));
    }
    return result;
}

InputShapes completeShapes(const Graph& graph, const InputShapes& given)
{
    std::map<std::string, std::int64_t> named;
    for (const auto& [id, shape] : given) {
        const auto& value = graph.value(id);
        checkShape(value, shape);
        for (std::size_t axis = 0; value.shape && axis < shape.size(); ++axis)
            named.emplace((*value.shape)[axis].name, shape[axis]);
    }
    named.erase("");
    auto shapes = given;
    for (const auto id : graph.inputs) {
        const auto& value = graph.value(id);
        if (shapes.contains(id) || !value.shape || !value.foreignType.empty())
            continue;
        auto& shape = shapes[id];
        for (const auto& [size, name] : *value.shape) {
            const auto usual = usualSize(*value.shape, shape.size());
            shape.push_back(size >= 0 ? size : name.empty() ? usual : named.emplace(name, usual).first->second);
        }
    }
    return shapes;
}

Data randomInput(const Graph& graph, ValueId input, const Shape& shape, std::uint64_t seed)
{
    const auto& value = graph.value(input);
    const auto dtype = value.dtype.value_or(DType::Float32);
    if (elementCount(shape) > mostRandomValues)
        fail("{} is too large a shape for random values for {}; the limit is 2^31 elements", shapeText(shape),
            value.name);
    const auto position = std::ranges::find(graph.inputs, input) - graph.inputs.begin();
    Random random(seed * 1009 + static_cast<std::uint64_t>(position));
    if (isFloating(dtype))
        return random.normals(shape, dtype);

    Data data(DType::Float64, shape);
    const auto values = data.writableValues<double>();
    if (mentions(value.name, {"mask"})) {
        std::ranges::fill(values, 1);
    } else {
        const auto rows = tableRows(graph, input);
        const auto limit = static_cast<double>(rows > 0 ? rows : dtype == DType::UInt8 ? 256 : 2);
        std::ranges::generate(values, [&] { return std::floor(random.uniform() * limit); });
    }
    return data.converted(dtype);
}

} // namespace tensorscope
