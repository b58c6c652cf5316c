#pragma once

#include "core/tensor/KernelCall.h"
#include "core/tensor/Precision.h"
#include "gpu/kernels/Launcher.h"

namespace tensorscope::gpu {

/// result[batch, row, column] = bias[batch, row] + Σ first[batch, row, term] × second[batch, term, column].
///
/// Columns and terms are numbers with a plain digit and three spatial ones. Along each spatial axis, the two digits
/// together pick a place in the second operand; a place outside it counts as 0. Nothing is unfolded in memory.
///
///     kernel               first    second  row             column                   term
///     MatMul               a        b       m               n                        k
///     Conv                 weight   x       output channel  image, output position   input channel, tap
///     ConvTranspose        weight   y       input channel   image, input position    output channel, tap
///     ConvWeightGradient   y        x       output channel  input channel, tap       image, output position
struct Contraction {
    /// A column's or a term's plain digit. The own stride is the result's for a column, the first operand's for a term.
    struct Digit {
        std::int64_t size = 1;
        std::int64_t secondStride = 0;
        std::int64_t ownStride = 0;
    };
    /// place = origin + column digit × columnStep + term digit × termStep.
    struct SpatialAxis {
        std::int64_t secondSize = 1;
        std::int64_t secondStride = 0;
        std::int64_t origin = 0;
        std::int64_t resultSize = 1;
        std::int64_t resultStride = 0;
        std::int64_t columnStep = 0;
        std::int64_t taps = 1;
        std::int64_t tapStride = 0; ///< in the first operand
        std::int64_t termStep = 0;
        /// ConvTranspose deals the result's places out to `phases` batches, each of which meets every tapGap-th tap.
        std::int64_t phases = 1;
        std::int64_t tapGap = 1;
        std::int64_t dilation = 1;
        std::int64_t shift = 0;
    };

    const Tensor* first = nullptr;
    const Tensor* second = nullptr;
    const Tensor* bias = nullptr;
    Geometry batches; ///< with the strides of the first operand, the second and the result
    std::int64_t rows = 1;
    std::int64_t rowStride = 0;
    std::int64_t resultRowStride = 0;
    Digit column;
    Digit term;
    std::array<SpatialAxis, 3> spatial{};
    Precision precision = Precision::Full;
    /// For bytes, in place of a bias: vectors of what to take from each batch's rows, and from each column.
    const Tensor* firstZeroPoints = nullptr;
    const Tensor* secondZeroPoints = nullptr;
    const Epilogue* epilogue = nullptr;
};

/// Picks a shader for the sizes and records it. The result is row-major.
Tensor contract(Launcher& gpu, const Contraction& contraction, const TensorType& type);

} // namespace tensorscope::gpu
