#include "app/session/Saving.h"

#include "app/session/Strings.h"
#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxPatch.h"
#include "core/formats/onnx/OnnxWriter.h"

#include <QFileInfo>

namespace tensorscope {
namespace {

/// Everything that a model can be saved as.
enum class SaveFormat : std::uint8_t { Onnx, PyTorch, Safetensors, Npz };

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
    if (extension == ".safetensors")
        return SaveFormat::Safetensors;
    if (extension == ".npz")
        return SaveFormat::Npz;
    if (holdsOnlyWeights(*original.model))
        refuse("a model, as it has only weights");
    if (isTorchModel(original) && extension != ".onnx") {
        if (extension == (original.kind == FileKind::TorchScript ? ".pt2" : ".pt") || extension == ".json")
            refuse(extension);
        return SaveFormat::PyTorch;
    }
    if (extension == ".pt" || extension == ".pth" || extension == ".pt2" || extension == ".json")
        refuse(extension);
    return SaveFormat::Onnx;
}

bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b)
{
    std::error_code problem;
    return std::filesystem::equivalent(a, b, problem);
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

} // namespace

QString ownExtension(const ModelFile& original)
{
    if (holdsOnlyWeights(*original.model))
        return ".safetensors";
    return !isTorchModel(original) ? ".onnx" : original.kind == FileKind::TorchScript ? ".pt" : ".pt2";
}

void checkSaveTarget(const ModelFile& original, const QString& target, const SaveOptions& options)
{
    const auto name = target.toStdString();
    if (!options.overwrite && isSameFile(toPath(original.file), toPath(target)))
        fail("{}: this is the original; choose another name, or allow it with --overwrite", name);
    saveFormatOf(original, target);
    const QFileInfo entry(target);
    if (target.isEmpty() || entry.isDir())
        fail("{}: cannot write it: it is a folder; give a file's name", name);
    if (const QFileInfo folder(entry.absolutePath()); !folder.isDir() || (!folder.isWritable() && !entry.exists()))
        fail("{}: cannot write it: its folder {}", name, folder.isDir() ? "is read-only" : "does not exist");
}

void saveModel(const ModelFile& original, const Model& edited, const QString& target, const SaveOptions& options)
{
    checkSaveTarget(original, target, options);
    switch (saveFormatOf(original, target)) {
    case SaveFormat::Onnx:
        return saveAsOnnx(original, edited, toPath(target));
    case SaveFormat::PyTorch:
        return TorchFile(original.source, original.kind, options.watch)
            .writeWith(changedWeights(*original.model, edited), target);
    case SaveFormat::Safetensors:
        return writeSafetensors(toPath(target), weightsOf(edited));
    case SaveFormat::Npz:
        return writeNpz(toPath(target), weightsOf(edited));
    }
}

} // namespace tensorscope
