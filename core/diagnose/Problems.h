#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// Something in a run that deserves a look.
struct Problem {
    enum class Kind : std::uint8_t {
        NonFinite,
        InputRange,
        ConstantOutput,
        DeadChannels,
        Saturation,
        HalfOverflow,
        NonFiniteGradient,
        ZeroGradient,
        Agreement,
        Disagreement
    };
    /// Healthy models have notes; anything graver should mean a fault.
    enum class Severity : std::uint8_t { Error, Warning, Note };

    Kind kind = Kind::NonFinite;
    Severity severity = Severity::Note;
    ValueId value = noValue;
    std::int64_t cell = -1; ///< a row-major position in that value, if one shows it
    std::string title;
    std::string detail;
    std::vector<LayerId> path; ///< along which it spreads
    LayerId step = noLayer; ///< for a gradient's problem, the layer whose backward step gave it to `value`

    /// Where it begins; noLayer for an input.
    LayerId layerIn(const Graph& graph) const { return step != noLayer ? step : graph.value(value).producer; }
};

/// "non_finite", "input_range", "constant_output", "dead_channels", "saturation", "float16_overflow",
/// "non_finite_gradient", "zero_gradient", "agreement" or "disagreement".
std::string_view nameOf(Problem::Kind kind);
/// "error", "warning" or "note".
std::string_view nameOf(Problem::Severity severity);

/// A value's tensor; empty if it was not kept.
using TensorSource = std::function<Tensor(ValueId)>;

/// What an earlier search of the same run found, and the first layer that has changed since.
struct EarlierProblems {
    std::vector<Problem> problems;
    LayerId changedFrom = 0;
};

/// The problems of a run that has statistics, gravest first. Without its tensors, it names no cells and finds no dead
/// channels or saturation.
std::vector<Problem> problemsOf(
    const Model& model, const RunRecord& record, const TensorSource& tensorOf, const EarlierProblems& earlier = {});

} // namespace tensorscope
