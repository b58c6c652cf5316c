#pragma once

#include <cstdint>
#include <limits>

namespace tensorscope {

/// A summary of a tensor. The extremes and moments cover the finite values, and are NaN if there are none.
struct Statistics {
    std::int64_t count = 0;
    std::int64_t zeros = 0;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    double minimum = std::numeric_limits<double>::quiet_NaN();
    double maximum = std::numeric_limits<double>::quiet_NaN();
    double mean = std::numeric_limits<double>::quiet_NaN();
    /// The population's standard deviation, as NumPy's std().
    double deviation = std::numeric_limits<double>::quiet_NaN();

    std::int64_t finiteCount() const { return count - nans - infinities; }
    /// The Euclidean length; NaN or infinite if any value is.
    double norm() const;
    bool allFinite() const { return nans == 0 && infinities == 0; }
};

/// The summary of two disjoint sets of values together.
Statistics merge(const Statistics& a, const Statistics& b);

} // namespace tensorscope
