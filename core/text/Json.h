#pragma once

#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

/// Reading other programs' JSON, in which anything may be missing, null, or of another kind than it should be.
namespace tensorscope {

/// Fails with the place of the fault named, or if it is nested too deeply to copy.
nlohmann::json parseJson(std::string_view text);

/// Null if there is no such member.
const nlohmann::json& memberOf(const nlohmann::json& object, std::string_view key);

/// The usual value if the member is missing or null. Fails, naming it, if it is of another kind.
template <typename T>
T memberOr(const nlohmann::json& object, std::string_view key, const T& usual)
try {
    const auto& value = memberOf(object, key);
    return value.is_null() ? usual : value.get<T>();
} catch (const nlohmann::json::exception&) {
    fail("its {} cannot be {:.40}", key,
        memberOf(object, key).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

inline std::string memberOr(const nlohmann::json& object, std::string_view key, const char* usual)
{
    return memberOr<std::string>(object, key, usual);
}

/// Runs a job, and makes an Error of what the JSON library throws in it.
template <typename Job>
auto readingJson(const Job& job)
try {
    return job();
} catch (const nlohmann::json::exception& error) {
    const std::string_view words = error.what();
    fail("it is not as it should be: {}", words.substr(words.find("] ") + 2));
}

} // namespace tensorscope
