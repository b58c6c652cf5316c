#include "app/session/Saving.h"

#include "app/session/Strings.h"
#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "core/formats/tfjs/TfjsWriter.h"
#include "core/graph/Edits.h"

#include <QFileInfo>

namespace tensorscope {
namespace {

/// Everything that a model can be saved as.
enum class SaveFormat : std::uint8_t { Onnx, PyTorch, Tfjs, Safetensors, Npz };

bool isTorchModel(const ModelFile& file)
{
    return file.kind == FileKind::TorchScript || file.kind == FileKind::ExportedProgram;
}

SaveFormat saveFormatOf(const ModelFile& original, const QString& target)
{
    const auto extension = extensionOf(toPath(target));
    const auto refuse = [&](std::string_view what) {
        fail("{}: {} cannot be saved as {}; end the name in {}", target.toStdString(), original.model->name, what,
            ownExtension(original).toStdString());
    };
    const bool isTorchName = extension == ".pt" || extension == ".pth" || extension == ".pt2";
    if (extension == ".safetensors")
        return SaveFormat::Safetensors;
    if (extension == ".npz")
        return SaveFormat::Npz;
    if (holdsOnlyWeights(*original.model))
        refuse("a model, as it has only weights");
    if (original.model->format == "tfjs") {
        if (extension == ".onnx" || isTorchName)
            refuse(extension);
        return SaveFormat::Tfjs;
    }
    if (isTorchModel(original) && extension != ".onnx") {
        if (extension == (original.kind == FileKind::TorchScript ? ".pt2" : ".pt") || extension == ".json")
            refuse(extension);
        return SaveFormat::PyTorch;
    }
    if (isTorchName || extension == ".json")
        refuse(extension);
    return SaveFormat::Onnx;
}

void expectAnotherFile(const std::filesystem::path& original, const std::filesystem::path& target, const QString& name)
{
    if (isSameFile(original, target))
        fail("{}: this is the original; choose another name, or allow it with --overwrite", name.toStdString());
}

void saveAsOnnx(const ModelFile& original, const Model& edited, const std::filesystem::path& target)
{
    if (!original.onnx) {
        writeOnnx(target, edited);
        return;
    }
    const bool isBeside = isSameFile(original.onnx->path().parent_path(), absolute(target).parent_path());
    std::string bytes;
    try {
        bytes = patchOnnx(original.onnx, edited, isBeside);
    } catch (const Error& error) {
        fail("{}: cannot write it: {}", target.string(), error.what());
    }
    writeFile(target, bytes);
}

/// Its target is its model.json or a folder for that, either of which may be new.
void checkTfjsTarget(const ModelFile& original, const QString& target, const SaveOptions& options)
{
    const auto json = tfjsTargetOf(toPath(target));
    if (!options.overwrite)
        expectAnotherFile(original.source->path(), json, target);
    auto folder = QFileInfo(QFileInfo(fromPath(json)).absolutePath());
    while (!folder.exists() && !folder.isRoot())
        folder = QFileInfo(folder.absolutePath());
    if (!folder.isDir() || !folder.isWritable())
        fail("{}: cannot write it: {} is {}", target.toStdString(), folder.filePath().toStdString(),
            folder.isDir() ? "read-only" : "not a folder");
}

void saveAsTfjs(
    const ModelFile& original, const Model& edited, const std::filesystem::path& target, bool closesOriginal)
{
    std::map<std::string, Data> weights;
    for (const auto& [name, data] : changedWeights(*original.model, edited))
        weights[name] = data;
    writeTfjs(*original.source, weights, target, {labelsOf(edited), closesOriginal});
}

} // namespace

bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b)
{
    std::error_code problem;
    return std::filesystem::equivalent(a, b, problem);
}

QString ownExtension(const ModelFile& original)
{
    if (holdsOnlyWeights(*original.model))
        return ".safetensors";
    if (original.model->format == "tfjs")
        return ".json";
    return !isTorchModel(original) ? ".onnx" : original.kind == FileKind::TorchScript ? ".pt" : ".pt2";
}

void checkSaveTarget(const ModelFile& original, const QString& target, const SaveOptions& options)
{
    if (!target.isEmpty() && saveFormatOf(original, target) == SaveFormat::Tfjs)
        return checkTfjsTarget(original, target, options);
    const auto name = target.toStdString();
    if (!options.overwrite)
        expectAnotherFile(toPath(original.file), toPath(target), target);
    const QFileInfo entry(target);
    if (target.isEmpty() || entry.isDir())
        fail("{}: cannot write it: it is a folder; give a file's name", name);
    if (const QFileInfo folder(entry.absolutePath()); !folder.isDir() || (!folder.isWritable() && !entry.exists()))
        fail("{}: cannot write it: its folder {}", name, folder.isDir() ? "is read-only" : "does not exist");
}

void saveModel(const ModelFile& original, const Model& edited, const QString& target, const SaveOptions& options)
{
    checkSaveTarget(original, target, options);
    const auto format = saveFormatOf(original, target);
    if (const auto changed = changedLayers(original.model->graph, edited.graph);
        !changed.empty() && (format == SaveFormat::PyTorch || format == SaveFormat::Tfjs))
        fail("{}: this format can take changed weights, but not the changed layer {}; save {}", target.toStdString(),
            edited.graph.layer(changed.front()).name, format == SaveFormat::PyTorch ? "as .onnx" : "a workspace");
    switch (format) {
    case SaveFormat::Onnx:
        return saveAsOnnx(original, edited, toPath(target));
    case SaveFormat::PyTorch:
        return TorchFile(original.source, original.kind, options.watch)
            .writeWith(changedWeights(*original.model, edited), labelsOf(edited), target);
    case SaveFormat::Tfjs:
        return saveAsTfjs(original, edited, toPath(target), options.closesOriginal);
    case SaveFormat::Safetensors:
        return writeSafetensors(toPath(target), weightsOf(edited));
    case SaveFormat::Npz:
        return writeNpz(toPath(target), weightsOf(edited));
    }
}

} // namespace tensorscope
