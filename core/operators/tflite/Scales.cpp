#include "core/operators/tflite/Scales.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensorscope::tflite {
namespace {

template <typename T>
Attribute oneOrAll(std::vector<T> numbers)
{
    if (!numbers.empty() && std::ranges::count(numbers, numbers.front()) == std::ssize(numbers))
        return numbers.front();
    return numbers;
}

template <typename T>
std::vector<T> numbersIn(const Layer& layer, const std::string& name)
{
    if (const auto one = attributeIn<T>(layer.attributes, name))
        return {*one};
    return attributeIn<std::vector<T>>(layer.attributes, name).value_or(std::vector<T>());
}

} // namespace

std::string slotName(int slot)
{
    return slot >= 0 ? fmt::format("input{}", slot) : fmt::format("output{}", -1 - slot);
}

void stateScales(Layer& layer, std::string_view slot, Scales scales)
{
    const std::string prefix(slot);
    if (scales.scales.size() > 1)
        layer.attributes[prefix + "_axis"] = scales.axis;
    layer.attributes[prefix + "_scale"] = oneOrAll(std::move(scales.scales));
    if (!scales.zeroPoints.empty())
        layer.attributes[prefix + "_zero_point"] = oneOrAll(std::move(scales.zeroPoints));
}

bool hasScales(const Layer& layer, std::string_view slot)
{
    return layer.attributes.contains(std::string(slot) + "_scale");
}

std::optional<Scales> scalesIn(const Layer& layer, std::string_view slot)
{
    const std::string prefix(slot);
    Scales found{numbersIn<double>(layer, prefix + "_scale"), numbersIn<std::int64_t>(layer, prefix + "_zero_point"),
        attributeIn<std::int64_t>(layer.attributes, prefix + "_axis").value_or(0)};
    if (found.scales.empty())
        return std::nullopt;
    found.zeroPoints.resize(std::max<std::size_t>(found.zeroPoints.size(), 1));
    return found;
}

} // namespace tensorscope::tflite
