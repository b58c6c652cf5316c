#include "core/text/jinja/Values.h"

#include "core/tensor/Error.h"
#include "core/text/Unicode.h"

#include <fmt/ranges.h>

#include <cstring>
#include <ctime>
#include <set>

namespace tensorscope::jinja {
namespace {

std::int64_t wholeOf(const Value& value)
{
    constexpr double largest = 1 << 30;
    const auto number = value.is_boolean() ? (value.get<bool>() ? 1 : 0) : value.get<double>();
    if (!(std::abs(number) <= largest))
        fail("the number {} is too large", number);
    return static_cast<std::int64_t>(number);
}

/// As find(), whose time can go by the product of the lengths.
std::size_t placeIn(std::string_view text, std::string_view part, std::size_t start = 0)
{
    const auto* found = memmem(text.data() + start, text.size() - start, part.data(), part.size());
    return found == nullptr ? std::string::npos : static_cast<const char*>(found) - text.data();
}

bool holds(const Value& container, const Value& item)
{
    if (container.is_string())
        return placeIn(container.get_ref<const std::string&>(), item.get<std::string>()) != std::string::npos;
    const auto items = itemsOf(container);
    return std::find(items.begin(), items.end(), item) != items.end();
}

Value arithmetic(std::string_view sign, const Value& a, const Value& b)
{
    if (!a.is_number_integer() || !b.is_number_integer() || sign == "/")
        throw Unsupported(fmt::format("{} of a {} and a {} is not supported", sign, a.type_name(), b.type_name()));
    const auto [x, y] = std::pair(wholeOf(a), wholeOf(b));
    if (sign == "+" || sign == "-" || sign == "*")
        return sign == "+" ? x + y : sign == "-" ? x - y : x * y;
    if (y == 0)
        fail("it divides by zero");
    const auto rest = (x % y + y) % y;
    return sign == "%" ? rest : (x - rest) / y;
}

std::string stripped(const std::string& text, const Value& margin, bool atStart, bool atEnd)
{
    if (!margin.is_string())
        return std::string(withoutSpace(text, atStart, atEnd));
    const auto all = charactersOf(text);
    const auto listed = charactersOf(margin.get_ref<const std::string&>());
    const std::set margins(listed.begin(), listed.end());
    const auto isMargin = [&](std::string_view character) { return margins.contains(character); };
    const auto first = atStart ? std::ranges::find_if_not(all, isMargin) : all.begin();
    const auto last = atEnd ? std::find_if_not(all.rbegin(), std::reverse_iterator(first), isMargin).base() : all.end();
    return fmt::to_string(fmt::join(first, last, ""));
}

std::vector<std::string> splitAt(const std::string& text, const std::string& separator)
{
    if (separator.empty())
        throw Unsupported("splitting without a separator is not supported");
    std::vector<std::string> parts;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = placeIn(text, separator, done)) != std::string::npos; done = at + separator.size())
        parts.push_back(text.substr(done, at - done));
    parts.push_back(text.substr(done));
    return parts;
}

std::string joinedBy(const Value& items, const std::string& separator)
{
    if (items.size() * separator.size() > largestValue)
        fail("it makes too long a text");
    std::vector<std::string> texts;
    for (const auto& item : items)
        texts.push_back(asText(item));
    return fmt::to_string(fmt::join(texts, separator));
}

std::string inOtherCase(std::string text, std::string_view how)
{
    if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; }))
        throw Unsupported(fmt::format("{} is supported only for ASCII", how));
    text = inLowerCase(text);
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool rises = i == 0 || how == "upper" || (how == "title" && text[i - 1] == ' ');
        text[i] = static_cast<char>(rises && text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i]);
    }
    return text;
}

/// selectattr and rejectattr.
Value filtered(const Value& list, const std::vector<Value>& given, bool keeps)
{
    auto result = Value::array();
    const Arguments rest{{given.begin() + std::min<std::ptrdiff_t>(2, std::ssize(given)), given.end()}};
    const auto items = itemsOf(list);
    if (items.size() * checkedSizeOf(given) > largestValue)
        fail("it compares too many values");
    for (const auto& item : items) {
        const auto part = itemAt(item, given.at(0));
        if ((given.size() > 1 ? passes(given[1], part, rest) : isTrue(part)) == keeps)
            result.push_back(item);
    }
    return result;
}

