#include "core/operators/aten/Arguments.h"

#include "core/graph/Spelling.h"
#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope::aten {
namespace {

/// Of two types whose operands are of unequal standing.
std::optional<DType> prevailing(std::optional<DType> higher, std::optional<DType> lower)
{
    if (!higher || !lower)
        return higher ? higher : lower;
    return !isFloating(*higher) && (*higher == DType::Bool || isFloating(*lower)) ? promote(*higher, *lower) : *higher;
}

Data oneNumberIn(const Tensor& tensor, std::string_view name)
{
    if (tensor.size() != 1)
        fail("{} must be one number, not {}", name, shapeText(tensor.shape()));
    return tensor.toData().reshaped({});
}

} // namespace

const Tensor* Arguments::inputFor(std::string_view name) const
{
    const auto& parameters = m_call.layer().parameters;
    const auto slot = static_cast<std::size_t>(std::ranges::find(parameters, name) - parameters.begin());
    return slot < parameters.size() && m_call.hasInput(slot) ? &m_call.input(slot) : nullptr;
}

Tensor Arguments::tensor(std::string_view name) const
{
    const auto* found = inputFor(name);
    if (found == nullptr)
        fail("the tensor {} is missing", name);
    return m_widens ? onnx::widened(*found) : *found;
}

std::vector<Tensor> Arguments::tensors(std::string_view name) const
{
    std::vector<Tensor> list;
    for (std::size_t slot = 0; const auto& parameter : m_call.layer().parameters) {
        if (const auto each = m_call.optionalInput(slot++); parameter == name)
            list.push_back(m_widens ? onnx::widened(each) : each);
    }
    return list;
}

std::vector<Tensor> Arguments::wholeList(std::string_view name) const
{
    auto list = tensors(name);
    if (list.empty() || !std::ranges::all_of(list, &Tensor::operator bool))
        fail("the list {} lacks a tensor", name);
    return list;
}

Data Arguments::scalar(std::string_view name) const
{
    if (const auto* computed = inputFor(name))
        return oneNumberIn(*computed, name);
    const auto& attributes = m_call.layer().attributes;
    if (const auto whole = attributeIn<std::int64_t>(attributes, name))
        return Data::of(Integers{*whole}, {});
    if (const auto word = attributeIn<std::string>(attributes, name); word == "True" || word == "False")
        return Data::scalar(word == "True" ? 1 : 0, DType::Bool);
    return Data::scalar(m_call.required<double>(name), DType::Float64);
}

double Arguments::number(std::string_view name, std::optional<double> usual) const
{
    return usual && !has(name) ? *usual : scalar(name).at(0);
}

std::int64_t Arguments::integer(std::string_view name, std::optional<std::int64_t> usual) const
{
    if (usual && !has(name))
        return *usual;
    const auto given = scalar(name);
    if (isFloating(given.dtype()))
        fail("{} must be an integer, not {}", name, given.at(0));
    // Far from overflow in any sum, and beyond the end of any axis.
    return std::clamp(given.toIntegers().front(), -4 * maximumElements, 4 * maximumElements);
}

std::string Arguments::choice(std::string_view name, Names words) const
{
    return onnx::choice(m_call, name, words);
}

std::vector<double> Arguments::numbers(std::string_view name) const
{
    const auto& attributes = m_call.layer().attributes;
    const auto found = attributes.find(name);
    if (found == attributes.end())
        return inputFor(name) != nullptr ? tensor(name).toData().toDoubles() : std::vector<double>();
    if (const auto* texts = std::get_if<std::vector<std::string>>(&found->second)) {
        const auto computed = tensors(name);
        std::vector<double> list;
        for (auto next = computed.begin(); const auto& text : *texts) {
            const auto spelt = spelledNumber<double>(text);
            if (!spelt && (next == computed.end() || !*next))
                fail("{} in {} is no number", text, name);
            list.push_back(spelt ? *spelt : oneNumberIn(*next++, name).at(0));
        }
        return list;
    }
    const bool isList =
        std::holds_alternative<Integers>(found->second) || std::holds_alternative<std::vector<double>>(found->second);
    return isList ? m_call.required<std::vector<double>>(name) : std::vector{number(name)};
}

Integers Arguments::integers(std::string_view name) const
{
    constexpr auto limit = static_cast<double>(4 * maximumElements);
    Integers list;
    for (const auto each : numbers(name)) {
        if (each != std::floor(each))
            fail("{} must be integers, not {}", name, each);
        list.push_back(static_cast<std::int64_t>(std::clamp(each, -limit, limit)));
    }
    return list;
}

Integers Arguments::perAxis(std::string_view name, std::size_t axes, const Integers& usual) const
{
    auto list = integers(name);
    list = list.empty() ? usual : list;
    if (list.size() == 1)
        list.resize(axes, Integers::value_type(list.front()));
    const auto isOutside = [](std::int64_t each) { return each < 0 || each > Window::largestNumber; };
    if (list.size() != axes || std::ranges::any_of(list, isOutside))
        fail("[{}] cannot be the {} of {} axes", fmt::join(list, ", "), name, axes);
    return list;
}

DType Arguments::dtype(DType usual, std::string_view name) const
{
    if (!m_call.hasAttribute(name))
        return usual;
    const auto word = m_call.required<std::string>(name);
    if (const auto named = dtypeNamed(word))
        return *named;
    throw Unsupported(fmt::format("the type {} is not supported", word));
}

DType Arguments::resultType(Names names) const
{
    std::optional<DType> withAxes;
    std::optional<DType> without;
    std::optional<DType> ofNumbers;
    for (const auto name : names) {
        if (!has(name))
            continue;
        const auto* given = inputFor(name);
        auto& group = !isTensor(name) ? ofNumbers : given->rank() > 0 ? withAxes : without;
        auto own = given != nullptr ? given->dtype() : scalar(name).dtype();
        own = &group == &ofNumbers && isFloating(own) ? DType::Float32 : own;
        group = group ? promote(*group, own) : own;
    }
    return dtype(prevailing(withAxes, prevailing(without, ofNumbers)).value_or(DType::Float32));
}

Tensor Arguments::operand(std::string_view name, DType dtype) const
{
    const auto* given = inputFor(name);
    return given != nullptr ? cast(*given, dtype) : Tensor::from(scalar(name).converted(dtype), backend());
}

} // namespace tensorscope::aten
