#pragma once

#include "core/inputs/InputChoices.h"
#include "core/session/Analysis.h"

namespace tensorscope {

/// What a run is made from. Its parts are immutable, so they may be made on other threads than the session's.
struct Setup {
    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const PreparedInputs> inputs;
    std::shared_ptr<Backend> backend;
    std::size_t memoryBudget = Program::unlimited;
    /// Null for a model that is in no file, such as a loop's body.
    std::shared_ptr<const ModelFile> file;

    const Graph& graph() const { return analysis->graph(); }
    const Outline& outline() const { return *analysis->outline; }
    Feeds feeds() const { return upload(*inputs, *backend); }
    /// Whether the other has the same inputs on the same backend, and the same model but for a person's changes.
    bool differsOnlyInChanges(const Setup& other) const
    {
        return other.analysis && other.inputs && analysis->unchanged() == other.analysis->unchanged()
            && backend == other.backend && haveSameValues(*inputs, *other.inputs);
    }
    bool operator==(const Setup&) const = default;
};

} // namespace tensorscope
