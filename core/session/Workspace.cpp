#include "core/session/Workspace.h"

#include "app/desktop/Strings.h"
#include "app/session/Naming.h"
#include "core/formats/Files.h"
#include "core/formats/Npz.h"
#include "core/session/Analysis.h"
#include "core/session/JsonFields.h"

#include <QJsonDocument>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

constexpr auto workspaceFormat = "tensorscope-workspace";

bool isEmbedded(const QString& path)
{
    return path.isEmpty() || path.startsWith(":/");
}

QString storedPath(const QString& path, const QDir& folder)
{
    return isEmbedded(path) ? path : folder.relativeFilePath(QFileInfo(path).absoluteFilePath());
}

QString foundPath(const QString& path, const QDir& folder)
{
    return isEmbedded(path) ? path : QDir::cleanPath(folder.absoluteFilePath(path));
}

QJsonObject inputJson(const std::string& name, const InputChoice& choice, const QDir& folder)
{
    QJsonObject json{{"name", toQt(name)}, {"seed", QString::number(choice.seed)}};
    if (!choice.file.isEmpty())
        json["file"] = storedPath(choice.file, folder);
    if (!choice.member.empty())
        json["array"] = toQt(choice.member);
    if (choice.shape)
        json["shape"] = jsonOf(*choice.shape);
    for (const auto& step : pictureSteps()) {
        if (const auto& option = choice.picture.*step.member; !option.empty())
            json[toQt(step.name)] = toQt(option);
    }
    return json;
}

InputChoice inputIn(const JsonFields& json, const QDir& folder)
{
    InputChoice choice{.file = foundPath(json.text("file"), folder),
        .member = json.text("array").toStdString(),
        .seed = json.text("seed").toULongLong()};
    if (json.has("shape"))
        choice.shape = json.shape("shape");
    for (const auto& step : pictureSteps())
        choice.picture.*step.member = json.text(step.name.c_str()).toStdString();
    return choice;
}

QJsonObject changeJson(const Change& change, const QDir& folder)
{
    using enum Change::Kind;
    QJsonObject json{{"kind", toQt(nameOf(change.kind))}, {"target", toQt(change.target)}};
    if (change.kind == Attribute) {
        json["attribute"] = toQt(change.attribute);
        json["value"] = toQt(change.text);
        return json;
    }
    json["dtype"] = toQt(nameOf(change.dtype));
    json["shape"] = jsonOf(change.shape);
    if (change.kind == Zero || change.kind == Scale)
        json["region"] = jsonOf(change.region);
    if (change.kind == Scale || change.kind == Paint)
        json["number"] = jsonOf(change.number);
    if (change.kind == Paint)
        json["cells"] = jsonOf(change.cells);
    if (change.kind == Replace)
        json["file"] = storedPath(toQt(change.file), folder);
    return json;
}

Change changeIn(const JsonFields& json, const QDir& folder)
{
    using enum Change::Kind;
    const auto name = json.text("kind").toStdString();
    for (const auto kind : {Zero, Scale, Paint, Replace, Attribute}) {
        if (nameOf(kind) != name)
            continue;
        return {.kind = kind,
            .target = json.text("target").toStdString(),
            .dtype = kind == Attribute ? DType::Float32 : json.dtype("dtype"),
            .shape = json.shape("shape"),
            .region = json.integers("region"),
            .number = json.number("number"),
            .cells = json.integers("cells"),
            .file = foundPath(json.text("file"), folder).toStdString(),
            .attribute = json.text("attribute").toStdString(),
            .text = json.text("value").toStdString()};
    }
    fail("there is no change of the kind \"{}\"", name);
}

} // namespace

bool isWorkspaceFile(const QString& file)
{
    return extensionOf(toPath(file)) == ".tensorscope";
}

Workspace parseWorkspace(std::span<const std::byte> bytes, const QDir& folder)
{
    const auto json = JsonFields::parse(bytes, workspaceFormat, Workspace::version);
    const auto view = json.object("view");
    Workspace workspace{.model = foundPath(json.text("model"), folder),
        .shapes = json.texts("shapes"),
        .labels = foundPath(json.text("labels"), folder),
        .view = {view.has("expanded") ? std::optional(view.texts("expanded")) : std::nullopt, view.text("selection"),
            json.texts("breakpoints"), json.text("condition")},
        .tab = view.text("tab"),
        .metric = view.text("colour"),
        .corner = {view.number("x"), view.number("y")},
        .zoom = view.number("zoom"),
        .run = json.flag("run")};
    if (const auto name = json.text("precision"); !name.isEmpty())
        workspace.precision = precisionNamed(name.toStdString());
    if (workspace.model.isEmpty())
        fail("it names no model");
    if (!std::isfinite(workspace.corner.x() + workspace.corner.y() + workspace.zoom))
        workspace.zoom = 0;
    for (const auto& input : json.objects("inputs"))
        workspace.inputs[input.text("name").toStdString()] = inputIn(input, folder);
    for (const auto& change : json.objects("changes"))
        workspace.changes.push_back(changeIn(change, folder));
    for (const auto& pin : json.objects("watches"))
        workspace.pins.push_back(
            {pin.text("tensor").toStdString(), pin.has("cell") ? std::optional(pin.integers("cell")) : std::nullopt});
    return workspace;
}

