#pragma once

#include "app/media/ColourScale.h"
#include "app/media/Palette.h"
#include "app/report/Tile.h"

#include <QRectF>

class QPainter;

namespace tensorscope {

/// A card's tile in its tensor's own proportions: as numbers where they fit and else as a heatmap, over its legend.
class TilePicture {
public:
    /// A row of up to so many numbers goes on below, rather than become a heatmap.
    static constexpr int mostWrappedNumbers = 12;

    TilePicture() = default;
    /// A heatmap takes at most `side` each way, and numbers at most `room` across. `scale` enlarges the type.
    TilePicture(Tile tile, double side, double room, double scale);

    const Tile& tile() const { return m_tile; }
    QSizeF size() const;
    /// Row by row; none for a heatmap.
    const QStringList& numbers() const { return m_numbers; }
    /// The ends of its colour scale; empty if it has none.
    QString range() const;
    /// Where the cells lie, and how many there are each way. A long line wraps round.
    const QRectF& area() const { return m_area; }
    QSize grid() const { return m_grid; }
    /// -1 if no cell is at the place.
    std::int64_t cellAt(QPointF place) const;
    /// "[0, 3] = 0.25".
    QString describe(std::int64_t cell) const;

    /// `density` is the device's pixels to a unit. The cell at a position of the tensor is ringed.
    void paint(QPainter& painter, const Palette& palette, double density, std::int64_t ringed = -1) const;

private:
    bool fitNumbers(double room);
    void fitHeatmap(double side, double room);
    bool hasScale() const;
    QRectF rectOf(std::int64_t cell) const;
    void paintCells(QPainter& painter, const Palette& palette, double density) const;
    void paintLegend(QPainter& painter, const Palette& palette) const;

    Tile m_tile;
    double m_scale = 1;
    double m_numberSize = 0; ///< in pixels
    ColourScale m_colours;
    QStringList m_numbers;
    QSize m_grid;
    QRectF m_area;
};

} // namespace tensorscope
