#include "core/session/Loading.h"

#include "core/formats/Opening.h"

namespace tensorscope {

Opened openWithWorkspace(const OpenRequest& request)
{
    Opened opened{.shapes = request.shapes};
    auto& workspace = opened.workspace;
    if (request.followsWorkspace && isRecordingFile(request.file)) {
        opened.recording = std::make_shared<const Recording>(request.file);
        workspace = {opened.recording, &opened.recording->workspace()};
    } else if (request.followsWorkspace && isWorkspaceFile(request.file)) {
        workspace = std::make_shared<const Workspace>(readWorkspace(request.file));
    }
    if (workspace && !isPresent(workspace->model))
        fail("{}: its model {} is missing", request.file.string(), workspace->model.string());
    if (workspace && opened.shapes.empty())
        opened.shapes = workspace->shapes;

    auto options = request.options;
    options.hints = [&] {
        auto hints = request.options.hints ? request.options.hints() : std::vector<InputHint>();
        std::ranges::move(hintsIn(opened.shapes, request.inputs), std::back_inserter(hints));
        return hints;
    };
    opened.file =
        std::make_shared<const ModelFile>(openModelFile(workspace ? workspace->model : request.file, options));
    auto fitted = fitWorkspace(workspace ? *workspace : Workspace(), opened.file->model);
    if (workspace && (opened.recording || request.inputs.empty()))
        opened.choices = std::move(fitted.choices);
    opened.edits = std::move(fitted.edits);
    opened.misfits = std::move(fitted.misfits);
    return opened;
}

LoadedWeights loadWeights(const Model& model, const std::filesystem::path& file, const OpenOptions& options)
{
    return loadWeights(model, *openModelFile(file, options).model);
}

} // namespace tensorscope
