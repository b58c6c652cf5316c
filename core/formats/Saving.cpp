#include "core/formats/Saving.h"

#include "core/formats/Files.h"
#include "core/graph/Edits.h"
#include "core/system/File.h"

#include <algorithm>

namespace tensorscope {
namespace {

const Format& ownFormat(const ModelFile& original)
{
    const auto& format = original.format != nullptr ? *original.format : onnxFormat();
    return format.holds == Format::Holds::Weights ? safetensorsFormat()
        : format.write != nullptr                 ? format
                                                  : onnxFormat();
}

const Format& formatToSave(const ModelFile& original, const std::filesystem::path& target)
{
    const auto extension = extensionOf(target);
    const auto isNamed = [&](const Format* format) {
        return (format->write != nullptr || format == &ggufFormat())
            && std::ranges::count(format->extensions, extension) > 0;
    };
    const auto& own = ownFormat(original);
    const auto named = std::ranges::find_if(formats(), isNamed);
    const bool isKnown = named != formats().end();
    const bool hasGraph = own.holds != Format::Holds::Weights;
    if (isNamed(&own) || (!isKnown && hasGraph))
        return own;
    if (isKnown && ((*named)->holds == Format::Holds::Weights || (*named == &onnxFormat() && hasGraph)))
        return **named;
    fail("{}: {} cannot be saved as {}; end the name in {}", target.string(), original.model->name,
        hasGraph ? extension : "a model, as it has only weights", ownExtension(original));
}

} // namespace

std::string_view ownExtension(const ModelFile& original)
{
    return ownFormat(original).extensions.front();
}

void checkSaveTarget(const ModelFile& original, const Destination& target)
{
    const auto fileToWrite = target.path().empty() ? nullptr : formatToSave(original, target.path()).fileToWrite;
    if (fileToWrite == nullptr)
        return target.expectWritable();
    // Its folders may be new.
    const auto file = fileToWrite(target.path());
    target.at(file).expectReplaceable();
    auto folder = absolute(file).parent_path();
    while (!isPresent(folder) && folder.has_relative_path())
        folder = folder.parent_path();
    if (!isFolder(folder) || !host_system::mayWriteTo(folder))
        fail("{}: cannot write it: {} is {}", target.path().string(), folder.string(),
            isFolder(folder) ? "read-only" : "not a folder");
}

void saveModel(const ModelFile& original, const Model& edited, const Destination& target, const SaveOptions& options)
{
    checkSaveTarget(original, target);
    const auto& format = formatToSave(original, target.path());
    if (const auto changed = changedLayers(original.model->graph, edited.graph);
        !changed.empty() && format.holds == Format::Holds::FixedGraph)
        fail("{}: this format can take changed weights, but not the changed layer {}; save as .onnx, or save a "
             "workspace",
            target.path().string(), edited.graph.layer(changed.front()).name);
    format.write(original, edited, target, options);
}

} // namespace tensorscope
