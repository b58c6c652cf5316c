#pragma once

#include "app/report/Tile.h"
#include "core/autodiff/Formula.h"
#include "core/backward/BackwardRun.h"
#include "core/session/Analysis.h"
#include "core/session/Session.h"

namespace tensorscope {

constexpr std::size_t mostTilesInSection = 12;

/// One term of a gradient that is a sum.
struct Share {
    std::string from;
    std::string figure; ///< its values if they are few, or its norm, or when it will come
    bool arrived = false;
};

struct CardSection {
    std::string title;
    std::string text;
    std::vector<Tile> tiles;
    std::vector<Share> shares;
};

/// One step of either pass, laid out for a person.
struct Card {
    LayerId layer = noLayer;
    bool isForward = false;
    int step = 0; ///< its position in the backward pass's plan
    int steps = 0;
    bool taken = false;
    double milliseconds = 0;
    Formula formula;
    std::string result = "y"; ///< the symbol for what the formula gives
    std::string gradientSign = "@"; ///< what stands before a symbol to make its gradient
    std::vector<CardSection> sections;
    /// The names of the layer's primitives, last first, and the one that the card is of; -1 for the whole layer.
    std::vector<std::string> primitives;
    int primitive = -1;
    std::int64_t channel = 0;
    std::int64_t channels = 1;

    /// Counts the channels of the tensor that the tiles go by, and takes its strongest if none has been asked for.
    void chooseChannel(const Tensor& tensor, const AxisList& axes);
    /// The first few gradients that have a rule, each with what it equals, in a formula's notation.
    std::vector<std::pair<std::string, std::string>> shownRules() const;
    /// "Conv 3×3 · backward step 5 of 10 · 0.06 ms"; a script's has no time.
    std::string position(const Analysis& analysis) const;
};

/// A single number that is written into the model, such as an exponent.
inline bool isLiteral(const Value& value)
{
    return value.constant && value.constant->shape.empty();
}

/// In a formula's notation.
std::string resultSymbol(const Layer& layer, std::size_t output);

/// The card of a layer in the pass's plan, or of one of its primitives. A negative channel stands for the one with the
/// strongest upstream gradient. Nothing unless the session's backward pass visits the layer.
std::optional<Card> cardOf(Session& session, LayerId layer, int primitive, std::int64_t channel);
/// What a layer read and gave going forward. Nothing unless it has run.
std::optional<Card> forwardCardOf(Session& session, LayerId layer, std::int64_t channel);

} // namespace tensorscope
