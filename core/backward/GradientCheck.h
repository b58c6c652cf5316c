#pragma once

#include "core/backward/Objective.h"

namespace tensorscope {

/// A computed gradient beside the slopes that moving its cell really gives.
struct Slope {
    enum class Verdict : std::uint8_t {
        Agrees,
        Kink, ///< L bends or jumps here, and so has no one slope
        Faint, ///< they differ, but by no more than the pass's rounding errors
        NotFinite,
        Differs
    };

    double computed = 0;
    double left = 0;
    double right = 0;
    double step = 0;
    Verdict verdict = Verdict::Agrees;

    double central() const { return (left + right) / 2; }
};

/// "agrees", "kink", "faint", "not finite" or "differs".
std::string_view nameOf(Slope::Verdict verdict);

/// Checks gradients by finite differences. In float32 those would drown in rounding, so it runs a float64 copy of the
/// model on the CPU.
class GradientCheck {
public:
    GradientCheck(const Model& model, std::shared_ptr<const Registry> registry, std::shared_ptr<Backend> cpu,
        const Feeds& feeds, Objective objective);

    /// Moves one cell, by its row-major position, of an input, a weight or an activation. The two agree within 1e-3
    /// of their size plus 1e-5 of `largest`, the greatest magnitude in the cell's gradient. `overall` is the greatest
    /// in any gradient of the pass, and a difference of less than 1e-6 of it is faint.
    Slope at(ValueId value, std::int64_t position, double computed, double largest, double overall = 0);

private:
    double objectiveWith(ValueId value, Data values, std::int64_t position, double cell);

    std::shared_ptr<Program> m_program;
    Feeds m_feeds;
    Objective m_objective;
    std::unique_ptr<Run> m_unmoved;
};

} // namespace tensorscope
