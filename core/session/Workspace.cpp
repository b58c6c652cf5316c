#include "core/session/Workspace.h"

#include "core/formats/Files.h"
#include "core/formats/Npz.h"
#include "core/formats/Opening.h"
#include "core/session/JsonFields.h"
#include "core/session/Loading.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace tensorscope {

namespace {

constexpr auto workspaceFormat = "tensorscope-workspace";

std::string storedPath(const std::filesystem::path& path, const std::filesystem::path& folder)
{
    return path.empty() || isBuiltIn(path) ? path : absolute(path).lexically_normal().lexically_relative(folder);
}

std::filesystem::path foundPath(const std::filesystem::path& path, const std::filesystem::path& folder)
{
    return path.empty() || isBuiltIn(path) ? path : (folder / path).lexically_normal();
}

std::filesystem::path folderOf(const std::filesystem::path& file)
{
    return absolute(file).lexically_normal().parent_path();
}

nlohmann::json inputJson(const std::string& name, const InputChoice& choice, const std::filesystem::path& folder)
{
    nlohmann::json json{{"name", name}, {"seed", std::to_string(choice.seed)}};
    if (!choice.file.empty())
        json["file"] = storedPath(choice.file, folder);
    if (!choice.member.empty())
        json["array"] = choice.member;
    if (choice.shape)
        json["shape"] = *choice.shape;
    if (choice.mayMoveChannels)
        json["move_channels"] = true;
    if (const auto& text = choice.text)
        json.update({{"text", text->words}, {"chat", text->isChat}, {"continuation", text->continuation}});
    if (choice.sound.rate != 0)
        json["sample_rate"] = choice.sound.rate;
    if (choice.sound.start)
        json["start"] = *choice.sound.start;
    if (choice.items) {
        auto& items = json["items"] = nlohmann::json::array();
        for (const auto& item : *choice.items | std::views::values)
            items.push_back({{"file", storedPath(item.file, folder)}, {"array", item.member}});
    }
    for (const auto& step : pictureSteps()) {
        if (const auto& option = choice.picture.*step.member; !option.empty())
            json[step.name] = option;
    }
    return json;
}

InputChoice inputIn(const JsonFields& json, const std::filesystem::path& folder)
{
    InputChoice choice{.file = foundPath(json.text("file"), folder),
        .member = json.text("array"),
        .seed = std::strtoull(json.text("seed").c_str(), nullptr, 10),
        .mayMoveChannels = json.flag("move_channels")};
    if (json.has("text"))
        choice.text = {json.text("text"), json.flag("chat"), json.integers("continuation")};
    if (json.has("shape"))
        choice.shape = json.shape("shape");
    choice.sound.rate = static_cast<int>(std::clamp<std::int64_t>(json.integer("sample_rate"), -1, INT_MAX));
    if (json.has("start"))
        choice.sound.start = json.number("start");
    if (json.has("items")) {
        auto& items = choice.items.emplace();
        for (const auto& item : json.objects("items"))
            items.emplace(items.size(), ItemFile{foundPath(item.text("file"), folder), item.text("array")});
    }
    for (const auto& step : pictureSteps())
        choice.picture.*step.member = json.text(step.name.c_str());
    return choice;
}

/// Empty if all are there.
std::filesystem::path missingFileOf(const InputChoice& choice)
{
    for (const auto& [position, item] : choice.items.value_or(std::map<std::size_t, ItemFile>())) {
        if (!isPresent(item.file))
            return item.file;
    }
    return isPresent(choice.file) ? "" : choice.file;
}

nlohmann::json changeJson(const Change& change, const std::filesystem::path& folder)
{
    using enum Change::Kind;
    nlohmann::json json{{"kind", nameOf(change.kind)}, {"target", change.target}};
    if (change.kind == Attribute) {
        json["attribute"] = change.attribute;
        json["value"] = change.text;
        return json;
    }
    json["dtype"] = nameOf(change.dtype);
    json["shape"] = change.shape;
    if (change.kind == Zero || change.kind == Scale)
        json["region"] = change.region;
    if (change.kind == Scale || change.kind == Paint || change.kind == Add || change.number != 0)
        json["number"] = jsonOf(change.number);
    if (change.kind == Paint)
        json["cells"] = change.cells;
    if (change.hasFile())
        json["file"] = storedPath(change.file, folder);
    return json;
}

Change changeIn(const JsonFields& json, const std::filesystem::path& folder)
{
    using enum Change::Kind;
    const auto name = json.text("kind");
    for (const auto kind : {Zero, Scale, Paint, Replace, Attribute, Add}) {
        if (nameOf(kind) != name)
            continue;
        return {.kind = kind,
            .target = json.text("target"),
            .dtype = kind == Attribute ? DType::Float32 : json.dtype("dtype"),
            .shape = json.shape("shape"),
            .region = json.integers("region"),
            .number = json.number("number"),
            .cells = json.integers("cells"),
            .file = foundPath(json.text("file"), folder),
            .attribute = json.text("attribute"),
            .text = json.text("value")};
    }
    fail("there is no change of the kind \"{}\"", name);
}

} // namespace

