#pragma once

#include "core/graph/Graph.h"

namespace tensorscope::pytorch {

/// The operator that a node's target stands for, whichever overload or other name of it was called.
struct Target {
    std::string vocabulary = "aten";
    std::string op;
    bool isInPlace = false;
    bool copies = false; ///< whether it is the twin of a view that shares no memory
    bool isOfNumbers = false; ///< whether it is Python's arithmetic on symbolic sizes

    /// From "torch.ops.aten.add_.Tensor", "torch.ops.higher_order.cond" or "_operator.mul".
    static Target named(std::string_view target);

    /// The name under which the operator takes an argument; empty for one that has no bearing on any value.
    std::string parameterFor(const std::string& name, std::size_t position) const;
};

/// Whether an operator's results always share the memory of `self`, and whether they do so if its strides allow.
bool alwaysViews(std::string_view op);
bool viewsIfPossible(std::string_view op);
/// Whether its result's type follows from its numbers, by rules that the file has already applied.
bool makesTensorOfNumbers(std::string_view op);

} // namespace tensorscope::pytorch
