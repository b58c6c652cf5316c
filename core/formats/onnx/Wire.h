#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>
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
};

constexpr std::uint32_t integerField(std::uint32_t number)
{
    return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}

/// Every occurrence of a string or a nested message.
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

/// A repeated number, whether it is packed or not.
template <typename T>
std::vector<T> listOf(std::string_view bytes, std::uint32_t number)
{
    using Wire = protozero::pbf_wire_type;
    std::vector<T> values;
    for (Message message(bytes); message.next(number);) {
        const auto append = [&](Wire single, auto one, auto packed) {
            if (message.wire_type() == single) {
                values.push_back((message.*one)());
            } else if (message.wire_type() == Wire::length_delimited) {
                for (const auto value : (message.*packed)())
                    values.push_back(value);
            } else {
                message.skip();
            }
        };
        if constexpr (std::is_integral_v<T>)
            append(Wire::varint, &Message::get_int64, &Message::get_packed_int64);
        else if constexpr (std::is_same_v<T, float>)
            append(Wire::fixed32, &Message::get_float, &Message::get_packed_float);
        else
            append(Wire::fixed64, &Message::get_double, &Message::get_packed_double);
    }
    return values;
}

} // namespace tensorscope::onnx
