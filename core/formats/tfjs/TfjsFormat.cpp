#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/tfjs/ClassFile.h"
#include "core/formats/tfjs/Document.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/formats/tfjs/TfjsWriter.h"

namespace tensorscope {
namespace {

void saveAsTfjs(const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options)
{
    std::map<std::string, Data> weights;
    for (const auto& [name, data] : changedWeights(*original.model, edited))
        weights[name] = data;
    writeTfjs(*original.source, weights, target, {labelsOf(edited), options.closesOriginal});
}

std::set<std::string> shardsAndClassFiles(const std::shared_ptr<const Source>& manifest)
{
    const auto document = parseJson(tfjs::documentText(readFile(manifest->path())));
    std::set<std::string> locations;
    if (document.contains("modelTopology"))
        locations = {tfjs::ClassFile::listName, tfjs::ClassFile::metadataName};
    for (const auto& group : tfjs::listAt(document, "weightsManifest")) {
        for (const auto& path : tfjs::listAt(group, "paths"))
            locations.insert(path.is_string() ? path.get<std::string>() : "");
    }
    return locations;
}

} // namespace

const Format& tfjsFormat()
{
    static const Format format{.name = "tfjs",
        .extensions = {".json"},
        .holds = Format::Holds::FixedGraph,
        .probe = isTfjs,
        .read = [](ModelFile& file, const OpenOptions&) { return readTfjs(*file.source); },
        .write = saveAsTfjs,
        .companions = shardsAndClassFiles,
        .fileIn = tfjsFileOf,
        .fileToWrite = tfjsTargetOf,
        .givesRowsFirst = true};
    return format;
}

} // namespace tensorscope
