#include "core/formats/Labels.h"

#include "core/formats/Files.h"
#include "core/formats/LabelLines.h"
#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

constexpr std::array labelKeys{"labels", "names", "classes", "class_names", "id2label", "categories"};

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
    // A name may be a number too, as in a tokeniser's vocabulary, so the direction is that of the whole.
    const bool areNamesKeys = json->is_object() && std::ranges::all_of(*json, &nlohmann::json::is_number_unsigned)
        && std::ranges::count(*json, nlohmann::json(0)) == 1;
    Labels labels;
    for (const auto& [key, entry] : json->items()) {
        if (const auto index = classIndexIn(key); index && !areNamesKeys)
            place(labels, *index, nameIn(entry));
        else if (entry.is_number_unsigned() && entry.get<std::size_t>() < mostClasses)
            place(labels, entry.get<std::size_t>(), key);
    }
    return labels;
}

/// Python's spelling of a list or dictionary, as Ultralytics stores it.
Labels fromPython(std::string_view text)
{
    auto fields = fieldsOf(text.substr(1, text.size() - 2), ",:");
    if (text.front() == '[')
        return fields;
    bool areIndicesFirst = true;
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2)
        areIndicesFirst = areIndicesFirst && classIndexIn(fields[i]);
    Labels labels;
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
        if (const auto index = classIndexIn(fields[i + 1]); index && !areIndicesFirst)
            place(labels, *index, fields[i]);
        else if (const auto key = classIndexIn(fields[i]))
            place(labels, *key, fields[i + 1]);
    }
    return labels;
}

/// The text between the fences of Markdown, after any comments that come before a list or a dictionary.
std::string_view withoutWrapping(std::string_view text)
{
    const auto afterLine = [](std::string_view lines) {
        return trimmed(lines.substr(std::min(lines.find_first_of("\r\n"), lines.size())));
    };
    text = trimmed(text);
    if (text.starts_with("```") && afterLine(text).ends_with("```"))
        text = trimmed(afterLine(text.substr(0, text.size() - 3)));
    auto rest = text;
    while (rest.starts_with("//") || rest.starts_with("# "))
        rest = afterLine(rest);
    return rest.starts_with('{') || rest.starts_with('[') ? rest : text;
}

/// A CSV file with one row, or with one column under a header, which in plain text would both be names.
Labels asCsv(Labels lines)
{
    constexpr std::string_view headers[]{
        "name", "names", "label", "labels", "class", "classes", "class_name", "category"};
    if (lines.size() == 1)
        return fieldsOf(lines.front(), ",;");
    if (!lines.empty() && std::ranges::count(headers, lowerCased(lines.front())) > 0)
        lines.erase(lines.begin());
    return lines;
}

std::string labelsAsDictionary(const Labels& labels)
{
    nlohmann::json names;
    for (std::size_t index = 0; index < labels.size(); ++index)
        names[std::to_string(index)] = labels[index];
    return names.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace

Labels parseLabels(std::string_view text)
{
    text = withoutWrapping(text);
    // A vocabulary begins with a line such as "[PAD]".
    const auto firstLine = text.substr(0, text.find_first_of("\r\n"));
    const bool isToken = firstLine.size() < text.size() && firstLine.find(']') != std::string_view::npos
        && firstLine.find_first_of("\"'") == std::string_view::npos;
    if (!text.starts_with('{') && (!text.starts_with('[') || isToken))
        return labelsInLines(text);
    if (const auto json = nlohmann::json::parse(text, nullptr, false, true); !json.is_discarded())
        return fromJson(json);
    if (!text.ends_with(text.front() == '[' ? ']' : '}'))
        fail("it begins with {} but does not end with the matching bracket, so it may be cut short", text.front());
    return fromPython(text);
}

Labels readLabels(const std::filesystem::path& path)
{
    const auto text = decodeText(readFile(path));
    return naming(path, [&] {
        if (text.find('\0') != std::string::npos)
            fail("it is not text, as it has zero bytes; save it as UTF-8, with one name a line");
        auto labels = parseLabels(text);
        // Only where the names are the file's own lines, and not a column of a table.
        const auto firstLine = trimmed(std::string_view(text).substr(0, text.find_first_of("\r\n")));
        if (extensionOf(path) == ".csv" && !labels.empty() && fieldsOf(firstLine, "") == Labels{labels.front()})
            labels = asCsv(std::move(labels));
        if (std::ranges::all_of(labels, &std::string::empty))
            fail("it holds no class names; give a text file with one name a line");
        return labels;
    });
}

std::int64_t classNamed(const Labels& labels, std::string_view name)
{
    if (const auto index = spelledNumber<std::int64_t>(name))
        return *index;
    if (const auto count = std::ranges::count(labels, name); count != 1)
        fail("{} classes are called “{}”; give the class's number", count, name);
    return std::ranges::find(labels, name) - labels.begin();
}

Labels labelsOf(const Model& model)
{
    for (const auto* key : labelKeys) {
        const auto found = model.metadata.find(key);
        if (found == model.metadata.end())
            continue;
        try {
            auto labels = parseLabels(found->second);
            return labels.size() == 1 ? fieldsOf(labels[0], ",;") : labels;
        } catch (const Error&) {
            // Metadata is free text, and a model runs as well without names.
            return {};
        }
    }
    return {};
}

std::string labelsAsJson(const Labels& labels)
{
    return nlohmann::json(labels).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void setLabels(Model& model, const Labels& labels)
{
    if (labelsOf(model) == labels)
        return;
    if (std::ranges::none_of(labelKeys, [&](const char* key) { return model.metadata.contains(key); }))
        model.metadata[labelKeys.front()];
    // Whatever reads the model goes on finding them under its own key, and as a dictionary if they were one.
    for (const auto* key : labelKeys) {
        if (const auto found = model.metadata.find(key); found != model.metadata.end())
            found->second = found->second.starts_with('{') ? labelsAsDictionary(labels) : labelsAsJson(labels);
    }
}

std::filesystem::path labelsFileOf(const std::filesystem::path& model)
{
    return model.string() + ".labels.json";
}

void readLabelsBeside(const std::filesystem::path& file, Model& model)
{
    if (!file.empty() && isPresent(labelsFileOf(file)))
        setLabels(model, readLabels(labelsFileOf(file)));
}

void saveWithLabelsBeside(const Destination& target, const Labels& labels, const std::function<void()>& save)
{
    const auto beside = target.at(labelsFileOf(target.path()));
    beside.expectReplaceable();
    save();
    if (std::error_code problem; !labels.empty())
        writeFile(beside, labelsAsJson(labels));
    else if (!remove(beside.path(), problem) && problem)
        fail("{}: cannot remove these names of an earlier model: {}", beside.path().string(), problem.message());
}

} // namespace tensorscope
