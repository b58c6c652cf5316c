#include "core/diagnose/Causes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

constexpr std::string_view cellByCell[]{"Acos", "Acosh", "Add", "AddV2", "Asin", "Atanh", "Cast", "Cosh", "Div", "Exp",
    "Log", "Mod", "Mul", "Pow", "RealDiv", "Reciprocal", "Rsqrt", "Sinh", "Sqrt", "Square", "Sub", "Sum", "Tan"};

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

} // namespace

Cause causeOf(const Graph& graph, const Outbreak& outbreak, const TensorSource& tensorOf)
{
    const auto tensor = tensorOf(outbreak.value);
    if (!tensor)
        return {};
    const auto result = tensor.toData();
    const auto cell = wildestCell(result);
    const auto& layer = graph.layer(outbreak.origin);
    const bool isElementwise = std::ranges::count(cellByCell, layer.op) > 0;
    std::vector<std::string> given;
    for (const auto id : layer.reads()) {
        const auto& value = graph.value(id);
        const auto operand = value.constant ? Tensor() : tensorOf(id);
        const auto data = value.constant ? value.constant->load() : operand ? operand.toData() : Data();
        if (data.size() == 0 || !isFloating(data.dtype())
            || (isElementwise && data.shape().size() > result.shape().size()))
            continue;
        given.push_back(cellText(value.name, data,
            isElementwise ? cellUnder(indexOf(cell, result.shape()), data.shape()) : wildestCell(data)));
    }
    if (given.empty())
        return {cell, cellText(graph.value(outbreak.value).name, result, cell) + ". "};
    return {cell,
        fmt::format("{} {} {} {}. ", cellText("The cell ", result, cell), isElementwise ? "is the" : "comes from a",
            layer.op,
            fmt::format("{} {}", isElementwise ? "of" : "whose most extreme inputs are", fmt::join(given, " and ")))};
}

} // namespace tensorscope
