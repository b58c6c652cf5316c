#include "core/diagnose/Causes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

bool broadcastsOperands(const Layer& layer)
{
    return traitsOf(layer).isAnyOf({OpKind::Elementwise, OpKind::Cast});
}

std::string cellText(const std::string& name, const Data& data, std::int64_t position)
{
    const auto index =
        data.shape().empty() ? "" : fmt::format("[{}]", fmt::join(indexOf(position, data.shape()), ", "));
    const auto number = data.at(position);
    return fmt::format("{}{} = {}", name, index, std::isnan(number) ? "NaN" : fmt::format("{:.4g}", number));
}

/// The first cell that is not finite or, if all are, the one furthest from zero.
std::int64_t wildestCell(const Data& data)
{
    const auto numbers = data.toDoubles();
    return std::ranges::max_element(numbers, {}, [](double number) {
        return std::isnan(number) ? HUGE_VAL : std::abs(number);
    }) - numbers.begin();
}

/// The cell of an operand that broadcasting brings to a cell of the result.
std::int64_t cellUnder(const Shape& index, const Shape& shape)
{
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + index[index.size() - shape.size() + axis] % shape[axis];
    return position;
}

/// What a layer read for a cell of its result or, without one, the most extreme cell of each input.
std::vector<std::string> cellsRead(
    const Graph& graph, const Layer& layer, const std::optional<Shape>& index, const TensorSource& tensorOf)
{
    std::vector<std::string> given;
    for (const auto id : layer.reads()) {
        const auto& value = graph.value(id);
        const auto operand = value.constant ? Tensor() : tensorOf(id);
        const auto data = value.constant ? value.constant->load() : operand ? operand.toData() : Data();
        if (data.size() > 0 && isFloating(data.dtype()) && (!index || data.shape().size() <= index->size()))
            given.push_back(cellText(value.name, data, index ? cellUnder(*index, data.shape()) : wildestCell(data)));
    }
    return given;
}

} // namespace

Cause causeOfGradient(
    const Graph& graph, const Layer& layer, ValueId input, const Tensor& gradient, const TensorSource& tensorOf)
{
    if (!gradient)
        return {};
    const auto data = gradient.toData();
    const auto cell = wildestCell(data);
    const auto result = layer.outputs.front() == noValue ? Tensor() : tensorOf(layer.outputs.front());
    const bool isElementwise = broadcastsOperands(layer) && result && result.shape() == data.shape();
    const auto given =
        isElementwise ? cellsRead(graph, layer, indexOf(cell, data.shape()), tensorOf) : std::vector<std::string>();
    return {cell,
        fmt::format("{}{}{}. ", cellText("The gradient of " + graph.value(input).name, data, cell),
            given.empty() ? "" : ", where ", fmt::join(given, " and "))};
}

Cause causeOf(const Graph& graph, const NonFiniteTrail& trail, const TensorSource& tensorOf)
{
    const auto tensor = tensorOf(trail.value);
    if (!tensor)
        return {};
    const auto result = tensor.toData();
    const auto cell = wildestCell(result);
    const auto& layer = graph.layer(trail.origin);
    const bool isElementwise = broadcastsOperands(layer);
    const auto given =
        cellsRead(graph, layer, isElementwise ? std::optional(indexOf(cell, result.shape())) : std::nullopt, tensorOf);
    if (given.empty())
        return {cell, cellText(graph.value(trail.value).name, result, cell) + ". "};
    return {cell,
        fmt::format("{} {} {} {}. ", cellText("The cell ", result, cell), isElementwise ? "is the" : "comes from a",
            layer.op,
            fmt::format("{} {}", isElementwise ? "of" : "whose most extreme inputs are", fmt::join(given, " and ")))};
}

} // namespace tensorscope
