#pragma once

#include "app/report/Card.h"
#include "core/arithmetic/LayerArithmetic.h"

namespace tensorscope {

/// A cell of one of a layer's tensors. An inner tensor's index holds only for the CellSums that gave it.
struct CardCell {
    LayerId layer = noLayer;
    PartName part;
    std::int64_t position = 0;

    bool operator==(const CardCell&) const = default;
};

/// Where a cell of a value is made; nothing for an input or a weight.
std::optional<CardCell> originOfValue(const Analysis& analysis, ValueId value, std::int64_t position);
/// Where a cell of its gradient so far is added up, or made if it has one use; nothing if no step has that.
std::optional<CardCell> originOfGradient(const Analysis& analysis, const BackwardPlan& plan,
    const BackwardRecord& record, ValueId value, std::int64_t position);

struct FactorText {
    std::string joint; ///< the sign before it
    std::string name; ///< "W[2, 0]"; may be empty for a plain number
    std::string figure;
    bool isGradient = false;
    std::optional<CardCell> cell; ///< as this layer knows it
    std::optional<CardCell> origin; ///< where that is made; nothing for an input, a weight or a number
};

struct TermText {
    std::vector<FactorText> factors;
    std::string figure;
};

/// An Equation, cut to its largest terms.
struct SumLine {
    std::string name;
    std::string figure;
    bool isGradient = false;
    std::string function; ///< empty for a sum
    std::vector<TermText> terms;
    std::string rest; ///< "570 smaller terms"
    std::string restFigure;

    /// "y[0] = 2 × 3 + 1 = 7".
    std::string text() const;
    /// "y[0] = w[0] × x[0] + b".
    std::string inSymbols() const;
};

/// How one cell was made: its own line, and then those of the inner cells that it needs.
struct CellSum {
    CardCell cell;
    std::vector<SumLine> lines;
    std::string refusal; ///< why it has none
    std::map<int, std::set<std::int64_t>> read; ///< as LayerArithmetic::readBy()
    std::map<int, std::int64_t> foremost; ///< by part, its cell in the largest term
};

/// The sums of one card's cells, in the card's symbols. They hold while the session's passes stay where they are.
class CellSums {
public:
    /// The card is a whole layer's, and its step has been taken.
    CellSums(Session& session, const Card& card);

    CellSum of(const CardCell& cell);
    /// By cell of a tile, whether a sum reads it.
    std::vector<bool> litIn(const Tile& tile, const CellSum& sum) const;
    /// Lights the cells that a sum reads, and turns a tile that has none of them to a plane that has.
    void mark(Card& card, const CellSum& sum) const;

private:
    int partOf(PartName name) const;
    std::string nameOf(PartCell cell) const;
    FactorText textOf(const Factor& factor) const;
    SumLine lineOf(const Equation& equation) const;
    std::optional<CardCell> originOf(const CardCell& cell) const;
    /// The tensor that a cell of an operand or a result, or of the gradient of either, belongs to.
    ValueId valueOf(const CardCell& cell) const;
    SumLine lineOfShares(const CardCell& cell) const;

    Session& m_session;
    LayerId m_layer;
    LayerArithmetic m_arithmetic;
};

} // namespace tensorscope
