#include "core/formats/tflite/TfliteFormat.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Labels.h"
#include "core/formats/Patches.h"
#include "core/formats/Text.h"
#include "core/formats/Weights.h"
#include "core/formats/tflite/Metadata.h"
#include "core/formats/tflite/Subgraphs.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

bool isTflite(const Source& source)
{
    const auto start = source.start(8);
    return start.size() == 8 && start.ends_with("TFL3");
}

bool probeTflite(const Source& source)
{
    if (!isTflite(source) && extensionOf(source.path()) == ".tflite" && source.size() < 8)
        fail("{}: it is empty or cut short; download or convert it again", source.name());
    return isTflite(source);
}

Model tfliteModelOf(const std::shared_ptr<const Source>& source)
{
    const auto contents = tflite::contentsOf(*source);
    Model model{.name = source->fileName(),
        .format = &tfliteFormat(),
        .producer = contents.description,
        .vocabularies = {{"tflite", 1}}};
    model.graph = tflite::graphOf(contents, source);
    for (const auto& [key, subgraph, tensors] : contents.signatures) {
        std::vector<std::string> pairs;
        for (const auto& [name, index] : tensors)
            pairs.push_back(fmt::format("{} = {}", name, contents.subgraphs[subgraph].tensors[index].name));
        model.metadata["signature " + key] = fmt::format("{}", fmt::join(pairs, ", "));
    }
    if (const auto found = contents.metadata.find("min_runtime_version"); found != contents.metadata.end())
        model.metadata[found->first] = decodeText(
            std::as_bytes(std::span(found->second).first(std::min(found->second.find('\0'), found->second.size()))));
    try {
        if (const auto found = contents.metadata.find("TFLITE_METADATA"); found != contents.metadata.end())
            tflite::applyMetadata(found->second, source, model);
    } catch (const Error& error) {
        model.metadata[caveatKey] = fmt::format(
            "Its class names and normalisation may be missing, as its metadata cannot be read: {}.", error.what());
    }
    return model;
}

Model readTfliteWithLabels(ModelFile& file, const OpenOptions& /*options*/)
{
    auto model = readTflite(file.source);
    readLabelsBeside(file.source->path(), model);
    return model;
}

/// The file as it was, with other bytes for the weights that have changed.
void saveAsTflite(
    const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& /*options*/)
{
    std::map<std::string, StoredPlace> places;
    const auto contents = tflite::contentsOf(*original.source);
    for (const auto& subgraph : contents.subgraphs) {
        for (const auto& tensor : subgraph.tensors) {
            if (tensor.size > 0 && tensor.type.dtype && !tensor.sparsity && tensor.type.packedBits == 0)
                places[tensor.name] = {tensor.offset, tensor.size, *tensor.type.dtype};
        }
    }
    std::vector<std::byte> bytes(original.source->size());
    original.source->read(0, bytes);
    const auto embedded = labelsOf(readTflite(original.source));
    const auto labels = labelsOf(edited);
    if (!embedded.empty() && labels != embedded)
        tflite::withdrawLabels(contents.metadata.at("TFLITE_METADATA"), bytes);
    naming(target.path(), [&] { patchWeights(bytes, places, changedWeights(*original.model, edited)); });
    saveWithLabelsBeside(target, labels == embedded ? Labels() : labels, [&] { writeFile(target, bytes); });
}

} // namespace

Model readTflite(const std::shared_ptr<const Source>& source)
{
    return naming(source->name(), [&] { return tfliteModelOf(source); });
}

std::map<std::string, std::string> tfliteTensorNames(const Source& source)
{
    std::map<std::string, std::string> names;
    const auto subgraphs = tflite::contentsOf(source).subgraphs;
    for (std::size_t subgraph = 0; subgraph < subgraphs.size(); ++subgraph) {
        for (std::size_t index = 0; const auto& tensor : subgraphs[subgraph].tensors)
            names[fmt::format("{}:{}", subgraph, index++)] = tensor.name;
    }
    return names;
}

const Format& tfliteFormat()
{
    static const Format format{.name = "tflite",
        .extensions = {".tflite", ".lite"},
        .holds = Format::Holds::FixedGraph,
        .probe = probeTflite,
        .read = readTfliteWithLabels,
        .write = saveAsTflite,
        .companions =
            [](const std::shared_ptr<const Source>& source) {
                return std::set{labelsFileOf(source->fileName()).string()};
            },
        .givesRowsFirst = true};
    return format;
}

} // namespace tensorscope
