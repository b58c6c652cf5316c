#pragma once

#include "core/arithmetic/LayerParts.h"
#include "core/arithmetic/Summands.h"

namespace tensorscope {

/// Writes out how single cells of a layer's results and gradients were made. It follows the primitives, so it holds for
/// any operator that computes with floats. The sums of a layer that has several are kept apart by inner cells, which
/// have equations of their own.
class LayerArithmetic {
public:
    explicit LayerArithmetic(LayerParts parts) : m_parts(std::move(parts)) {}

    const LayerParts& parts() const { return m_parts; }
    /// With all its terms. Fails for more than mostSummands.
    Equation equationOf(PartCell cell);
    /// By part, the cells that an equation reads, directly or through inner cells, as far as some 300,000 terms go.
    std::map<int, std::set<std::int64_t>> readBy(const Equation& equation);

private:
    class Expansion;

    LayerParts m_parts;
    CellReader m_reader;
};

} // namespace tensorscope
