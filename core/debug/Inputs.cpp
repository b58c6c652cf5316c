#include "core/debug/Inputs.h"

#include "core/graph/Containers.h"
#include "core/graph/LowBits.h"
#include "core/graph/Spelling.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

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
        shape.push_back(spelledNumber<std::int64_t>(text.substr(start, end - start)).value_or(-1));
        if (shape.back() < 0)
            fail("“{}” is not a shape; write one as 1x3x224x224", text);
        start = text.find_first_not_of(separators, end);
    }
    elementCount(shape);
    return shape;
}

bool allowsShape(const Value& value, const Shape& shape)
{
    const auto fits = [](const Dimension& axis, std::int64_t size) { return axis.size < 0 || axis.size == size; };
    return !value.shape || std::ranges::equal(*value.shape, shape, fits);
}

void checkShape(const Value& value, const Shape& shape)
{
    if (allowsShape(value, shape)) {
        for (std::size_t axis = 0; axis < std::min(shape.size(), value.ranges.size()); ++axis) {
            if (const auto& range = value.ranges[axis]; shape[axis] < range.least || shape[axis] > range.most)
                fail("the model was exported for {} {} along axis {} of {}, and got {}",
                    shape[axis] < range.least ? "at least" : "at most",
                    std::clamp(shape[axis], range.least, std::max(range.least, range.most)), axis, value.name,
                    shapeText(shape));
        }
        return;
    }
    std::string_view hint;
    if (shape.size() == 4 && allowsShape(value, {shape[0], shape[3], shape[1], shape[2]}))
        hint = "; put its channels first";
    else if (shape.size() == 4 && allowsShape(value, {shape[0], shape[2], shape[3], shape[1]}))
        hint = "; put its channels last";
    fail("the model expects {} to be {} and got {}{}", value.name, declaredShapeText(value), shapeText(shape), hint);
}

Data conform(const Data& data, const Value& value)
{
    if (!value.foreignType.empty() && !value.dtype)
        throw Unsupported(
            fmt::format("the input {} is of type {}, which cannot be computed with", value.name, value.foreignType));
    auto shape = data.shape();
    shape.insert(shape.begin(), 1);
    if (!value.shape || !allowsShape(value, shape))
        shape = data.shape();
    checkShape(value, shape);

    const auto dtype = value.dtype.value_or(data.dtype() == DType::Float64 ? DType::Float32 : data.dtype());
    const auto* lowBits = lowBitTypeOf(value);
    auto result = lowBits != nullptr ? lowBits->nearestTo(data.reshaped(shape)) : data.reshaped(shape).converted(dtype);
    const bool mayDiffer = !isFloating(dtype) && (dtype != data.dtype() || lowBits != nullptr);
    for (std::int64_t i = 0; mayDiffer && i < data.size(); ++i) {
        if (result.at(i) != data.at(i))
            fail("the model expects {} to be {}, which cannot hold the value {}", value.name,
                lowBits != nullptr ? lowBits->name : nameOf(dtype), data.at(i));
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
        if (shapes.contains(id) || !value.shape || (!value.foreignType.empty() && lowBitTypeOf(value) == nullptr))
            continue;
        auto& shape = shapes[id];
        for (const auto& [size, name] : *value.shape) {
            const auto example = shape.size() < value.ranges.size() ? value.ranges[shape.size()].example : -1;
            const auto usual = example >= 0 ? example : usualSize(*value.shape, shape.size());
            shape.push_back(size >= 0 ? size : name.empty() ? usual : named.emplace(name, usual).first->second);
        }
    }
    return shapes;
}

} // namespace tensorscope
