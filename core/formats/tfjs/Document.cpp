#include "core/formats/tfjs/Document.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/formats/onnx/Foreign.h"
#include "core/tensor/Error.h"

#include <cmath>

namespace tensorscope::tfjs {
namespace {

template <typename Number>
Number spelt(const Json& value)
{
    const auto* text = value.get_ptr<const std::string*>();
    if (const auto number = text != nullptr ? spelledNumber<Number>(*text) : std::nullopt)
        return *number;
    fail("{:.40} is not {}", value.dump(), std::is_integral_v<Number> ? "an integer" : "a number");
}

} // namespace

std::string documentText(std::span<const std::byte> bytes)
{
    if (bytes.empty() || onnx::isLfsPointer(asText(bytes)))
        fail("{}", onnx::foreignContent(asText(bytes)));
    auto text = decodeText(bytes);
    if (trimmed(text).starts_with('<'))
        fail("this is an HTML page or XML, not a model; download the file itself, not the page that shows it");
    if (!trimmed(text).starts_with('{'))
        fail("this is not a TensorFlow.js model, which is a JSON object with a modelTopology");
    return text;
}

std::span<const Json> listAt(const Json& object, std::string_view key)
{
    const auto& list = memberOf(object, key);
    if (list.is_null())
        return {};
    if (!list.is_array())
        fail("{} is not a list", key);
    return list.get_ref<const Json::array_t&>();
}

std::string textAt(const Json& object, std::string_view key)
{
    const auto* text = memberOf(object, key).get_ptr<const std::string*>();
    return text != nullptr ? *text : std::string();
}

bool flagAt(const Json& object, std::string_view key, bool usual)
{
    const auto* flag = memberOf(object, key).get_ptr<const bool*>();
    return flag != nullptr ? *flag : usual;
}

std::int64_t integerOf(const Json& value)
{
    if (value.is_number_integer())
        return value.get<std::int64_t>();
    if (value.is_number() && std::abs(numberOf(value)) < 0x1p62 && numberOf(value) == std::trunc(numberOf(value)))
        return static_cast<std::int64_t>(numberOf(value));
    return spelt<std::int64_t>(value);
}

double numberOf(const Json& value)
{
    return value.is_number() ? value.get<double>() : spelt<double>(value);
}

} // namespace tensorscope::tfjs
