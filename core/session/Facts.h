#pragma once

#include "core/session/Analysis.h"
#include "core/session/BackwardSnapshot.h"
#include <set>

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
    /// All but the gradient's norm, which is no sum.
    void add(const Facts& part);
};

/// By entry.
using FactList = SharedVector<Facts>;

/// Keeps each entry's facts: from the passes where they have got that far, else as inferred. An update works out only
/// the entries that have changed since the last, and the groups around them.
class FactTracker {
public:
    /// The analysis must outlive it.
    explicit FactTracker(const Analysis& analysis) : m_analysis(analysis) {}

    /// Either pass may be null.
    const FactList& update(const RunRecord* run, const BackwardSnapshot* backprop = nullptr);
    /// As RunRecord::firstNonFinite(), at the last update.
    LayerId firstNonFinite() const { return m_firstNonFinite; }

private:
    void noteForward(const RunRecord& run);
    void noteBackward(const BackwardSnapshot* backprop);
    void touch(EntryId entry);
    void touchLayer(LayerId layer);
    Facts factsOf(EntryId id, const BackwardSnapshot* backprop) const;

    const Analysis& m_analysis;
    FactList m_facts;
    RunRecord m_run;
    BackwardRecord m_backward;
    std::set<ValueId> m_nonFinite;
    std::vector<bool> m_onTrail; ///< by value; empty while all are finite
    LayerId m_firstNonFinite = noLayer;
    LayerId m_firstNonFiniteStep = noLayer;
    std::vector<EntryId> m_outputs;
    std::vector<EntryId> m_stale;
    std::vector<bool> m_isStale;
};

inline FactList gatherFacts(const Analysis& analysis, const RunRecord* run, const BackwardSnapshot* backprop = nullptr)
{
    return FactTracker(analysis).update(run, backprop);
}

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
