#include "core/session/Packing.h"

#include "app/desktop/Strings.h"
#include "app/session/Saving.h"
#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Npy.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/onnx/OnnxReader.h"

#include <QBuffer>

#include <algorithm>

namespace tensorscope {
namespace {

/// Gives each file a subfolder of its own, so that it keeps its name.
class Subfolders {
public:
    explicit Subfolders(const QDir& folder) : m_folder(folder) {}

    QString placeFor(const QString& name)
    {
        const auto subfolder = QString::number(m_count++);
        m_folder.mkdir(subfolder);
        return m_folder.filePath(subfolder + '/' + name);
    }
    QString placeFor(const QString& original, const char* extension)
    {
        return placeFor(QFileInfo(original).completeBaseName() + extension);
    }

private:
    QDir m_folder;
    int m_count = 0;
};

/// One file cannot hold more than 2 GiB, so external weights stay in theirs.
void linkExternalWeights(const std::shared_ptr<const Source>& source, const std::filesystem::path& copy)
{
    const onnx::ExternalFiles files(source);
    for (auto location : externalLocationsOf(source)) {
        const auto weights = files.resolve(location);
        std::ranges::replace(location, '\\', '/');
        const auto link = (copy.parent_path() / location).lexically_normal();
        std::error_code problem;
        create_directories(link.parent_path(), problem);
        if (!exists(link, problem))
            create_symlink(weights, link, problem);
        if (problem)
            fail("{}: {}", weights.string(), problem.message());
    }
}

QString packModel(const ModelFile& file, const Model& model, Subfolders& places)
{
    const auto name = toQt(model.name);
    auto copy = model.format == "tfjs" ? places.placeFor(QFileInfo(name).dir().dirName() + "/model.json")
                                       : places.placeFor(name, ".onnx");
    if (&model != file.model.get() || !file.onnx) {
        saveModel(file, model, toPath(copy));
        return copy;
    }
    file.onnx->expectUnchanged();
    file.onnx->view([&](std::string_view bytes) { writeFile(toPath(copy), bytes); });
    linkExternalWeights(file.onnx, toPath(copy));
    return copy;
}

QString packLabels(const QString& file, Subfolders& places)
{
    auto copy = places.placeFor(file, ".json");
    writeFile(toPath(copy), labelsAsJson(readLabels(toPath(file))));
    return copy;
}

InputChoice packInput(InputChoice choice, const PreparedInput& input, Subfolders& places)
{
    if (input.picture.isNull()) {
        choice.file = places.placeFor(choice.file, ".npy");
        choice.member.clear();
        writeNpy(toPath(choice.file), input.data);
        return choice;
    }
    QBuffer png;
    if (!fittedPicture(readPicture(choice.file), input.settings, input.data.shape()).save(&png, "PNG"))
        fail("{}: there is not enough memory for its pixels", choice.file.toStdString());
    choice.file = places.placeFor(choice.file, ".png");
    choice.picture = input.settings;
    writeFile(toPath(choice.file), std::as_bytes(std::span(png.data())));
    return choice;
}

} // namespace

Workspace packRun(const RunOrigin& origin, const Program& program, const QDir& folder)
{
    Subfolders places(folder);
    Workspace workspace{.model = packModel(origin.file, program.model(), places),
        .labels = origin.labels.isEmpty() ? QString() : packLabels(origin.labels, places),
        .precision = program.backend().precision()};
    for (const auto& [id, choice] : origin.choices) {
        workspace.inputs[program.graph().value(id).name] =
            choice.file.isEmpty() ? choice : packInput(choice, origin.inputs.at(id), places);
    }
    return workspace;
}

} // namespace tensorscope
