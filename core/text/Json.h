#pragma once

#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <utility>

/// Reading other programs' JSON, in which anything may be missing, null, or of another kind than it should be.
namespace tensorscope {

/// Fails with the place of the fault named, or if it is nested too deeply to copy.
nlohmann::json parseJson(std::string_view text);

/// Null if there is no such member.
const nlohmann::json& memberOf(const nlohmann::json& object, std::string_view key);

/// As get<T>(), but it fails for a number that an integer, or a list's integers, cannot hold, where that would wrap
/// round.
template <typename T>
T valueOf(const nlohmann::json& value)
{
    if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
        T list;
        for (const auto& item : value.get<std::vector<nlohmann::json>>())
            list.push_back(valueOf<std::int64_t>(item));
        return list;
    } else {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            const auto limit = std::ldexp(1.0, std::numeric_limits<T>::digits);
            const bool fits = value.is_number_unsigned() ? std::in_range<T>(value.get<std::uint64_t>())
                : value.is_number_integer()              ? std::in_range<T>(value.get<std::int64_t>())
                                                         : !value.is_number()
                    || (value.get<double>() < limit && value.get<double>() > (std::is_signed_v<T> ? -limit : -1));
            if (!fits)
                fail("the number {} is out of range", value.dump());
        }
        return value.get<T>();
    }
}

/// The usual value if the member is missing or null. Fails, naming it, if it is of another kind.
template <typename T>
T memberOr(const nlohmann::json& object, std::string_view key, const T& usual)
try {
    const auto& value = memberOf(object, key);
    return value.is_null() ? usual : valueOf<T>(value);
} catch (const std::exception&) {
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
