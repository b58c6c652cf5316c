#include "app/session/Saving.h"

#include "app/desktop/Strings.h"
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

SaveFormat saveFormatOf(const ModelFile& original, const std::filesystem::path& target)
{
    const auto extension = extensionOf(target);
    const auto refuse = [&](std::string_view what) {
        fail("{}: {} cannot be saved as {}; end the name in {}", target.string(), original.model->name, what,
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

void saveAsOnnx(const ModelFile& original, const Model& edited, const Destination& target)
{
    if (!original.onnx) {
        writeOnnx(target, edited);
        return;
    }
    const bool isBeside = isSameFile(original.onnx->path().parent_path(), absolute(target.path()).parent_path());
    std::string bytes;
    try {
        bytes = patchOnnx(original.onnx, edited, isBeside);
    } catch (const Error& error) {
        fail("{}: cannot write it: {}", target.path().string(), error.what());
    }
    writeFile(target, bytes);
}

/// Its target is its model.json or a folder for that, either of which may be new.
void checkTfjsTarget(const Destination& target)
{
    const auto json = tfjsTargetOf(target.path());
    target.at(json).expectReplaceable();
    auto folder = QFileInfo(QFileInfo(fromPath(json)).absolutePath());
    while (!folder.exists() && !folder.isRoot())
        folder = QFileInfo(folder.absolutePath());
    if (!folder.isDir() || !folder.isWritable())
        fail("{}: cannot write it: {} is {}", target.path().string(), folder.filePath().toStdString(),
            folder.isDir() ? "read-only" : "not a folder");
}

void saveAsTfjs(const ModelFile& original, const Model& edited, const Destination& target, bool closesOriginal)
{
    std::map<std::string, Data> weights;
    for (const auto& [name, data] : changedWeights(*original.model, edited))
        weights[name] = data;
    writeTfjs(*original.source, weights, target, {labelsOf(edited), closesOriginal});
}

} // namespace

QString ownExtension(const ModelFile& original)
{
    if (holdsOnlyWeights(*original.model))
        return ".safetensors";
    if (original.model->format == "tfjs")
        return ".json";
    return !isTorchModel(original) ? ".onnx" : original.kind == FileKind::TorchScript ? ".pt" : ".pt2";
}

void checkSaveTarget(const ModelFile& original, const Destination& target)
{
    if (!target.path().empty() && saveFormatOf(original, target.path()) == SaveFormat::Tfjs)
        checkTfjsTarget(target);
    else
        target.expectWritable();
}

void saveModel(const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options)
{
    checkSaveTarget(original, target);
    const auto format = saveFormatOf(original, target.path());
    if (const auto changed = changedLayers(original.model->graph, edited.graph);
        !changed.empty() && (format == SaveFormat::PyTorch || format == SaveFormat::Tfjs))
        fail("{}: this format can take changed weights, but not the changed layer {}; save {}", target.path().string(),
            edited.graph.layer(changed.front()).name, format == SaveFormat::PyTorch ? "as .onnx" : "a workspace");
    switch (format) {
    case SaveFormat::Onnx:
        return saveAsOnnx(original, edited, target);
    case SaveFormat::PyTorch:
        return TorchFile(original.source, original.kind, options.watch)
            .writeWith(changedWeights(*original.model, edited), labelsOf(edited), target);
    case SaveFormat::Tfjs:
        return saveAsTfjs(original, edited, target, options.closesOriginal);
    case SaveFormat::Safetensors:
        return writeSafetensors(target, weightsOf(edited));
    case SaveFormat::Npz:
        return writeNpz(target, weightsOf(edited));
    }
}

} // namespace tensorscope
