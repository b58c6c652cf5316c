#include "core/edit/AttributeText.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"
#include "core/tensor/Overloaded.h"

#include <fmt/ranges.h>

namespace tensorscope {

namespace {

/// In one real number a comma is a decimal one, unless it could part thousands.
std::string withDecimalPoint(std::string_view text)
{
    std::string number(trimmed(text, " "));
    const auto comma = number.find(',');
    const bool hasUnits = comma != std::string::npos && number.find_first_of("123456789") < comma;
    if (comma != std::string::npos && !(hasUnits && number.size() == comma + 4))
        number[comma] = '.';
    return number;
}

template <typename T>
std::optional<T> parsed(std::string_view text)
{
    text = trimmed(text, " ");
    if constexpr (std::is_same_v<T, std::string>) {
        return std::string(text);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return spelledNumber<T>(text);
    } else {
        T list;
        for (text = trimmed(text, "[] "); !text.empty();) {
            const auto comma = std::min(text.find(','), text.size());
            const auto item = parsed<typename T::value_type>(text.substr(0, comma));
            if (!item)
                return {};
            list.push_back(*item);
            text.remove_prefix(std::min(comma + 1, text.size()));
        }
        return list;
    }
}

template <typename T, typename... Others>
Attribute firstThatFits(std::string_view text)
{
    if (auto value = parsed<T>(text))
        return std::move(*value);
    if constexpr (sizeof...(Others) > 0)
        return firstThatFits<Others...>(text);
    else
        return std::string(text);
}

/// Files hold attributes as float32, whose shortest text is what the author wrote.
std::string realText(double value)
{
    const auto single = static_cast<float>(value);
    return single == value ? fmt::format("{}", single) : fmt::format("{}", value);
}

} // namespace

std::optional<std::string> editableText(const Attribute& attribute)
{
    using Text = std::optional<std::string>;
    return std::visit(
        Overloaded{[](std::int64_t value) -> Text { return std::to_string(value); },
            [](double value) -> Text { return realText(value); },
            [](const std::string& value) -> Text { return value; },
            [](const std::vector<double>& values) -> Text {
                std::vector<std::string> texts;
                for (const auto value : values)
                    texts.push_back(realText(value));
                return fmt::format("{}", fmt::join(texts, ", "));
            },
            []<typename T>(const std::vector<T>& values) -> Text { return fmt::format("{}", fmt::join(values, ", ")); },
            [](const auto&) -> Text { return {}; }},
        attribute);
}

Attribute parseAttribute(std::string_view text, const Attribute* like)
{
    if (like == nullptr)
        return firstThatFits<std::int64_t, double, std::vector<std::int64_t>, std::vector<double>>(text);
    return std::visit(
        [&]<typename T>(const T& old) -> Attribute {
            if constexpr (std::is_same_v<T, Constant> || std::is_same_v<T, std::shared_ptr<const Graph>>) {
                fail("an attribute that is a tensor or a subgraph cannot be typed");
            } else {
                if (auto value = parsed<T>(std::is_same_v<T, double> ? withDecimalPoint(text) : std::string(text)))
                    return std::move(*value);
                fail("\"{}\" is not of the attribute's kind, such as {}", text, *editableText(old));
            }
        },
        *like);
}

} // namespace tensorscope
