#pragma once

#include <nlohmann/json.hpp>

/// The part of Jinja that chat templates use, with the settings that transformers gives it. It can reach nothing but
/// its variables and the date.
namespace tensorscope::jinja {

/// What is undefined is "discarded".
using Value = nlohmann::ordered_json;

/// Fails, naming it, for a tag that it does not know, and for such a filter, test or method once that is reached.
/// Its time and memory are limited.
std::string render(std::string_view source, const Value& variables);

} // namespace tensorscope::jinja
