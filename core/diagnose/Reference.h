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
};

/// As conform(), with the channels moved between first and last if it fits only so.
Data inLayoutOf(const Value& input, const Tensor& tensor);

/// A model's inputs for another model: by name, else by position, and in the other's type and layout.
Feeds feedsForOther(const Graph& graph, const Feeds& feeds, const Graph& other, Backend& backend);

/// The ways to see a tensor in a shape: as it is, with its channels moved between first and last, or with axes of size
/// 1 added or dropped. None if there is no way.
std::vector<Tensor> viewsInShape(const Tensor& tensor, const Shape& shape);

} // namespace tensorscope
