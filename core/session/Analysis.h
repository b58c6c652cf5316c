#pragma once

#include "core/debug/SymbolicShapes.h"
#include "core/edit/Change.h"
#include "core/inspect/GraphAxes.h"
#include "core/layout/Outline.h"

namespace tensorscope {

/// How a model is best shown, as whoever made it knows.
struct Presentation {
    /// Small tensors stand on their boxes, which are fewer and larger.
    bool showsValues = false;
    /// A person chose its names and wrote its literals, so cards and boxes use them.
    bool usesOwnNames = false;
    /// It is a network, with problems, a profile, receptive fields and parts to cut out.
    bool isNetwork = true;

    /// How many boxes its graph opens with, at most.
    std::size_t openingBoxes() const { return showsValues ? comfortableBoxCount / 4 : comfortableBoxCount; }

    /// For a script's trace.
    static constexpr Presentation forTeaching() { return {true, true, false}; }
};

/// A model with all that is known of it, for some input shapes, before it runs. Immutable, so threads share it.
struct Analysis {
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Outline> outline;
    ShapeInference inferred;
    SymbolicShapes symbols; ///< may be empty
    ValueId loss =
        model ? model->graph.loss : noValue; ///< whose sum a backward pass differentiates by default, if the model says
    std::shared_ptr<const EditedModel> edits; ///< how the model came about, if a person has changed it
    GraphAxes axes = model ? GraphAxes(model->graph, inferred.record) : GraphAxes();
    Presentation presentation;

    const Graph& graph() const { return model->graph; }
    /// The model before those changes.
    const std::shared_ptr<const Model>& unchanged() const { return edits ? edits->base : model; }
    std::vector<Change> changes() const { return edits ? edits->changes : std::vector<Change>(); }
};

/// What analysing takes. Any thread may use it.
struct Analyser {
    std::shared_ptr<const Registry> registry;
    std::shared_ptr<Backend> host; ///< a CPU backend, for the shape arithmetic

    /// Inputs that are given no shape take their usual ones.
    Analysis operator()(const std::shared_ptr<const Model>& model, const InputShapes& shapes = {}) const;
    std::shared_ptr<const Analysis> operator()(EditedModel edits, const InputShapes& shapes = {}) const;
    /// The same analysis if it is for these shapes, or else one that is, with the same outline.
    std::shared_ptr<const Analysis> refit(std::shared_ptr<const Analysis> analysis, const InputShapes& shapes) const;
};

/// The change that zeroes a head's values at all positions. Fails unless the model was built with such a head.
Change silencingOf(const Analysis& analysis, std::int64_t block, std::int64_t head);
/// Whether that change has been made, in a block that the model has.
bool isSilenced(const Analysis& analysis, std::int64_t block, std::int64_t head);

/// The same for all spellings of a group's path: "h.0 / attn", "h.0.attn" and "h/0/attn".
std::string plainPath(const std::string& path);

/// The entry for a layer's or a tensor's name, or for a group's path with dots or slashes; noEntry if there is none.
EntryId entryNamed(const Graph& graph, const Outline& outline, const std::string& name);

} // namespace tensorscope
