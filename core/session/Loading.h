#pragma once

#include "core/formats/Weights.h"
#include "core/session/Recording.h"

namespace tensorscope {

/// A model, a set of weights, a workspace or a recorded run to open.
struct OpenRequest {
    std::filesystem::path file;
    std::vector<std::string> inputs; ///< as for --input; they take the place of a workspace's
    std::vector<std::string> shapes; ///< as for --shape
    OpenOptions options; ///< whose hints those two add to
    /// If not, a workspace or a recorded run is taken for a model.
    bool followsWorkspace = true;
};

struct Opened {
    std::shared_ptr<const ModelFile> file;
    EditedModel edits;
    std::vector<std::string> shapes; ///< that it was opened with

    // These are set if it is a workspace or a recorded run.
    std::shared_ptr<const Workspace> workspace;
    std::shared_ptr<const Recording> recording;
    std::optional<InputChoices> choices;
    /// What no longer fits the model, and was left out.
    std::vector<std::string> misfits;
};

/// Any thread may call these.
Opened openWithWorkspace(const OpenRequest& request);
LoadedWeights loadWeights(const Model& model, const std::filesystem::path& file, const OpenOptions& options);

} // namespace tensorscope
