#pragma once

#include "core/tensor/DType.h"
#include "core/tensor/Shape.h"

#include <QJsonArray>
#include <QJsonObject>

namespace tensorscope {

/// Reads an object's fields. One that is missing is empty, and one of another kind is an Error that names it.
class JsonFields {
public:
    JsonFields(const QJsonValue& object, const QString& name);
    /// The object in a file of ours, which says `format`, and a version from 1 to `latestVersion`.
    static JsonFields parse(std::span<const std::byte> bytes, const QString& format, int latestVersion);

    bool has(const char* key) const { return !m_object[key].isUndefined() && !m_object[key].isNull(); }
    QString text(const char* key) const;
    /// Takes "nan", "inf" and "-inf" too.
    double number(const char* key) const;
    std::int64_t integer(const char* key) const;
    bool flag(const char* key) const;
    DType dtype(const char* key) const;
    /// Of a tensor that could exist.
    Shape shape(const char* key) const;
    std::vector<std::int64_t> integers(const char* key) const;
    QStringList texts(const char* key) const;
    JsonFields object(const char* key) const { return {has(key) ? m_object[key] : QJsonObject(), key}; }
    std::vector<JsonFields> objects(const char* key) const;

private:
    QJsonArray list(const char* key) const;

    QJsonObject m_object;
};

/// As JsonFields reads them.
QJsonValue jsonOf(double number);
QJsonArray jsonOf(const std::vector<std::int64_t>& integers);

} // namespace tensorscope
