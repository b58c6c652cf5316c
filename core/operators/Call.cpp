#include "core/operators/Call.h"

namespace tensorscope {

std::uint64_t substream(std::uint64_t stream, std::string_view name, std::uint64_t number)
{
    // FNV-1a, as std::hash differs between standard libraries.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : fmt::format("{} {} {}", stream, number, name))
        hash = (hash ^ letter) * 0x100000001b3;
    return hash;
}

const Tensor& Call::input(std::size_t index) const
{
    if (!hasInput(index))
        fail("input {} is missing", index);
    return m_inputs[index];
}

std::vector<Tensor> Call::runBody(std::string_view attribute, std::span<const Tensor> inputs) const
{
    if (!m_bodies)
        fail("only a run can compute its {}", attribute);
    return m_bodies(attribute, inputs);
}

template <typename T>
T Call::required(std::string_view name) const
{
    const auto found = m_layer.attributes.find(name);
    if (found == m_layer.attributes.end())
        fail("the attribute {} is missing", name);
    const auto& attribute = found->second;
    if (const auto* value = std::get_if<T>(&attribute))
        return *value;
    if constexpr (std::is_same_v<T, double>) {
        if (const auto* integer = std::get_if<std::int64_t>(&attribute))
            return static_cast<double>(*integer);
    } else if constexpr (std::is_same_v<T, std::vector<double>>) {
        if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&attribute))
            return {integers->begin(), integers->end()};
    }
    fail("the attribute {} is of the wrong kind", name);
}

template std::int64_t Call::required(std::string_view) const;
template double Call::required(std::string_view) const;
template std::string Call::required(std::string_view) const;
template std::vector<std::int64_t> Call::required(std::string_view) const;
template std::vector<double> Call::required(std::string_view) const;
template std::vector<std::string> Call::required(std::string_view) const;
template Constant Call::required(std::string_view) const;
template std::shared_ptr<const Graph> Call::required(std::string_view) const;

} // namespace tensorscope
