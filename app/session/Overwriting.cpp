#include "app/session/Overwriting.h"

#include "app/desktop/Strings.h"
#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/ModelFiles.h"
#include "core/formats/Weights.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/graph/Hoisting.h"
#include "core/inputs/Picture.h"

#include <QDir>

#include <algorithm>
#include <map>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

bool isAmong(const fs::path& file, const std::vector<fs::path>& files)
{
    return std::ranges::any_of(files, [&](const auto& each) { return isSameFile(file, each); });
}

bool isReadAs(const fs::path& file, const fs::path& read)
{
    if (std::error_code problem; !fs::is_directory(read, problem) || !isPictureFile(fromPath(file)))
        return isSameFile(file, read);
    return std::ranges::any_of(
        picturesBelow(fromPath(read)), [&](const QString& picture) { return isSameFile(file, toPath(picture)); });
}

/// The model in the same folder that has this file among its weights or class names; empty if there is none.
fs::path ownerOf(const fs::path& file)
{
    // No exporter gives these names to weights, and they are what is replaced most.
    const auto extension = toQt(extensionOf(file));
    if (QStringList{".npy", ".npz", ".png", ".svg", ".csv", ".tsrun", ".onnx"}.contains(extension))
        return {};
    const auto folder = QFileInfo(fromPath(file)).dir();
    const auto kinds = extension == ".json" ? QStringList{"*.json"} : QStringList{"*.json", "*.onnx"};
    for (const auto& name : folder.entryList(kinds, QDir::Files)) {
        auto model = toPath(folder.filePath(name));
        if (!isSameFile(model, file) && isAmong(file, filesOfModel(model)))
            return model;
    }
    return {};
}

/// The model that a file is, if it is one. An .npz is taken for results.
std::optional<ModelFile> modelIn(const fs::path& file)
try {
    const auto source = std::make_shared<const Source>(file);
    const auto kind = kindOfSource(*source);
    if (kind == FileKind::Npz)
        return {};
    if (kind == FileKind::Other || kind == FileKind::Safetensors)
        return openModelFile(source);
    return ModelFile{.kind = kind, .source = source};
} catch (const Error&) {
    return {};
}

bool isAnotherModel(const fs::path& file, const IsEarlierSave& isEarlierSave)
{
    // Every model of these formats has the same name, and it is a folder that people choose.
    if (extensionOf(file) == ".json")
        return holdsTfjsModel(file) || isCandle(file);
    const auto existing = modelIn(file);
    return existing && !(isEarlierSave && isEarlierSave(*existing));
}

std::vector<std::uint64_t> tensorSizesOf(const ModelFile& file)
{
    std::vector<std::uint64_t> sizes;
    file.source->view([&](std::string_view bytes) { sizes = tensorSizesIn(bytes); });
    return sizes;
}

bool hasWeightsOf(const Graph& graph, const Graph& other)
{
    std::map<std::string_view, Shape> shapes;
    for (const auto& value : graph.values) {
        if (value.constant)
            shapes[value.name] = value.constant->shape;
    }
    return std::ranges::all_of(other.values, [&](const Value& value) {
        const auto found = shapes.find(value.name);
        return !isFloatingArray(value) || (found != shapes.end() && found->second == value.constant->shape);
    });
}

bool haveSameLayers(const Graph& a, const Graph& b)
{
    return std::ranges::equal(a.layers, b.layers, {}, &Layer::op, &Layer::op);
}

} // namespace

IsEarlierSave earlierSavesOf(const ModelFile& original)
{
    return [original](const ModelFile& existing) {
        if (!existing.model)
            return existing.kind == original.kind && tensorSizesOf(existing) == tensorSizesOf(original);
        const auto own = withHoistedWeights(*original.model).graph;
        const auto other = withHoistedWeights(*existing.model).graph;
        return std::ranges::any_of(other.values, isFloatingArray) ? hasWeightsOf(own, other)
                                                                  : haveSameLayers(own, other);
    };
}

Destination::Guard guardOf(FilesRead read, std::string remedy, IsEarlierSave isEarlierSave)
{
    return [read = std::move(read), remedy = std::move(remedy), isEarlierSave = std::move(isEarlierSave)](
               const fs::path& file) {
        const auto refuse = [&](const std::string& what) {
            fail("{}: {}; choose another name, or allow replacing it {}", file.string(), what, remedy);
        };
        for (const auto& model : read.models) {
            if (const auto files = filesOfModel(model); isAmong(file, files))
                refuse(isSameFile(file, files.front()) ? "this is the original"
                                                       : "it belongs to " + files.front().string());
        }
        if (std::ranges::any_of(read.files, [&](const auto& each) { return isReadAs(file, each); }))
            refuse("this is one of the files that are read");
        if (isAnotherModel(file, isEarlierSave))
            refuse("this is another model");
        if (const auto owner = ownerOf(file); !owner.empty())
            refuse("it belongs to " + owner.string());
    };
}

} // namespace tensorscope
