#pragma once

#include "core/debug/SymbolicShapes.h"
#include "core/inspect/GraphAxes.h"
#include "core/layout/Outline.h"

#include <QString>

namespace tensorscope {

struct EditedModel;

/// Reads a model from a file, an embedded sample (":/…") or standard input ("-"). It runs no code of the file's own,
/// so a PyTorch model that has not been converted before throws ConsentNeeded.
std::shared_ptr<const Model> openModel(const QString& file);

/// A model with all that is known of it, for some input shapes, before it runs. Immutable, so threads share it.
struct Analysis {
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Outline> outline;
    ShapeInference inferred;
    SymbolicShapes symbols; ///< may be empty
    ValueId loss = noValue; ///< whose sum a backward pass differentiates by default, if the model says
    std::shared_ptr<const EditedModel> edits; ///< how the model came about, if a person has changed it
    GraphAxes axes = model ? GraphAxes(model->graph, inferred.record) : GraphAxes();

    const Graph& graph() const { return model->graph; }
    /// Whether it is the trace of a script or of formulas.
    bool isOfProgram() const { return model->format == "trace"; }
};

/// `host` is a CPU backend, for the shape arithmetic.
Analysis analyse(const std::shared_ptr<const Model>& model, const std::shared_ptr<const Registry>& registry,
    const std::shared_ptr<Backend>& host, const InputShapes& shapes);

} // namespace tensorscope