bool isWorkspaceFile(const std::filesystem::path& file)
{
    return extensionOf(file) == ".tensorscope";
}

Workspace parseWorkspace(std::span<const std::byte> bytes, const std::filesystem::path& folder)
{
    const auto json = JsonFields::parse(bytes, workspaceFormat, Workspace::latestVersion);
    const auto view = json.object("view");
    Workspace workspace{.model = foundPath(json.text("model"), folder),
        .shapes = json.texts("shapes"),
        .labels = foundPath(json.text("labels"), folder),
        .view = {view.has("expanded") ? std::optional(view.texts("expanded")) : std::nullopt, view.text("selection"),
            json.texts("breakpoints"), json.text("condition")},
        .tab = view.text("tab"),
        .metric = view.text("colour"),
        .x = view.number("x"),
        .y = view.number("y"),
        .zoom = view.number("zoom"),
        .run = json.flag("run"),
        .backward = json.flag("backward"),
        .version = static_cast<int>(json.integer("version")),
        .tokenizer = foundPath(json.text("tokenizer"), folder)};
    if (const auto name = json.text("precision"); !name.empty())
        workspace.precision = precisionNamed(name);
    if (workspace.model.empty())
        fail("it names no model");
    if (!std::isfinite(workspace.x + workspace.y + workspace.zoom))
        workspace.zoom = 0;
    for (const auto& input : json.objects("inputs"))
        workspace.inputs[input.text("name")] = inputIn(input, folder);
    for (const auto& entry : json.objects("metadata"))
        workspace.metadata[entry.text("key")] = entry.text("value");
    for (const auto& change : json.objects("changes"))
        workspace.changes.push_back(changeIn(change, folder));
    for (const auto& pin : json.objects("watches"))
        workspace.pins.push_back(
            {pin.text("tensor"), pin.has("cell") ? std::optional(pin.integers("cell")) : std::nullopt});
    return workspace;
}

Workspace readWorkspace(const std::filesystem::path& file)
{
    const auto bytes = readFile(file);
    return naming(file, [&] { return parseWorkspace(bytes, folderOf(file)); });
}

std::string workspaceText(const Workspace& workspace, const std::filesystem::path& folder)
{
    const auto none = nlohmann::json::array();
    nlohmann::json json{{"format", workspaceFormat}, {"version", Workspace::latestVersion},
        {"model", storedPath(workspace.model, folder)}, {"shapes", workspace.shapes},
        {"labels", storedPath(workspace.labels, folder)}, {"inputs", none}, {"changes", none},
        {"breakpoints", workspace.view.breakpoints}, {"condition", workspace.view.condition}, {"watches", none},
        {"run", workspace.run}, {"backward", workspace.backward},
        {"precision", workspace.precision ? nameOf(*workspace.precision) : ""}};
    json["view"] = {{"selection", workspace.view.selection}, {"tab", workspace.tab}, {"colour", workspace.metric},
        {"x", workspace.x}, {"y", workspace.y}, {"zoom", workspace.zoom}};
    if (!workspace.tokenizer.empty())
        json["tokenizer"] = storedPath(workspace.tokenizer, folder);
    for (const auto& [key, value] : workspace.metadata)
        json["metadata"].push_back({{"key", key}, {"value", value}});
    if (workspace.view.expanded)
        json["view"]["expanded"] = *workspace.view.expanded;
    for (const auto& [name, choice] : workspace.inputs)
        json["inputs"].push_back(inputJson(name, choice, folder));
    for (const auto& change : workspace.changes)
        json["changes"].push_back(changeJson(change, folder));
    for (const auto& [tensor, index] : workspace.pins)
        json["watches"].push_back({{"tensor", tensor}, {"cell", index ? nlohmann::json(*index) : nullptr}});
    return jsonText(json, 4);
}