Workspace readWorkspace(const QString& file)
{
    const auto bytes = readFile(toPath(file));
    return naming(file, [&] { return parseWorkspace(bytes, QFileInfo(file).absoluteDir()); });
}

QByteArray workspaceText(const Workspace& workspace, const QDir& folder)
{
    QJsonArray inputs;
    for (const auto& [name, choice] : workspace.inputs)
        inputs.push_back(inputJson(name, choice, folder));
    QJsonArray changes;
    for (const auto& change : workspace.changes)
        changes.push_back(changeJson(change, folder));
    QJsonArray pins;
    for (const auto& [tensor, index] : workspace.pins)
        pins.push_back(QJsonObject{{"tensor", toQt(tensor)}, {"cell", index ? jsonOf(*index) : QJsonValue()}});
    QJsonObject view{{"selection", workspace.view.selection}, {"tab", workspace.tab}, {"colour", workspace.metric},
        {"x", workspace.corner.x()}, {"y", workspace.corner.y()}, {"zoom", workspace.zoom}};
    if (workspace.view.expanded)
        view["expanded"] = QJsonArray::fromStringList(*workspace.view.expanded);
    return QJsonDocument(
        {{"format", workspaceFormat}, {"version", Workspace::version}, {"model", storedPath(workspace.model, folder)},
            {"shapes", QJsonArray::fromStringList(workspace.shapes)}, {"labels", storedPath(workspace.labels, folder)},
            {"inputs", inputs}, {"changes", changes},
            {"breakpoints", QJsonArray::fromStringList(workspace.view.breakpoints)},
            {"condition", workspace.view.condition}, {"watches", pins}, {"view", view}, {"run", workspace.run},
            {"precision", workspace.precision ? toQt(nameOf(*workspace.precision)) : QString()}})
        .toJson();
}

void writeWorkspace(const QString& file, const Workspace& workspace)
{
    if (!isWorkspaceFile(file))
        fail("{}: a workspace's name must end in .tensorscope", file.toStdString());
    if (workspace.model == "-")
        fail("{}: the model came from standard input, so there is no file to refer to", file.toStdString());
    writeFile(toPath(file), workspaceText(workspace, QFileInfo(file).absoluteDir()).toStdString());
}

void readReplacement(Change& change)
{
    if (change.kind != Change::Kind::Replace)
        return;
    const auto file = toQt(change.file);
    if (extensionOf(toPath(file)) == ".onnx") {
        const auto model = openModel(file);
        const auto id = model->graph.findValue(change.target);
        const auto weight = id == noValue ? std::nullopt : model->graph.value(id).constant;
        if (!weight)
            fail("{}: it has no weight called {}", change.file, change.target);
        change.data = weight->load();
        return;
    }
    if (extensionOf(toPath(file)) != ".npz") {
        change.data = readArray(file);
        return;
    }
    const NpzReader archive(toPath(file));
    const auto& names = archive.names();
    const auto found = names.size() == 1 ? names.begin() : std::ranges::find(names, change.target);
    if (found == names.end())
        fail("{}: it has no array called {}", change.file, change.target);
    change.data = archive.read(static_cast<std::size_t>(found - names.begin()));
}

FittedWorkspace fitWorkspace(const Workspace& workspace, const std::shared_ptr<const Model>& model)
{
    FittedWorkspace fitted{.edits = applyChanges(model, {})};
    for (const auto& [name, choice] : workspace.inputs) {
        const auto id = model->graph.findValue(name);
        if (id == noValue)
            fitted.misfits.push_back("the model has no input called " + toQt(name));
        else if (!choice.file.isEmpty() && !QFile::exists(choice.file))
            fitted.misfits.push_back(choice.file + " is missing");
        else
            fitted.choices[id] = choice;
    }
    // Later changes may rest on earlier ones, so none is kept after one that fails.
    std::vector<Change> changes;
    try {
        for (auto change : workspace.changes) {
            readReplacement(change);
            changes.push_back(std::move(change));
        }
    } catch (const Error& error) {
        fitted.misfits.push_back(toQt(error.what()));
    }
    try {
        fitted.edits = applyChanges(model, changes);
    } catch (const UnfitChange& unfit) {
        fitted.misfits.push_back(toQt(unfit.what()));
        changes.resize(unfit.position());
        fitted.edits = applyChanges(model, changes);
    }
    if (const auto lost = workspace.changes.size() - changes.size(); lost > 0)
        fitted.misfits.back() += QString(" (%1 of its changes left out)").arg(lost);
    return fitted;
}

std::map<std::string, InputChoice> choicesByName(const Graph& graph, const InputChoices& choices)
{
    std::map<std::string, InputChoice> named;
    for (const auto& [id, choice] : choices)
        named[graph.value(id).name] = choice;
    return named;
}

} // namespace tensorscope
