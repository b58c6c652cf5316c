#pragma once

#include "core/text/Json.h"

#include <span>
#include <string>

/// Reading model.json, in which anything may be missing, null, or of another kind than it should be.
namespace tensorscope::tfjs {

using Json = nlohmann::json;

/// The most subgraphs, loops or models within each other, and the most layers that they may expand to.
constexpr int deepestNesting = 64;
constexpr std::int64_t mostExpandedLayers = 1'000'000;

/// The text as UTF-8 without a byte order mark. Fails if it is no JSON object.
std::string documentText(std::span<const std::byte> bytes);

/// The items of a member that is a list; none if it is missing.
std::span<const Json> listAt(const Json& object, std::string_view key);
/// Empty unless the member is text.
std::string textAt(const Json& object, std::string_view key);
bool flagAt(const Json& object, std::string_view key, bool usual = false);
/// Of a number, or of text that spells one, as protocol buffers write large and infinite ones. Else they fail.
std::int64_t integerOf(const Json& value);
double numberOf(const Json& value);

} // namespace tensorscope::tfjs
