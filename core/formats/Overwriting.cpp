#include "core/formats/Overwriting.h"

#include "core/formats/Candle.h"
#include "core/formats/Files.h"
#include "core/formats/Opening.h"
#include "core/formats/Weights.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/graph/Hoisting.h"

#include <algorithm>
#include <map>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

bool isAmong(const fs::path& file, const std::vector<fs::path>& files)
{
    return std::ranges::any_of(files, [&](const auto& each) { return isSameFile(file, each); });
}

/// The model in the same folder that has this file among its weights or class names; empty if there is none.
fs::path ownerOf(const fs::path& file)
{
    // No exporter gives these names to weights, and they are what is replaced most.
    const auto extension = extensionOf(file);
    if (std::set<std::string_view>{".npy", ".npz", ".png", ".svg", ".csv", ".tsrun", ".onnx"}.contains(extension))
        return {};
    const auto mayOwn = [&](const fs::path& model) {
        return std::ranges::any_of(formats(), [&](const Format* format) {
            return format->companions != nullptr && format->extensions.front() == extensionOf(model)
                && (extension != ".json" || format->fileIn != nullptr);
        });
    };
    std::error_code problem;
    for (fs::directory_iterator each(file.has_parent_path() ? file.parent_path() : ".", problem), end; each != end;
        each.increment(problem)) {
        if (const auto& model = each->path();
            mayOwn(model) && !isSameFile(model, file) && isAmong(file, filesOfModel(model)))
            return model;
    }
    return {};
}

/// The model that a file is, if it is one. An .npz is taken for results.
std::optional<ModelFile> modelIn(const fs::path& file)
try {
    const auto source = std::make_shared<const Source>(file);
    const auto& format = formatOf(*source);
    if (&format == &npzFormat())
        return {};
    return format.fingerprint != nullptr ? ModelFile{.format = &format, .source = source} : openModelFile(source);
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
            return existing.format == original.format
                && existing.format->fingerprint(*existing.source) == existing.format->fingerprint(*original.source);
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
        // A model that was saved among the examples is not one of them.
        const auto isRead = [&](const auto& each) {
            return isFolder(each) ? isAmong(file, filesBelow(each)) && !modelIn(file) : isSameFile(file, each);
        };
        if (std::ranges::any_of(read.files, isRead))
            refuse("this is one of the files that are read");
        if (isAnotherModel(file, isEarlierSave))
            refuse("this is another model");
        if (const auto owner = ownerOf(file); !owner.empty())
            refuse("it belongs to " + owner.string());
    };
}

} // namespace tensorscope
