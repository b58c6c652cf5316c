#include "core/session/JsonFields.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <QJsonDocument>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

void expectKind(bool holds, const QString& name, std::string_view kind)
{
    if (!holds)
        fail("\"{}\" should be {}", name.toStdString(), kind);
}

std::int64_t integerIn(const QJsonValue& value, const char* key)
{
    expectKind(value.isDouble() && value.toInteger(0) == value.toInteger(1), key, "made of whole numbers");
    return value.toInteger();
}

} // namespace

JsonFields::JsonFields(const QJsonValue& object, const QString& name) : m_object(object.toObject())
{
    expectKind(object.isObject(), name, "made of objects");
}

JsonFields JsonFields::parse(std::span<const std::byte> bytes, const QString& format, int latestVersion)
{
    QJsonParseError mistake{};
    const auto document = QJsonDocument::fromJson(QByteArray::fromStdString(decodeText(bytes)), &mistake);
    if (document.isNull())
        fail("it is not whole JSON: {} at byte {}", mistake.errorString().toStdString(), mistake.offset);
    JsonFields fields(document.object(), format);
    if (fields.m_object["format"] != format || fields.integer("version") < 1)
        fail("it is not a {} file", format.toStdString());
    if (fields.integer("version") > latestVersion)
        fail("it is of version {}, and this Tensorscope reads up to {}; install a later one", fields.integer("version"),
            latestVersion);
    return fields;
}

QString JsonFields::text(const char* key) const
{
    expectKind(!has(key) || m_object[key].isString(), key, "text");
    return m_object[key].toString();
}

double JsonFields::number(const char* key) const
{
    const auto value = m_object[key];
    if (value == "nan" || value == "inf" || value == "-inf")
        return value.toString().toDouble();
    expectKind(!has(key) || value.isDouble(), key, "a number");
    return value.toDouble();
}

std::int64_t JsonFields::integer(const char* key) const
{
    return has(key) ? integerIn(m_object[key], key) : 0;
}

bool JsonFields::flag(const char* key) const
{
    expectKind(!has(key) || m_object[key].isBool(), key, "true or false");
    return m_object[key].toBool();
}

DType JsonFields::dtype(const char* key) const
{
    const auto dtype = dtypeNamed(text(key).toStdString());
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

QJsonArray JsonFields::list(const char* key) const
{
    expectKind(!has(key) || m_object[key].isArray(), key, "a list");
    return m_object[key].toArray();
}

std::vector<std::int64_t> JsonFields::integers(const char* key) const
{
    std::vector<std::int64_t> numbers;
    for (const auto item : list(key))
        numbers.push_back(integerIn(item, key));
    return numbers;
}

QStringList JsonFields::texts(const char* key) const
{
    QStringList texts;
    for (const auto item : list(key)) {
        expectKind(item.isString(), key, "a list of texts");
        texts.push_back(item.toString());
    }
    return texts;
}

std::vector<JsonFields> JsonFields::objects(const char* key) const
{
    std::vector<JsonFields> objects;
    for (const auto item : list(key))
        objects.emplace_back(item, key);
    return objects;
}

QJsonValue jsonOf(double number)
{
    return std::isfinite(number) ? QJsonValue(number) : QJsonValue(QString::number(number));
}

QJsonArray jsonOf(const std::vector<std::int64_t>& integers)
{
    QJsonArray list;
    for (const qint64 number : integers)
        list.push_back(number);
    return list;
}

} // namespace tensorscope
