#pragma once

#include "core/autodiff/Formula.h"
#include "core/backward/BackwardRun.h"
#include "core/session/Analysis.h"
#include "core/session/Session.h"

namespace tensorscope {

/// One plane of a tensor on a card.
struct Tile {
    std::string symbol; ///< in a formula's notation
    std::string caption;
    std::string joint; ///< the sign that stands before it, if any
    Data plane; ///< a float64 matrix
    /// The whole tensor's shape, the index of the plane's first cell, and the row-major distances between its cells.
    Shape shape;
    std::int64_t origin = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;
    /// The tensor of the graph that it shows, or whose gradient; noValue for one inside a layer.
    ValueId value = noValue;

    std::int64_t positionOf(std::int64_t row, std::int64_t column) const
    {
        return origin + row * rowStride + column * columnStride;
    }
};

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

/// One step of a backward pass, laid out for a person.
struct Card {
    LayerId layer = noLayer;
    int step = 0; ///< its position in the plan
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
};

/// The card of a layer in the pass's plan, or of one of its primitives. A negative channel stands for the one with the
/// strongest upstream gradient. Nothing unless the session's backward pass visits the layer.
std::optional<Card> cardOf(Session& session, LayerId layer, int primitive, std::int64_t channel);

} // namespace tensorscope
