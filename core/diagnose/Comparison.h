#pragma once

#include "core/diagnose/Discrepancy.h"
#include "core/diagnose/Reference.h"

namespace tensorscope {

class Outline;

struct ComparisonOptions {
    /// A layer differs if its own error is above absolute + relative × the reference's largest value. With neither
    /// given, the limit is what rounding explains; see docs/comparing.md.
    std::optional<double> relative;
    std::optional<double> absolute;
    std::function<bool()> isCancelled;
    /// Whether to compare the gradients of two models, even if neither has a loss.
    bool gradients = false;

    bool hasTolerance() const { return relative || absolute; }
};

/// What quantised integers with one scale stand for.
struct Encoding {
    double scale = 1;
    double zeroPoint = 0;

    /// What the least and the greatest integer of a type stand for.
    std::pair<double, double> rangeOf(DType integers) const;
};

/// One tensor of a model, and the one of a reference that should be the same.
struct Match {
    enum class Basis : std::uint8_t { Name, Structure, Values };

    ValueId value = noValue;
    LayerId layer = noLayer; ///< that answers for it: its producer, unless a fault was found before that
    ValueId reference = noValue;
    Basis basis = Basis::Name; ///< what suggested the pair, which values have then confirmed
    bool isRearranged = false; ///< whether one has its channels first and the other last
    Tensor expected; ///< the reference's, as real numbers; in the value's shape if it has that size
    std::optional<Encoding> encoding; ///< of the value
};

/// "name", "structure" or "values".
std::string_view nameOf(Match::Basis basis);

/// A tensor as the numbers that it stands for, in float32 if it is quantised or of 16 bits.
Tensor realValuesOf(const Tensor& tensor, const std::optional<Encoding>& encoding);

/// What would make a layer as its twin in the reference is: an attribute's value, or else a weight of that model.
struct Fix {
    std::string attribute;
    std::string text;
    std::string weight;
};

/// One matched result of a layer.
struct Finding {
    Match match;
    Tensor actual;
    Discrepancy total; ///< in the model's own run
    /// With the reference's tensors in place of the matched ones before it.
    Discrepancy own;
    double allowed = 0; ///< the own error that rounding or the tolerance permits, as a share of the reference's length
    bool differs = false;

    // Of one that differs.
    /// The layers in which the fault can lie, in order.
    std::vector<LayerId> suspects;
    /// A sentence, if changing just that has been seen to remove the difference.
    std::string cause;
    Fix fix;
};

/// What rounding one layer of a quantised model does.
struct QuantisationCost {
    LayerId layer = noLayer;
    double ownError = 0; ///< as a share of its result's length
    /// What that alone changes at the reference's outputs, likewise. Unknown unless the reference is a model.
    std::optional<double> atOutput;
};

/// A quantised tensor whose range is too narrow for some of its values.
struct Clipping {
    LayerId layer = noLayer;
    ValueId value = noValue; ///< that is rounded
    double share = 0;
};

struct GradientFinding {
    ValueId value = noValue;
    Discrepancy error;
    bool differs = false;
    LayerId step = noLayer; ///< the layer whose backward step completes it
};

/// How two language models' next tokens agree, over all positions.
struct TokenAgreement {
    double divergence = 0; ///< the mean of KL(reference ‖ model), in nats
    double sameBest = 0; ///< the share of positions with the same best token
};

struct Comparison {
    enum class Outcome : std::uint8_t { Same, Differs, Undecided };

    std::vector<Finding> findings; ///< in the order of the layers
    std::vector<std::string> unmatched; ///< the model's tensors
    std::vector<std::string> unmatchedInReference;
    /// A sentence for each input that is not the reference's.
    std::vector<std::string> inputDifferences;
    /// Why agreement would prove nothing, as a sentence; empty if it would.
    std::string doubt;
    std::string inputRemark; ///< how random inputs were changed so that the model is finite, if they were
    double outputError = 0; ///< the greatest, as a share of an output's largest value
    std::vector<QuantisationCost> costs; ///< the dearest first
    std::vector<Clipping> clippings; ///< the most first
    std::vector<GradientFinding> gradients; ///< in the order of the backward pass
    std::string failure; ///< why a run did not finish, if one did not
    bool acrossPrecisions = false; ///< whether just one side ran in Precision::Half
    bool hasTolerance = false; ///< whether that judged the layers, and not rounding
    std::optional<TokenAgreement> tokens;

    Outcome outcome() const;
    /// The first that differs by its own error; null if none does.
    const Finding* culprit() const;
    /// The culprit's, or else the step at which the gradients part. None if the inputs differ.
    std::vector<LayerId> suspects() const;
    LayerId firstDifference() const;
};

/// "same", "differs" or "undecided".
std::string_view nameOf(Comparison::Outcome outcome);

/// Runs a model, then runs it again with each tensor that is found in the reference replaced by that, so that a layer's
/// own error is told from what it inherited.
Comparison compare(const std::shared_ptr<Program>& program, const Feeds& feeds, const Reference& reference,
    const ComparisonOptions& options = {});

/// A comparison's outcome in a few sentences, with layers called as the outline calls them.
std::string verdictOf(const Comparison& comparison, const Graph& graph, const Outline& outline);

} // namespace tensorscope
