#include "core/session/Packing.h"

#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/Npy.h"
#include "core/formats/Saving.h"
#include "core/formats/descriptions/Descriptions.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/pytorch/ExportedProgram.h"
#include "core/graph/Edits.h"
#include "core/inputs/ArrayInputs.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Gives each file a subfolder of its own, so that it keeps its name.
class Subfolders {
public:
    explicit Subfolders(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    std::filesystem::path next()
    {
        // Writing says what is wrong, if it cannot be made.
        std::error_code ignored;
        create_directory(m_folder / std::to_string(m_count), ignored);
        return m_folder / std::to_string(m_count++);
    }
    std::filesystem::path placeFor(const std::filesystem::path& original, const char* extension)
    {
        return next() / original.filename().replace_extension(extension);
    }

private:
    std::filesystem::path m_folder;
    int m_count = 0;
};

/// One file cannot hold more than 2 GiB, so external weights stay in theirs.
void linkCompanions(const std::shared_ptr<const Source>& source, const std::set<std::string>& locations,
    const std::filesystem::path& copy)
{
    const onnx::ExternalFiles files(source);
    for (auto location : locations) {
        const auto weights = files.resolve(location);
        std::ranges::replace(location, '\\', '/');
        const auto link = (copy.parent_path() / location).lexically_normal();
        std::error_code problem;
        create_directories(link.parent_path(), problem);
        if (!exists(link, problem))
            create_symlink(weights, link, problem);
        if (problem)
            fail("{}: {}", weights.string(), problem.message());
    }
}

/// A format that cannot be written goes in as it is.
std::filesystem::path packAsItIs(const ModelFile& file, const Model& model, Subfolders& places)
{
    if (&model != file.model.get())
        fail("its weights are no longer those of {}", model.name);
    const auto& source = file.source;
    source->expectUnchanged();
    const auto folder = places.next() / (file.format->fileIn != nullptr ? model.name : "");
    create_directories(folder);
    auto copy = folder / source->fileName();
    if (source->path().empty()) {
        source->view([&](std::string_view bytes) { writeFile(copy, bytes); });
        return copy;
    }
    auto names = file.format->companions(source);
    std::erase_if(names, [&](const std::string& name) { return !isPresent(source->path().parent_path() / name); });
    names.insert(source->fileName());
    linkCompanions(source, names, copy);
    return copy;
}

std::filesystem::path packModel(const ModelFile& file, const Model& model, Subfolders& places)
{
    if (file.program) {
        auto copy = places.placeFor(model.name, ".pt2");
        if (!changedLayers(file.model->graph, model.graph).empty())
            fail("its layers are no longer those of {}", model.name);
        pytorch::packProgram(file, model, copy);
        return copy;
    }
    if (file.format != nullptr && file.format->write == nullptr)
        return packAsItIs(file, model, places);
    // A model that is a folder is named after it.
    const auto fileToWrite = file.format != nullptr ? file.format->fileToWrite : nullptr;
    auto copy = fileToWrite != nullptr
        ? fileToWrite(places.next() / std::filesystem::path(model.name).parent_path().filename())
        : places.placeFor(model.name, ".onnx");
    if (&model != file.model.get() || !file.onnx) {
        saveModel(file, model, copy);
        return copy;
    }
    file.onnx->expectUnchanged();
    file.onnx->view([&](std::string_view bytes) { writeFile(copy, bytes); });
    linkCompanions(file.onnx, externalLocationsOf(file.onnx), copy);
    return copy;
}

std::filesystem::path packLabels(const std::filesystem::path& file, Subfolders& places)
{
    auto copy = places.placeFor(file, ".json");
    writeFile(copy, labelsAsJson(readLabels(file)));
    return copy;
}

InputChoice packInput(const PreparedInput& input, const Model& model, const Platform& platform, Subfolders& places)
{
    auto choice = input.choice;
    // The start of an answer is in a folder's settings, which a captured model leaves behind.
    if (input.isImplied && input.data.size() == 1 && !choice.text)
        choice.file = "input";
    if (choice.file.empty() && !choice.items)
        return choice;
    if (input.container && input.container->isAbsent)
        return {};
    if (input.container) {
        choice = {.items = std::map<std::size_t, ItemFile>()};
        for (const auto folder = places.next(); const auto& item : itemsOf(input)) {
            const auto position = choice.items->size();
            writeNpy((*choice.items)[position].file = folder / fmt::format("{}.npy", position), item);
        }
        return choice;
    }
    if (input.sound && canBeSound({std::ssize(input.sound->heard.samples)})) {
        choice.file = places.placeFor(choice.file, ".wav");
        choice.sound = {.rate = input.sound->heard.rate};
        writeWav(choice.file, Data::of(input.sound->heard.samples), choice.sound.rate);
        return choice;
    }
    if (input.picture.isNull()) {
        choice.file = places.placeFor(choice.file, ".npy");
        choice.member.clear();
        writeNpy(choice.file, input.data);
        return choice;
    }
    const auto png = platform.toPng(readPixels(choice.file, input.settings, model, input.data.shape(), platform));
    choice.file = places.placeFor(choice.file, ".png");
    choice.picture = input.settings;
    choice.shape = input.data.shape();
    // The pixels have the tensor's size already, and must not be cropped again.
    if (choice.picture.resize == "model")
        choice.picture.resize = "stretch";
    writeFile(choice.file, png);
    return choice;
}

} // namespace

Workspace packRun(const RunOrigin& origin, const Program& program, const std::filesystem::path& folder)
{
    Subfolders places(folder);
    // A format that cannot hold a change leaves that to the workspace.
    const bool listsChanges = origin.edits != nullptr && origin.file.format != nullptr
        && origin.file.format->holds == Format::Holds::FixedGraph;
    Workspace workspace{.model = packModel(origin.file, listsChanges ? *origin.edits->base : program.model(), places),
        .labels = origin.labels.empty() ? "" : packLabels(origin.labels, places),
        .precision = program.backend().precision(),
        .metadata = descriptionsOf(program.model())};
    const auto hasText = [](const auto& entry) { return entry.second.choice.text.has_value(); };
    if (std::ranges::any_of(origin.inputs, hasText) && program.model().tokenizer) {
        workspace.tokenizer = places.next() / "tokenizer.json";
        writeFile(workspace.tokenizer, program.model().tokenizer->json());
    }
    for (const auto& [id, input] : origin.inputs)
        workspace.inputs[program.graph().value(id).name] = packInput(input, program.model(), origin.platform, places);
    for (auto change : listsChanges ? origin.edits->changes : std::vector<Change>()) {
        if (change.hasFile()) {
            change.file = places.placeFor(change.file, ".npy");
            writeNpy(change.file, change.data);
        }
        workspace.changes.push_back(std::move(change));
    }
    return workspace;
}

} // namespace tensorscope
