#include "core/session/JsonFields.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <cmath>

namespace tensorscope {
namespace {

void expectKind(bool holds, std::string_view name, std::string_view kind)
{
    if (!holds)
        fail("\"{}\" should be {}", name, kind);
}

std::int64_t integerIn(const nlohmann::json& value, const char* key)
{
    const auto number = value.is_number() ? value.get<double>() : 0.5;
    expectKind(number == std::trunc(number) && std::abs(number) < 0x1p63, key, "made of whole numbers");
    return value.get<std::int64_t>();
}

} // namespace

JsonFields JsonFields::parse(std::span<const std::byte> bytes, const std::string& format, int latestVersion)
try {
    JsonFields fields(std::make_shared<const nlohmann::json>(nlohmann::json::parse(decodeText(bytes))));
    if (fields.at("format") != format || fields.integer("version") < 1)
        fail("it is not a {} file", format);
    if (fields.integer("version") > latestVersion)
        fail("it is of version {}, and this Tensorscope reads up to {}; install a later one", fields.integer("version"),
            latestVersion);
    return fields;
} catch (const nlohmann::json::parse_error& mistake) {
    fail("it is not whole JSON: it goes wrong at byte {}", mistake.byte);
} catch (const nlohmann::json::out_of_range&) {
    fail("it has a number that is too large");
}

const nlohmann::json& JsonFields::at(const char* key) const
{
    static const nlohmann::json none;
    return m_object->contains(key) ? (*m_object)[key] : none;
}

std::string JsonFields::text(const char* key) const
{
    expectKind(!has(key) || at(key).is_string(), key, "text");
    return has(key) ? at(key).get<std::string>() : "";
}

double JsonFields::number(const char* key) const
{
    if (at(key) == "nan" || at(key) == "inf" || at(key) == "-inf")
        return std::stod(text(key));
    expectKind(!has(key) || at(key).is_number(), key, "a number");
    return has(key) ? at(key).get<double>() : 0;
}

std::int64_t JsonFields::integer(const char* key) const
{
    return has(key) ? integerIn(at(key), key) : 0;
}

bool JsonFields::flag(const char* key) const
{
    expectKind(!has(key) || at(key).is_boolean(), key, "true or false");
    return at(key) == true;
}

DType JsonFields::dtype(const char* key) const
{
    const auto dtype = dtypeNamed(text(key));
    expectKind(dtype.has_value(), key, "a type such as float32");
    return *dtype;
}

Shape JsonFields::shape(const char* key) const
{
    auto shape = integers(key);
    const bool isSound = shape.size() <= maximumRank && std::ranges::all_of(shape, [](auto size) { return size >= 0; });
    expectKind(isSound && elementCount(shape) <= maximumElements, key, "a shape");
    return shape;
}

const nlohmann::json& JsonFields::list(const char* key) const
{
    expectKind(!has(key) || at(key).is_array(), key, "a list");
    return at(key);
}

std::vector<std::int64_t> JsonFields::integers(const char* key) const
{
    std::vector<std::int64_t> numbers;
    for (const auto& item : list(key))
        numbers.push_back(integerIn(item, key));
    return numbers;
}

std::vector<std::string> JsonFields::texts(const char* key) const
{
    expectKind(std::ranges::all_of(list(key), &nlohmann::json::is_string), key, "a list of texts");
    return has(key) ? at(key).get<std::vector<std::string>>() : std::vector<std::string>();
}

JsonFields JsonFields::object(const char* key) const
{
    expectKind(!has(key) || at(key).is_object(), key, "made of objects");
    return JsonFields({m_object, &at(key)});
}

std::vector<JsonFields> JsonFields::objects(const char* key) const
{
    std::vector<JsonFields> objects;
    for (const auto& item : list(key)) {
        expectKind(item.is_object(), key, "made of objects");
        objects.push_back(JsonFields({m_object, &item}));
    }
    return objects;
}

nlohmann::json jsonOf(double number)
{
    return std::isfinite(number) ? nlohmann::json(number) : std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
}

std::string jsonText(const nlohmann::json& json, int indent)
{
    return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

} // namespace tensorscope