std::optional<Value> appliedToText(const std::string& name, const std::string& text, const std::vector<Value>& given)
{
    const auto first = given.empty() ? Value() : given.front();
    if (name == "trim" || name == "strip" || name == "lstrip" || name == "rstrip")
        return stripped(text, first, name != "rstrip", name != "lstrip");
    if (name == "startswith" || name == "endswith")
        return name == "startswith" ? text.starts_with(first.get<std::string>())
                                    : text.ends_with(first.get<std::string>());
    if (name == "split" && given.size() == 1)
        return splitAt(text, first);
    if (name == "replace" && given.size() == 2)
        return joinedBy(splitAt(text, first), given[1]);
    if (name == "lower")
        return inLowerCase(text);
    if (name == "upper" || name == "title" || name == "capitalize")
        return inOtherCase(text, name);
    return name == "string" || name == "safe" ? std::optional<Value>(text) : std::nullopt;
}

} // namespace

Value undefined()
{
    return Value::value_t::discarded;
}

bool isTrue(const Value& value)
{
    return value.is_string() ? !value.get_ref<const std::string&>().empty()
        : value.is_boolean() ? value.get<bool>()
        : value.is_number()  ? value.get<double>() != 0
                             : value.is_structured() && !value.empty();
}

std::string asText(const Value& value)
{
    if (value.is_structured())
        throw Unsupported("printing a list or a dictionary is not supported");
    return value.is_string()   ? value.get<std::string>()
        : value.is_discarded() ? ""
        : value.is_null()      ? "None"
        : value.is_boolean()   ? (value.get<bool>() ? "True" : "False")
                               : value.dump();
}

Value itemsOf(const Value& value)
{
    if (value.is_array() || value.is_discarded())
        return value.is_array() ? value : Value::array();
    if (value.is_string())
        return charactersOf(value.get_ref<const std::string&>());
    if (!value.is_object())
        fail("it takes the items of {}", asText(value));
    auto keys = Value::array();
    for (const auto& entry : value.items())
        keys.push_back(entry.key());
    return keys;
}

Value itemAt(const Value& value, const Value& key)
{
    if (value.is_discarded())
        fail("it takes {} of something undefined", key.dump());
    if (key.is_string())
        return value.is_object() ? value.value(key.get<std::string>(), undefined()) : undefined();
    const auto items = itemsOf(value);
    const auto position = wholeOf(key) + (wholeOf(key) < 0 ? std::ssize(items) : 0);
    return position >= 0 && position < std::ssize(items) ? items[position] : undefined();
}

Value sliceOf(const Value& value, const Value& start, const Value& stop, const Value& step)
{
    const auto items = itemsOf(value);
    const auto count = std::ssize(items);
    const auto stride = step.is_null() ? 1 : wholeOf(step);
    const auto [least, most] = stride > 0 ? std::pair<std::int64_t, std::int64_t>(0, count)
                                          : std::pair<std::int64_t, std::int64_t>(-1, count - 1);
    const auto place = [&, least = least, most = most](const Value& given, std::int64_t usual) {
        return given.is_null() ? usual : std::clamp(wholeOf(given) + (wholeOf(given) < 0 ? count : 0), least, most);
    };
    auto result = Value::array();
    const auto end = place(stop, stride > 0 ? most : least);
    for (auto i = place(start, stride > 0 ? least : most); (end - i) * stride > 0; i += stride)
        result.push_back(items[i]);
    return value.is_string() ? Value(joinedBy(result, "")) : result;
}

Value combined(std::string_view sign, const Value& a, const Value& b)
{
    const auto plain = [](const Value& value) { return value.is_boolean() ? Value(wholeOf(value)) : value; };
    if (sign == "==" || sign == "!=")
        return (plain(a) == plain(b) || (a.is_discarded() && b.is_discarded())) == (sign == "==");
    if (sign == "<" || sign == ">" || sign == "<=" || sign == ">=")
        return sign == "<" ? a < b : sign == ">" ? b < a : sign == "<=" ? !(b < a) : !(a < b);
    if (sign == "in")
        return holds(b, a);
    if (sign == "~" || (sign == "+" && a.is_string() && b.is_string()))
        return asText(a) + asText(b);
    if (sign != "+" || !a.is_array() || !b.is_array())
        return arithmetic(sign, a, b);
    auto both = a;
    both.insert(both.end(), b.begin(), b.end());
    return both;
}

