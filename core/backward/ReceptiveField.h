#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// The cells of an input that one cell of a later tensor is computed from.
struct ReceptiveField {
    /// In the input's shape, as float32: 1 where a cell could matter, whatever the values and the weights, else 0.
    Data reach;
    /// The box around those: the first position along each axis, and one past the last. Empty if there is none.
    Shape from;
    Shape to;
    /// A layer on the way that computes with integers in some other manner than cell by cell, or noLayer. What
    /// passes through it is missing.
    LayerId obstacle = noLayer;
};

/// Follows the primitives of each layer between the two, so it holds for any operator. The run keeps its tensors.
ReceptiveField receptiveField(Run& run, ValueId value, std::int64_t cell, ValueId input);

} // namespace tensorscope
