#pragma once

#include "core/graph/Graph.h"

#include <filesystem>

namespace tensorscope {

/// The times that another runtime took for a model's layers.
struct ForeignProfile {
    std::string runtime; ///< "ONNX Runtime" or "PyTorch"
    std::vector<double> milliseconds; ///< by layer: the median of its runs, or 0 if it has none
    double unplaced = 0; ///< the share of its time that belongs to no layer here

    /// "12.3 ms, and 0.4 ms in no layer here".
    std::string summary() const;
};

/// Reads the Chrome trace of ONNX Runtime's profiler, or of PyTorch's. Fails, with the file named, for any other, and
/// if no time in it is for one of the graph's layers.
ForeignProfile readProfile(const std::filesystem::path& file, const Graph& graph);

/// What the layers of one module, or of one operator, have together.
struct ProfileSum {
    std::string name;
    std::vector<LayerId> layers;
};

/// Each module with all that is inside it. Blocks that differ only in their number count as one, as "layers.*.mlp".
std::vector<ProfileSum> sumsByModule(const Graph& graph);
std::vector<ProfileSum> sumsByOperator(const Graph& graph);

} // namespace tensorscope
