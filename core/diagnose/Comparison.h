#pragma once

#include "core/diagnose/Discrepancy.h"
#include "core/diagnose/Matching.h"

namespace tensorscope {

struct ComparisonOptions {
    /// A layer differs if its own error is above absolute + relative × the reference's largest value. With neither
    /// given, the limit suits the precisions of the two sides; see docs/finding-faults.md.
    std::optional<double> relative;
    std::optional<double> absolute;
    std::function<bool()> isCancelled;
};

/// One matched result of a layer.
struct Finding {
    Match match;
    Tensor actual;
    Discrepancy total; ///< in the model's own run
    /// With the reference's tensors as the layer's inputs; nothing if it could not be run so.
    std::optional<Discrepancy> own;
    bool differs = false;
    /// How many unmatched layers before it share its own error.
    int unmatchedBefore = 0;
    /// Which of its weights and attributes are not the other model's, if it differs and there is such a layer.
    std::string cause;
};

struct Comparison {
    std::vector<Finding> findings; ///< in the order of the layers
    std::vector<std::string> unmatched; ///< the model's tensors
    std::vector<std::string> unmatchedInReference;
    std::string failure; ///< why a run did not finish, if one did not
    bool acrossPrecisions = false; ///< whether just one side ran in Precision::Half

    /// The first that differs by its own error; null if none does.
    const Finding* culprit() const;
};

/// Runs a model, then runs it again with each matched tensor replaced by the reference's, so that a layer's own error
/// is told from what it inherited. Fails if no tensor matches.
Comparison compare(const std::shared_ptr<Program>& program, const Feeds& feeds, const Reference& reference,
    const ComparisonOptions& options = {});

/// A comparison's outcome in a sentence or two.
std::string verdictOf(const Comparison& comparison, const Graph& graph);

/// What would make a layer as its twin in the reference is: an attribute's value, or else a weight of that model.
struct Fix {
    std::string attribute;
    std::string text;
    std::string weight;
};

/// For the layers that differ with a known cause. `other` is the reference's graph.
std::map<LayerId, Fix> fixesOf(const Comparison& comparison, const Graph& graph, const Graph& other);

} // namespace tensorscope
