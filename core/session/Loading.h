#pragma once

#include "core/formats/Weights.h"
#include "core/session/Recording.h"

namespace tensorscope {

/// By its extension, .py. Opening one runs it, and opens what it passes to tensorscope.show().
bool isPythonFile(const std::filesystem::path& file);

/// A model, a set of weights, a workspace, a recorded run or a Python file to open.
struct OpenRequest {
    std::filesystem::path file;
    std::vector<std::string> inputs; ///< as for --input; they take the place of a workspace's
    std::vector<std::string> shapes; ///< as for --shape
    OpenOptions options; ///< whose hints those two add to
    /// If not, a workspace is taken for a model, and a recorded run gives its model and inputs but not its results.
    bool followsWorkspace = true;
};

struct Opened {
    std::shared_ptr<const ModelFile> file;
    EditedModel edits;
    std::vector<std::string> shapes; ///< that it was opened with

    // These are set if it is a workspace or a recorded run.
    std::shared_ptr<const Workspace> workspace;
    std::shared_ptr<const Recording> recording; ///< if its results are to be shown
    std::shared_ptr<const Recording> unpacked; ///< whose files last as long as this does
    std::optional<InputChoices> choices;
    /// What no longer fits the model, and was left out.
    std::vector<std::string> misfits;
};

/// Any thread may call these.
Opened openWithWorkspace(const OpenRequest& request);
LoadedWeights loadWeights(const Model& model, const std::filesystem::path& file, const OpenOptions& options);

/// A file's text. To a tokenizer, a byte order mark in UTF-8 is a character like any other, so that stays.
std::string readPrompt(const std::filesystem::path& file);

} // namespace tensorscope
