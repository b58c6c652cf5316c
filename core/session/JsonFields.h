#pragma once

#include "core/tensor/DType.h"
#include "core/tensor/Shape.h"

#include <nlohmann/json.hpp>

#include <span>

namespace tensorscope {

/// Reads an object's fields. One that is missing is empty, and one of another kind is an Error that names it.
class JsonFields {
public:
    /// The object in a file of ours, which says `format`, and a version from 1 to `latestVersion`.
    static JsonFields parse(std::span<const std::byte> bytes, const std::string& format, int latestVersion);

    bool has(const char* key) const { return !at(key).is_null(); }
    std::string text(const char* key) const;
    /// Takes "nan", "inf" and "-inf" too.
    double number(const char* key) const;
    std::int64_t integer(const char* key) const;
    bool flag(const char* key) const;
    DType dtype(const char* key) const;
    /// Of a tensor that could exist.
    Shape shape(const char* key) const;
    std::vector<std::int64_t> integers(const char* key) const;
    std::vector<std::string> texts(const char* key) const;
    JsonFields object(const char* key) const;
    std::vector<JsonFields> objects(const char* key) const;

private:
    explicit JsonFields(std::shared_ptr<const nlohmann::json> object) : m_object(std::move(object)) {}
    const nlohmann::json& at(const char* key) const;
    const nlohmann::json& list(const char* key) const;

    std::shared_ptr<const nlohmann::json> m_object;
};

/// As JsonFields reads it.
nlohmann::json jsonOf(double number);
/// Bytes that are not UTF-8 become U+FFFD.
std::string jsonText(const nlohmann::json& json, int indent = -1);

} // namespace tensorscope
