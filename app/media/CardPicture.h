#pragma once

#include "app/media/ChainRule.h"
#include "app/media/TilePicture.h"
#include "app/report/CellSums.h"

namespace tensorscope {

/// All that a picture of one step shows.
struct CardPicture {
    std::string title;
    std::string position;
    Card card;
    std::vector<ScalarTerm> scalars; ///< in place of the tiles, if there are any
    std::vector<SumLine> sums;

    static constexpr double usualWidth = 440;

    struct Painted {
        double height = 0;
        std::vector<std::pair<QPointF, TilePicture>> tiles;
    };
    /// From the origin downwards, without a background. `density` is the most pixels of a heatmap to a unit.
    Painted paint(QPainter& painter, const Palette& palette, double width, double density = 2) const;
    double heightFor(double width) const;
};

/// With its title, and the chain rule's figures if the model shows its values.
CardPicture pictureOf(Session& session, Card card, const Analyser& analyser);

} // namespace tensorscope
