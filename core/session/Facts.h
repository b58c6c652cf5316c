#pragma once

#include "core/session/Analysis.h"
#include "core/session/BackwardSnapshot.h"

namespace tensorscope {

/// What boxes can be coloured by.
enum class Metric : std::uint8_t { Time, Flops, Parameters, Activations, Gradient };

/// The figures of a layer, or the sum of a group's.
struct Facts {
    double milliseconds = 0;
    double flops = 0;
    double bytes = 0; ///< read and written
    double parameters = 0;
    double activationBytes = 0;
    int layersDone = 0;
    bool fails = false; ///< in the run, or would in any
    bool unsupported = false;
    bool hasNan = false;
    bool hasInfinity = false; ///< other than one that is meant, such as an attention mask's
    bool startsNonFinite = false; ///< holds the first layer that gave a NaN or an infinity
    double backwardMilliseconds = 0;
    int stepsTaken = 0;
    std::optional<double> gradientNorm; ///< of its output's gradient so far
    bool startsNonFiniteGradient = false;

    bool isTroubled() const { return fails || startsNonFinite || startsNonFiniteGradient; }
    double of(Metric metric) const;
};

/// Each entry's facts: from the run where there is one and it has got that far, else as inferred.
std::vector<Facts> gatherFacts(const Analysis& analysis, const RunRecord* run);

/// Adds what a backward pass has found to them.
void addBackwardFacts(std::vector<Facts>& facts, const Analysis& analysis, const BackwardSnapshot& backprop);

/// A value's type, from the run or else as inferred; null if neither knows.
const TensorType* typeOf(const Analysis& analysis, const RunRecord* run, ValueId value);
/// Its shape as text: with dynamic axes by name until a run gives it, and as declared if it is not known; may be empty.
std::string shapeTextOf(const Analysis& analysis, const RunRecord* run, ValueId value);
/// Whether an entry is a layer with a subgraph.
bool hasBody(const Analysis& analysis, EntryId entry);
/// An entry's path for a narrow list. A long one begins at its first numbered part, which tells it from its likes.
std::string shortPath(const Outline& outline, EntryId entry);
/// "Conv 3×3", "3 layers", "Input".
std::string describe(const Analysis& analysis, EntryId entry);
/// A metric's value with its unit.
std::string metricText(Metric metric, double value);
/// An attribute on one line.
std::string attributeText(const Attribute& attribute);

} // namespace tensorscope
