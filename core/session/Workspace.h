#pragma once

#include "core/edit/Change.h"
#include "core/inputs/InputChoices.h"
#include "core/tensor/Precision.h"

#include <QDir>
#include <QPointF>

namespace tensorscope {

/// A tensor that is watched, or one of its cells.
struct WatchedTensor {
    std::string tensor;
    std::optional<Shape> index;

    bool operator==(const WatchedTensor&) const = default;
};

/// What is marked and shown of a model. Entries go by their names, so it outlives a change to the model.
struct ViewState {
    std::optional<QStringList> expanded;
    QString selection;
    QStringList breakpoints;
    QString condition;
};

/// A model with all that a person has set up around it. Paths are absolute here, and relative in the file.
struct Workspace {
    static constexpr int version = 1;

    QString model;
    QStringList shapes; ///< as for --shape, which a TorchScript file needs to be converted
    QString labels;
    std::map<std::string, InputChoice> inputs;
    std::vector<Change> changes; ///< whose replacements have not been read
    std::vector<WatchedTensor> pins;
    ViewState view;
    QString tab;
    QString metric;
    QPointF corner;
    double zoom = 0; ///< 0 leaves the camera alone
    bool run = false;
    std::optional<Precision> precision;
};

/// By its extension, .tensorscope.
bool isWorkspaceFile(const QString& file);
/// Errors name the file.
Workspace readWorkspace(const QString& file);
Workspace parseWorkspace(std::span<const std::byte> bytes, const QDir& folder);
/// Replaces the file in one step.
void writeWorkspace(const QString& file, const Workspace& workspace);
QByteArray workspaceText(const Workspace& workspace, const QDir& folder);

/// A workspace's inputs and changes, fitted to its model.
struct FittedWorkspace {
    InputChoices choices;
    EditedModel edits;
    /// What no longer fits, and was left out.
    QStringList misfits;
};
FittedWorkspace fitWorkspace(const Workspace& workspace, const std::shared_ptr<const Model>& model);
std::map<std::string, InputChoice> choicesByName(const Graph& graph, const InputChoices& choices);

/// Reads a change's replacement from its file: a .npy, a .pb, an .npz with one array or one of the target's name,
/// or an .onnx with a weight of that name.
void readReplacement(Change& change);

} // namespace tensorscope
