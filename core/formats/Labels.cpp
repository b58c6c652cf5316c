#include "core/formats/Labels.h"

#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace tensorscope {
namespace {

constexpr std::size_t mostClasses = 1'000'000;
using Row = std::vector<std::string>;

std::optional<std::size_t> indexIn(std::string_view text)
{
    std::size_t index = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), index);
    return problem == std::errc() && end == text.data() + text.size() && index < mostClasses ? std::optional(index)
                                                                                             : std::nullopt;
}

void place(Labels& labels, std::size_t index, std::string_view name)
{
    labels.resize(std::max(labels.size(), index + 1));
    labels[index] = name;
}

/// A name alone, or the last of several forms of it, as in ["n01440764", "tench"].
std::string nameIn(const nlohmann::json& entry)
{
    const auto& name = entry.is_array() && !entry.empty() ? entry.back()
        : entry.is_object() && entry.contains("name")     ? entry["name"]
                                                          : entry;
    return name.is_string() ? name.get<std::string>() : name.is_number() ? name.dump() : "";
}

Labels fromJson(const nlohmann::json& document)
{
    const auto* json = &document;
    for (const auto* key : {"id2label", "labels", "names", "classes"}) {
        if (json->is_object() && json->contains(key) && (*json)[key].is_structured())
            json = &(*json)[key];
    }
    Labels labels;
    for (const auto& [key, entry] : json->items()) {
        if (const auto index = indexIn(key))
            place(labels, *index, nameIn(entry));
        else if (entry.is_number_unsigned() && entry.get<std::size_t>() < mostClasses)
            place(labels, entry.get<std::size_t>(), key);
    }
    return labels;
}

/// Splits at separators that are outside quotes, and drops empty fields at the end.
Row fieldsOf(std::string_view line, std::string_view separators)
{
    Row fields(1);
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        const bool escapes = quote != 0 && i + 1 < line.size() && line[i + 1] == quote && (c == quote || c == '\\');
        if (escapes)
            fields.back() += line[++i];
        else if (quote != 0 && c == quote)
            quote = 0;
        else if (quote == 0 && (c == '"' || c == '\'') && trimmed(fields.back()).empty()
            && line.find(c, i + 1) != std::string_view::npos)
            quote = c;
        else if (quote == 0 && separators.find(c) != std::string_view::npos)
            fields.emplace_back();
        else
            fields.back() += c;
    }
    for (auto& field : fields)
        field = std::string(trimmed(field));
    while (!fields.empty() && fields.back().empty())
        fields.pop_back();
    return fields;
}

/// Python's spelling of a list or dictionary, as Ultralytics stores it.
Labels fromPython(std::string_view text)
{
    const auto fields = fieldsOf(text.substr(1, text.size() - 2), ",:");
    if (text.front() == '[')
        return fields;
    Labels labels;
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
        if (const auto index = indexIn(fields[i]))
            place(labels, *index, fields[i + 1]);
    }
    return labels;
}

/// The names of lines such as "3,cat" or "3: cat", if every line after a short heading is like that.
std::optional<Labels> fromNumberedLines(const std::vector<std::string_view>& lines, char separator)
{
    constexpr std::size_t longestHeading = 3;
    Labels labels;
    std::size_t heading = 0;
    for (const auto line : lines) {
        const auto cut = line.find(separator);
        const auto first = fieldsOf(line.substr(0, cut), "");
        const auto index = first.empty() || cut == std::string_view::npos ? std::nullopt : indexIn(first[0]);
        const auto rest = fieldsOf(index ? line.substr(cut + 1) : "", "");
        if (!rest.empty())
            place(labels, *index, rest[0]);
        else if (!labels.empty() || ++heading > longestHeading)
            return std::nullopt;
    }
    return std::ranges::count(labels, "") + std::ssize(lines) - heading == labels.size() && lines.size() > 2 * heading
        ? std::optional(labels)
        : std::nullopt;
}

Labels fromLines(std::string_view text)
{
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of("\r\n"), text.size());
        if (const auto line = trimmed(text.substr(0, end)); line.find_first_not_of(",;") != std::string_view::npos)
            lines.push_back(line);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    for (const char separator : {'\t', ';', ',', ':', ' '}) {
        if (auto labels = fromNumberedLines(lines, separator))
            return *labels;
    }
    Labels labels;
    for (auto line : lines) {
        const bool hasWordNetId = line.size() > 10 && line[0] == 'n' && line.find_first_not_of("0123456789", 1) == 9;
        const auto fields = fieldsOf(line.substr(hasWordNetId ? 10 : 0), "");
        labels.push_back(fields.empty() ? "" : fields[0]);
    }
    return labels;
}

} // namespace

Labels parseLabels(std::string_view text)
{
    text = trimmed(text);
    const bool bracketed = text.size() >= 2
        && ((text.front() == '[' && text.back() == ']') || (text.front() == '{' && text.back() == '}'));
    if (!bracketed)
        return fromLines(text);
    const auto json = nlohmann::json::parse(text, nullptr, false);
    return json.is_discarded() ? fromPython(text) : fromJson(json);
}

Labels readLabels(const std::filesystem::path& path)
{
    const auto text = decodeText(readFile(path));
    auto labels = text.find('\0') == std::string::npos ? parseLabels(text) : Labels();
    if (labels.empty())
        fail("{}: it holds no class names; give a text file with one name a line", path.string());
    return labels;
}

Labels labelsOf(const Model& model)
{
    for (const auto* key : {"labels", "names", "classes", "class_names", "id2label", "categories"}) {
        const auto found = model.metadata.find(key);
        if (found == model.metadata.end())
            continue;
        auto labels = parseLabels(found->second);
        return labels.size() == 1 ? fieldsOf(labels[0], ",;") : labels;
    }
    return {};
}

} // namespace tensorscope