bool passes(const std::string& test, const Value& value, const Arguments& arguments)
{
    if (test == "defined" || test == "undefined")
        return value.is_discarded() == (test == "undefined");
    if (test == "true" || test == "false")
        return value.is_boolean() && value.get<bool>() == (test == "true");
    if (test == "iterable" || test == "sequence")
        return value.is_structured() || value.is_string() || value.is_discarded();
    if ((test == "equalto" || test == "eq" || test == "==" || test == "in") && arguments.positional.size() == 1)
        return combined(test == "in" ? "in" : "==", value, arguments.positional.front());
    if (test == "odd" || test == "even")
        return (wholeOf(value) % 2 == 0) == (test == "even");
    const std::map<std::string, bool> kinds{{"none", value.is_null()}, {"string", value.is_string()},
        {"mapping", value.is_object()}, {"number", value.is_number()}, {"boolean", value.is_boolean()}};
    if (!kinds.contains(test))
        throw Unsupported(fmt::format("the test {} is not supported", test));
    return kinds.at(test);
}

Value applied(const std::string& name, const Value& value, const Arguments& arguments)
{
    const auto& given = arguments.positional;
    if (!arguments.named.empty())
        throw Unsupported(fmt::format("{} with named arguments is not supported", name));
    if (name == "default" || name == "d")
        return value.is_discarded() || (given.size() > 1 && isTrue(given[1]) && !isTrue(value))
            ? (given.empty() ? "" : given[0])
            : value;
    if (name == "length" || name == "count")
        return itemsOf(value).size();
    if (name == "list" || name == "keys")
        return itemsOf(value);
    if (name == "first" || name == "last")
        return itemAt(itemsOf(value), name == "first" ? 0 : -1);
    if (name == "join" && given.size() < 2)
        return joinedBy(itemsOf(value), given.empty() ? "" : given[0]);
    if ((name == "selectattr" || name == "rejectattr") && !given.empty())
        return filtered(value, given, name == "selectattr");
    if (name == "get" && value.is_object() && !given.empty())
        return value.value(given[0].get<std::string>(), given.size() > 1 ? given[1] : Value());
    if (const auto result = value.is_structured() ? std::nullopt : appliedToText(name, asText(value), given))
        return *result;
    throw Unsupported(fmt::format("{} of a {} is not supported", name, value.type_name()));
}

bool isFunction(const std::string& name)
{
    return name == "raise_exception" || name == "namespace" || name == "range" || name == "strftime_now";
}

Value called(const std::string& function, const Arguments& arguments)
{
    const auto& given = arguments.positional;
    if (function == "namespace" && given.empty())
        return arguments.named;
    if (!isFunction(function) || given.empty() || function == "namespace")
        throw Unsupported(fmt::format("the function {} is not supported", function));
    if (function == "raise_exception")
        fail("it says “{:.200}”", asText(given.front()));
    if (function == "strftime_now") {
        const auto now = std::time(nullptr);
        std::tm local{};
        std::string text(256, '\0');
        text.resize(std::strftime(text.data(), text.size(), asText(given.front()).c_str(), localtime_r(&now, &local)));
        return text;
    }
    constexpr std::size_t longestRange = 100'000;
    const auto [start, stop] = given.size() == 1 ? std::pair(std::int64_t{0}, wholeOf(given[0]))
                                                 : std::pair(wholeOf(given[0]), wholeOf(given[1]));
    const auto step = given.size() > 2 ? wholeOf(given[2]) : 1;
    auto numbers = Value::array();
    for (auto i = start; (stop - i) * step > 0; i += step) {
        numbers.push_back(i);
        if (numbers.size() > longestRange)
            fail("a range has more than {} numbers", longestRange);
    }
    return numbers;
}

std::size_t checkedSizeOf(const Value& value, int depth)
{
    constexpr int deepest = 32;
    auto size = sizeof value + (value.is_string() ? value.get_ref<const std::string&>().size() : 0);
    for (auto item = value.begin(); value.is_structured() && depth <= deepest && item != value.end(); ++item)
        size += checkedSizeOf(*item, depth + 1);
    if (size > largestValue || depth > deepest)
        fail("it makes too large a value");
    return size;
}

} // namespace tensorscope::jinja
