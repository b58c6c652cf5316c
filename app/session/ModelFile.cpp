#include "app/session/ModelFile.h"

#include "app/desktop/Strings.h"
#include "app/session/WorkFolder.h"
#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/inputs/InputChoices.h"

#include <QFileInfo>

#include <cstdio>

namespace tensorscope {
namespace {

std::vector<NamedArray> arraysIn(const Source& archive)
{
    if (!archive.path().empty())
        return readNpz(archive.name());
    const WorkFolder folder(archive.name());
    const auto copy = toPath(folder.filePath("piped.npz"));
    archive.view([&](std::string_view bytes) { writeFile(copy, bytes); });
    return readNpz(copy);
}

constexpr auto whatAStateDictIs =
    "is a state_dict or another checkpoint: weights without the code that uses them, so it cannot run; save the model "
    "with torch.export.save or as TorchScript, or open one and load these weights into it";

std::vector<Value> tensorsOfCheckpoint(const TorchFile& file, const std::string& name, const OpenOptions& options)
{
    if (options.refusesWeights)
        fail("{}: it {}{}", name, whatAStateDictIs, *options.refusesWeights);
    return openSafetensors(file.asSafetensors());
}

ModelFile unlessRefused(ModelFile opened, const std::string& name, const OpenOptions& options)
{
    if (options.refusesWeights && holdsOnlyWeights(*opened.model))
        fail("{}: it {}{}", name, whyItCannotRun(*opened.model), *options.refusesWeights);
    return opened;
}

/// "NAME=REST", where the name may be left out.
std::pair<std::string, std::string> splitHint(const std::string& argument)
{
    const auto cut = argument.find('=');
    if (cut == std::string::npos || QFile::exists(fromPath(argument)))
        return {"", argument};
    return {argument.substr(0, cut), argument.substr(cut + 1)};
}

} // namespace

std::shared_ptr<const Source> sourceOfModel(const QString& file)
{
    const bool piped = file == "-";
    if (!piped && !file.startsWith(":/"))
        return std::make_shared<const Source>(tfjsFileOf(toPath(file)));

    QFile source(file);
    const auto name = piped ? "standard input" : QFileInfo(file).fileName().toStdString();
    if (!(piped ? source.open(stdin, QIODevice::ReadOnly) : source.open(QIODevice::ReadOnly)))
        fail("{}: cannot read it: {}", name, source.errorString().toStdString());
    const auto contents = source.readAll();
    const auto bytes = std::as_bytes(std::span(contents));
    return std::make_shared<const Source>(std::vector(bytes.begin(), bytes.end()), name);
}

FileKind kindOfSource(const Source& source)
{
    auto kind = FileKind::Other;
    source.view([&](std::string_view bytes) { kind = kindOfFile(bytes); });
    return kind;
}

ModelFile openModelFile(const std::shared_ptr<const Source>& source, const OpenOptions& options)
{
    ModelFile opened{.kind = kindOfSource(*source), .source = source};
    const auto name = std::filesystem::path(source->name()).filename().string();
    const TorchFile torch(source, opened.kind, options.watch);
    Model model;
    switch (opened.kind) {
    case FileKind::TorchScript:
    case FileKind::ExportedProgram:
        opened.onnx = torch.asOnnx(
            opened.kind == FileKind::TorchScript && options.hints ? options.hints() : std::vector<InputHint>(),
            options.anyBatch, options.mayRunCode);
        model = readOnnx(opened.onnx);
        model.name = name;
        model.format = opened.kind == FileKind::TorchScript ? "torchscript" : "pt2";
        break;
    case FileKind::Checkpoint:
        model = modelOfWeights(tensorsOfCheckpoint(torch, source->name(), options), name, "state_dict");
        break;
    case FileKind::Safetensors:
        model = modelOfWeights(openSafetensors(source), name, "safetensors");
        break;
    case FileKind::Npz:
        model = modelOfWeights(asValues(arraysIn(*source)), name, "npz");
        break;
    case FileKind::BrokenArchive:
        fail("{}: this PyTorch file is cut short; download or save it again", source->name());
    case FileKind::Other:
        if (isTfjs(*source)) {
            model = readTfjs(*source);
            break;
        }
        opened.onnx = source;
        model = readOnnx(source);
    }
    opened.model = std::make_shared<Model>(std::move(model));
    return unlessRefused(std::move(opened), source->name(), options);
}

ModelFile openModelFile(const QString& file, const OpenOptions& options)
{
    // First the formats that are folders.
    if (const auto path = toPath(file); isCandle(path)) {
        const QFileInfo entry(QFileInfo(file).canonicalFilePath());
        const auto name = (entry.isDir() ? entry : QFileInfo(entry.path())).fileName().toStdString();
        const auto weights = std::make_shared<Model>(modelOfWeights(asValues(readCandle(path)), name, "candle"));
        return unlessRefused({file, weights}, path, options);
    }
    auto opened = openModelFile(sourceOfModel(file), options);
    opened.file = file;
    return opened;
}

std::vector<InputHint> hintsIn(const std::vector<std::string>& shapes, const std::vector<std::string>& inputs)
{
    std::vector<InputHint> hints;
    for (const auto& argument : shapes) {
        const auto [name, shape] = splitHint(argument);
        hints.push_back({name, parseShape(shape)});
    }
    const auto add = [&](const std::string& name, const Data& data) {
        hints.push_back({name, data.shape(), data.dtype(), InputHint::Origin::Array});
    };
    for (const auto& argument : inputs) {
        const auto [name, file] = splitHint(argument);
        if (const auto extension = extensionOf(file); extension == ".npy" || extension == ".pb") {
            add(name, readArray(fromPath(file)));
        } else if (extension == ".npz") {
            const auto arrays = readNpz(file);
            for (const auto& array : arrays)
                add(arrays.size() == 1 ? name : array.name, array.data);
        }
    }
    return hints;
}

bool isSetOfWeights(const QString& file)
{
    try {
        const auto kind = QFileInfo(file).isFile() ? kindOfSource(Source(toPath(file))) : FileKind::Other;
        return kind == FileKind::Checkpoint || kind == FileKind::Safetensors || isCandle(toPath(file));
    } catch (const Error&) {
        return false;
    }
}

std::string whyItCannotRun(const Model& model)
{
    if (!holdsOnlyWeights(model))
        return {};
    if (model.format != "state_dict")
        return "holds weights but no graph, so it cannot run; open the model and load these weights into it";
    return whatAStateDictIs;
}

} // namespace tensorscope
