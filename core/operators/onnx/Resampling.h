#pragma once

#include "core/tensor/Tensor.h"

#include <string>

namespace tensorscope::onnx {

/// How Resize fills its result, in the words of its attributes.
struct Resampling {
    std::string mode;
    std::string coordinates;
    std::string rounding;
    double cubicCoefficient = -0.75;
    bool excludeOutside = false;
    bool antialias = false;
};

/// What becomes of one axis.
struct Stretch {
    std::int64_t axis = 0;
    std::int64_t from = 0;
    std::int64_t to = 0;
    double scale = 1;
    /// The region, as fractions of the axis, for tf_crop_and_resize.
    double start = 0;
    double end = 1;
};

/// Where in the input each position of the result lies.
std::vector<double> sourcePositions(const Resampling& how, const Stretch& stretch);
/// A weighted sum of gathers along one axis. Only the nearest mode keeps an integer type.
Tensor resample(const Tensor& x, const Resampling& how, const Stretch& stretch);

} // namespace tensorscope::onnx
