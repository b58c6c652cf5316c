#pragma once

#include "core/debug/Run.h"
#include "core/formats/Npz.h"

namespace tensorscope {

/// What a run is compared with: the tensors of another run, or arrays from elsewhere.
struct Reference {
    /// Arrays that are known only by their names.
    static Reference ofArrays(std::string name, std::span<const NamedArray> arrays, Backend& host);
    /// Runs a program to its end. Tensors past a third of its budget go to a temporary file. Fails if no layer runs.
    static Reference ofRun(
        const std::shared_ptr<Program>& program, const Feeds& feeds, const std::function<bool()>& isCancelled = {});

    const Graph& graph() const { return model->graph; }

    std::shared_ptr<const Model> model; ///< of arrays, it has values and no layers
    std::vector<Tensor> tensors; ///< by value; empty for weights, and for what was not computed
    std::string device; ///< the backend's id; empty for arrays
    std::string failure; ///< why its run did not finish, if it did not
    Precision precision = Precision::Full; ///< its backend's
    /// With which it can be run again; null for arrays from elsewhere.
    std::shared_ptr<Program> program;
    Feeds feeds;
};

/// As conform(), with the channels moved between first and last if it fits only so.
Data inLayoutOf(const Value& input, const Tensor& tensor);

/// Where another model takes what this one is fed: by name, else by position.
std::map<ValueId, ValueId> inputsInOther(const Graph& graph, const Feeds& feeds, const Graph& other);
/// The feeds for those, in the other's type and layout.
Feeds feedsForOther(const Graph& graph, const Feeds& feeds, const Graph& other, Backend& backend);

/// The ways to see a tensor in a shape of its size: with its cells in their order, and then with its channels moved
/// between first and last.
std::vector<Tensor> viewsInShape(const Tensor& tensor, const Shape& shape);

} // namespace tensorscope
