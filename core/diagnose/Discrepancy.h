#pragma once

#include "core/tensor/Data.h"

namespace tensorscope {

/// Masks stand for minus infinity with numbers beyond this, which would hide every other cell.
constexpr double maskedBelow = -9e8;
/// Those for float16 are as little as −10,000.
constexpr double mildlyMaskedBelow = -9000;

/// How far an array lies from a reference of the same size. Cells that are both NaN, or the same infinity, agree; one
/// that is finite on only one side is infinitely far.
struct Discrepancy {
    double maxAbsolute = 0;
    double largest = 0; ///< the reference's greatest finite magnitude
    double distance = 0; ///< the difference's length
    double length = 0; ///< the reference's
    double ofNorm = 0; ///< the one as a share of the other
    double cosine = 1;
    double share = 0; ///< of the cells that differ at all
    std::int64_t worstCell = 0;
    std::int64_t doubtfulMasks = 0; ///< cells that agree only if they are mild masks

    /// As a share of the reference's largest value, since a cell near zero has no meaningful share of its own.
    double maxRelative() const;
};

/// The arrays must be equally large. Cells that are below the floor in both are masked, and so agree.
Discrepancy discrepancyOf(const Data& data, const Data& reference, double floor = maskedBelow);

/// The floor for an array. The mild one counts if many cells are that low.
double maskFloorOf(const Data& data);

} // namespace tensorscope
