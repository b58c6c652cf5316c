#pragma once

#include "core/edit/Change.h"
#include "core/inputs/InputChoices.h"
#include "core/session/Breakpoints.h"
#include "core/tensor/Precision.h"

namespace tensorscope {

/// A tensor that is watched, or one of its cells.
struct WatchedTensor {
    std::string tensor;
    std::optional<Shape> index;

    bool operator==(const WatchedTensor&) const = default;
};

/// A model with all that a person has set up around it. Paths are absolute here, and relative in the file.
struct Workspace {
    /// In version 1, a PyTorch model's layers and tensors have the names of its conversion to ONNX.
    static constexpr int latestVersion = 2;

    std::filesystem::path model;
    std::vector<std::string> shapes; ///< as for --shape, which a TorchScript file needs to be converted
    std::filesystem::path labels;
    std::map<std::string, InputChoice> inputs;
    std::vector<Change> changes; ///< whose replacements have not been read
    std::vector<WatchedTensor> pins;
    ViewState view;
    std::string tab;
    std::string metric;
    double x = 0; ///< with y, the graph's point at the view's corner
    double y = 0;
    double zoom = 0; ///< 0 leaves the camera alone
    bool run = false;
    std::optional<Precision> precision;
    bool backward = false; ///< whether the backward pass is to run too
    int version = latestVersion;
    std::filesystem::path tokenizer; ///< in place of the model's own
    /// Entries for the model's, in a recording, whose copy of the model has no files beside it.
    std::map<std::string, std::string> metadata;
};

/// By its extension, .tensorscope.
bool isWorkspaceFile(const std::filesystem::path& file);
/// Errors name the file.
Workspace readWorkspace(const std::filesystem::path& file);
Workspace parseWorkspace(std::span<const std::byte> bytes, const std::filesystem::path& folder);
/// Replaces the file in one step.
void writeWorkspace(const std::filesystem::path& file, const Workspace& workspace);
std::string workspaceText(const Workspace& workspace, const std::filesystem::path& folder);

/// A workspace of an earlier version with the names that its model has today.
Workspace migrated(Workspace workspace, const ModelFile& file);
/// Version 1 guessed how to prepare a picture, whatever its model stated. This makes choices of those guesses.
Workspace withGuessesKept(Workspace workspace, const Model& model);

/// A workspace's inputs and changes, fitted to its model.
struct FittedWorkspace {
    InputChoices choices;
    EditedModel edits;
    /// What no longer fits, and was left out.
    std::vector<std::string> misfits;
};
FittedWorkspace fitWorkspace(
    const Workspace& workspace, const std::shared_ptr<const Model>& model, const Platform& platform = Platform::bare());
/// The workspace of an open model, with nothing of a window in it but the view.
Workspace workspaceOf(const ModelFile& file, const Analysis& analysis, const InputChoices& choices,
    const ResolvedView& view, Precision precision);

/// Reads a change's replacement or direction from its file: a .npy, a .pb, an .npz with one array or one of the
/// target's name, or a model with a weight of that name.
void readReplacement(Change& change, const Platform& platform = Platform::bare());

} // namespace tensorscope
