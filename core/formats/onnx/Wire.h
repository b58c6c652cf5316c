#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

/// Fields are matched by number and wire type together, so one of an unexpected type is skipped like an unknown one.
namespace tensorscope::onnx {

class Message : public protozero::pbf_reader {
public:
    explicit Message(std::string_view bytes) : pbf_reader(bytes.data(), bytes.size()) {}

    /// The bytes of a string or of a nested message.
    std::string_view text()
    {
        const auto view = get_view();
        return {view.data(), view.size()};
    }

    /// Adds to a repeated field, whether it is packed or not.
    void appendTo(std::vector<std::int64_t>& values)
    {
        if (!isPacked())
            return values.push_back(get_int64());
        for (const auto value : get_packed_int64())
            values.push_back(value);
    }
    void appendTo(std::vector<float>& values)
    {
        if (!isPacked())
            return values.push_back(get_float());
        for (const auto value : get_packed_float())
            values.push_back(value);
    }
    void appendTo(std::vector<double>& values)
    {
        if (!isPacked())
            return values.push_back(get_double());
        for (const auto value : get_packed_double())
            values.push_back(value);
    }

private:
    bool isPacked() const { return wire_type() == protozero::pbf_wire_type::length_delimited; }
};

constexpr std::uint32_t integerField(std::uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}

constexpr std::uint32_t floatField(std::uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed32);
}

constexpr std::uint32_t doubleField(std::uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}

/// A string, a nested message or a packed list.
constexpr std::uint32_t bytesField(std::uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

/// Every occurrence of such a field.
inline std::vector<std::string_view> textsOf(std::string_view bytes, std::uint32_t number)
{
    std::vector<std::string_view> texts;
    for (Message message(bytes); message.next(number, protozero::pbf_wire_type::length_delimited);)
        texts.push_back(message.text());
    return texts;
}

/// The last, which is the one that counts; empty if there is none.
inline std::string_view textOf(std::string_view bytes, std::uint32_t number)
{
    std::string_view text;
    for (Message message(bytes); message.next(number, protozero::pbf_wire_type::length_delimited);)
        text = message.text();
    return text;
}

inline std::int64_t integerOf(std::string_view bytes, std::uint32_t number, std::int64_t value = 0)
{
    for (Message message(bytes); message.next(number, protozero::pbf_wire_type::varint);)
        value = message.get_int64();
    return value;
}

/// A repeated number.
template <typename T>
std::vector<T> listOf(std::string_view bytes, std::uint32_t number)
{
    const auto single =
        std::is_integral_v<T> ? integerField(number) : (sizeof(T) == 4 ? floatField(number) : doubleField(number));
    std::vector<T> values;
    for (Message message(bytes); message.next(number);) {
        if (message.tag_and_type() == single || message.tag_and_type() == bytesField(number))
            message.appendTo(values);
        else
            message.skip();
    }
    return values;
}

} // namespace tensorscope::onnx
