#pragma once

#include "core/arithmetic/CellReader.h"
#include "core/tensor/Node.h"

/// Which cells of its inputs a primitive makes one cell of.
namespace tensorscope {

/// A cell of one of a node's inputs.
struct InputCell {
    std::size_t slot = 0;
    std::int64_t position = 0;
};

/// The cell that it is, if the primitive only moves or picks cells.
std::optional<InputCell> movedFrom(const Node& node, std::int64_t position, CellReader& reader);

/// One cell, or the product of two.
struct Summand {
    InputCell first;
    std::optional<InputCell> second;
    std::optional<bool> won; ///< whether the cell was its window's maximum, where only that counts
};

/// The most that are listed for one cell.
constexpr std::int64_t mostSummands = 1 << 20;

/// How a primitive gathers many cells into one.
struct Gathering {
    ReduceOp op = ReduceOp::Sum;
    std::vector<Summand> summands;
};

/// Whether it is a product, a convolution, a pool, a reduction, or another that gatheringOf() knows.
bool gathers(const Node& node);
/// Fails for more than mostSummands.
Gathering gatheringOf(const Node& node, std::int64_t position, CellReader& reader);

} // namespace tensorscope
