#pragma once

#include "core/text/jinja/Template.h"

/// What Python and Jinja do with values.
namespace tensorscope::jinja {

struct Arguments {
    std::vector<Value> positional;
    Value named = Value::object();
};

constexpr std::size_t largestValue = std::size_t{64} << 20U;

Value undefined();
bool isTrue(const Value& value);
std::string asText(const Value& value);
/// A list's items, a text's characters or a dictionary's keys.
Value itemsOf(const Value& value);
Value itemAt(const Value& value, const Value& key);
/// Any of the three may be null.
Value sliceOf(const Value& value, const Value& start, const Value& stop, const Value& step);

/// An operator such as "+", "<=" or "in".
Value combined(std::string_view sign, const Value& a, const Value& b);
bool passes(const std::string& test, const Value& value, const Arguments& arguments);
/// A filter, or a method.
Value applied(const std::string& name, const Value& value, const Arguments& arguments);
bool isFunction(const std::string& name);
Value called(const std::string& function, const Arguments& arguments);

/// Roughly the bytes that it takes. Fails if it is too large, or nested too deeply.
std::size_t checkedSizeOf(const Value& value, int depth = 0);

} // namespace tensorscope::jinja