void writeWorkspace(const std::filesystem::path& file, const Workspace& workspace)
{
    if (!isWorkspaceFile(file))
        fail("{}: a workspace's name must end in .tensorscope", file.string());
    if (workspace.model == "-")
        fail("{}: the model came from standard input, so there is no file to refer to", file.string());
    writeFile(file, workspaceText(workspace, folderOf(file)));
}

void readReplacement(Change& change, const Platform& platform)
{
    if (!change.hasFile())
        return;
    const std::filesystem::path file = change.file;
    if (const auto extension = extensionOf(file); extension != ".npz" && extension != ".npy" && extension != ".pb") {
        const auto opened =
            openWithWorkspace({.file = file, .options = {.platform = &platform}, .followsWorkspace = false});
        const auto& model = opened.edits.model;
        const auto id = model->graph.findValue(change.target);
        const auto weight = id == noValue ? std::nullopt : model->graph.value(id).constant;
        if (!weight)
            fail("{}: it has no weight called {}", change.file, change.target);
        change.data = weight->load();
        return;
    }
    if (extensionOf(file) != ".npz") {
        change.data = readArray(file);
        return;
    }
    const NpzReader archive(file);
    const auto& names = archive.names();
    const auto found = names.size() == 1 ? names.begin() : std::ranges::find(names, change.target);
    if (found == names.end())
        fail("{}: it has no array called {}", change.file, change.target);
    change.data = archive.read(static_cast<std::size_t>(found - names.begin()));
}

FittedWorkspace fitWorkspace(
    const Workspace& workspace, const std::shared_ptr<const Model>& model, const Platform& platform)
{
    FittedWorkspace fitted{.edits = applyChanges(model, {})};
    for (const auto& [name, choice] : workspace.inputs) {
        const auto id = model->graph.findValue(name);
        if (id == noValue)
            fitted.misfits.push_back("the model has no input called " + name);
        else if (const auto missing = missingFileOf(choice); !missing.empty())
            fitted.misfits.push_back(missing.string() + " is missing");
        else
            fitted.choices[id] = choice;
    }
    // Later changes may rest on earlier ones, so none is kept after one that fails.
    std::vector<Change> changes;
    try {
        for (auto change : workspace.changes) {
            readReplacement(change, platform);
            changes.push_back(std::move(change));
        }
    } catch (const Error& error) {
        fitted.misfits.emplace_back(error.what());
    }
    try {
        fitted.edits = applyChanges(model, changes);
    } catch (const UnfitChange& unfit) {
        fitted.misfits.emplace_back(unfit.what());
        changes.resize(unfit.position());
        fitted.edits = applyChanges(model, changes);
    }
    if (const auto lost = workspace.changes.size() - changes.size(); lost > 0)
        fitted.misfits.back() += fmt::format(" ({} of its changes left out)", lost);
    return fitted;
}

Workspace workspaceOf(const ModelFile& file, const Analysis& analysis, const InputChoices& choices,
    const ResolvedView& view, Precision precision)
{
    Workspace workspace{.model = file.file,
        .changes = analysis.changes(),
        .view = nameView(analysis, view),
        .precision = precision,
        .tokenizer = file.tokenizer};
    for (const auto& [id, choice] : choices)
        workspace.inputs[analysis.graph().value(id).name] = choice;
    return workspace;
}

} // namespace tensorscope
