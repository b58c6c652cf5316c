#include "core/formats/ModelFiles.h"

#include "core/formats/Files.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/tfjs/ClassFile.h"
#include "core/formats/tfjs/Document.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/tensor/Error.h"

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// Of TensorFlow.js and of Candle.js.
std::set<std::string> locationsInManifest(const fs::path& file)
{
    const auto document = tfjs::parseDocument(tfjs::documentText(readFile(file)));
    std::set<std::string> locations;
    if (document.contains("modelTopology"))
        locations = {tfjs::ClassFile::listName, tfjs::ClassFile::metadataName};
    for (const auto& group : tfjs::listAt(document, "weightsManifest")) {
        for (const auto& path : tfjs::listAt(group, "paths"))
            locations.insert(path.is_string() ? path.get<std::string>() : "");
    }
    const auto chunks = document.contains("chunks") ? tfjs::integerOf(document["chunks"]) : 0;
    for (std::int64_t index = 0; index < chunks; ++index) {
        const auto chunk = fmt::format("{}.bin", index);
        if (std::error_code problem; !fs::exists(file.parent_path() / chunk, problem))
            break;
        locations.insert(chunk);
    }
    return locations;
}

void addIfPresent(std::vector<fs::path>& files, const onnx::ExternalFiles& beside, const std::string& location)
try {
    files.push_back(beside.resolve(location));
} catch (const Error&) {
    // Whoever needs it says that it is missing.
    return;
}

} // namespace

std::vector<fs::path> filesOfModel(const fs::path& model)
{
    std::vector files{model};
    try {
        files = {tfjsFileOf(model)};
        if (std::error_code problem; !fs::is_regular_file(files.front(), problem))
            return files;
        const auto source = std::make_shared<const Source>(files.front());
        const onnx::ExternalFiles beside(source);
        for (const auto& location : isTfjs(*source) ? locationsInManifest(files.front()) : externalLocationsOf(source))
            addIfPresent(files, beside, location);
    } catch (const Error&) {
        // The other formats are one file.
        return files;
    }
    return files;
}

} // namespace tensorscope
