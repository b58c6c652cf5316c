#include "core/session/Loading.h"

#include "core/formats/Opening.h"
#include "core/formats/Text.h"
#include "core/formats/descriptions/Descriptions.h"
#include "core/text/Tokenizer.h"

namespace tensorscope {
namespace {

/// Null for any other kind of file.
std::shared_ptr<const Recording> recordingOf(const OpenRequest& request)
{
    const bool isPython = isPythonFile(request.file);
    if (!isPython && !isRecordingFile(request.file))
        return nullptr;
    if (!isPython && !isBuiltIn(request.file))
        return std::make_shared<const Recording>(request.file);
    const WorkFolder folder(request.file.string());
    const auto recording = folder / request.file.filename().replace_extension(".tsrun");
    if (isPython)
        request.options.platform->recordPython(request.file, recording, request.options);
    else
        request.options.platform->builtIn(request.file)->view([&](std::string_view bytes) {
            writeFile(recording, bytes);
        });
    return std::make_shared<const Recording>(recording);
}

/// With what the files beside it say, or what a recording has kept of those.
ModelFile described(ModelFile file, Metadata kept)
{
    kept.merge(metadataBeside(file.source->path(), *file.model));
    if (std::ranges::includes(file.model->metadata, kept))
        return file;
    auto model = *file.model;
    kept.merge(model.metadata);
    model.metadata = std::move(kept);
    file.model = std::make_shared<const Model>(std::move(model));
    return file;
}

} // namespace

std::string readPrompt(const std::filesystem::path& file)
{
    // UTF-16 takes up to twice the bytes of UTF-8.
    std::error_code problem;
    if (file_size(file, problem) > 2 * Tokenizer::longestText && !problem)
        fail("{}: a text can have at most {} MiB", file.string(), Tokenizer::longestText >> 20U);
    const auto bytes = readFile(file);
    const auto text = decodeText(bytes);
    if (text.size() > 1 && (text[0] == 0) != (text[1] == 0))
        fail("{}: it seems to be UTF-16 without a byte order mark; save it as UTF-8", file.string());
    return (asText(bytes).starts_with("\uFEFF") ? "\uFEFF" : "") + text;
}

bool isPythonFile(const std::filesystem::path& file)
{
    return extensionOf(file) == ".py";
}

Opened openWithWorkspace(const OpenRequest& request)
{
    Opened opened{.shapes = request.shapes};
    auto& workspace = opened.workspace;
    if (const auto recording = recordingOf(request)) {
        workspace = {recording, &recording->workspace()};
        opened.recording = recording->hasResults() && request.followsWorkspace ? recording : nullptr;
        opened.unpacked = recording;
    } else if (request.followsWorkspace && isWorkspaceFile(request.file)) {
        workspace = std::make_shared<const Workspace>(readWorkspace(request.file));
    }
    if (workspace && !isPresent(workspace->model))
        fail("{}: its model {} is missing", request.file.string(), workspace->model.string());
    if (workspace && opened.shapes.empty())
        opened.shapes = workspace->shapes;

    auto options = request.options;
    if (workspace && options.tokenizer.empty())
        options.tokenizer = workspace->tokenizer;
    options.hints = [&] {
        auto hints = request.options.hints ? request.options.hints() : std::vector<InputHint>();
        std::ranges::move(hintsIn(opened.shapes, request.inputs), std::back_inserter(hints));
        return hints;
    };
    opened.file =
        std::make_shared<const ModelFile>(described(openModelFile(workspace ? workspace->model : request.file, options),
            workspace ? workspace->metadata : Metadata()));
    if (workspace && workspace->version == 1)
        workspace = std::make_shared<const Workspace>(withGuessesKept(*workspace, *opened.file->model));
    if (workspace && workspace->version < Workspace::latestVersion && !opened.unpacked)
        workspace = std::make_shared<const Workspace>(migrated(*workspace, *opened.file));
    auto fitted = fitWorkspace(workspace ? *workspace : Workspace(), opened.file->model, *options.platform);
    if (opened.unpacked || (workspace && request.inputs.empty()))
        opened.choices = std::move(fitted.choices);
    for (const auto& [id, choice] : opened.unpacked && !opened.recording
            ? parseInputArguments(fitted.edits.model->graph, request.inputs, opened.shapes)
            : InputChoices())
        (*opened.choices)[id] = choice;
    opened.edits = std::move(fitted.edits);
    opened.misfits = std::move(fitted.misfits);
    return opened;
}

LoadedWeights loadWeights(const Model& model, const std::filesystem::path& file, const OpenOptions& options)
{
    return loadWeights(model, *openModelFile(file, options).model);
}

} // namespace tensorscope
