#pragma once

#include "app/media/Palette.h"
#include "app/media/Plot.h"

class QPainter;

namespace tensorscope {

/// Draws a plot into an area, with its title, scales and legend.
class PlotPainter {
public:
    /// `scale` enlarges its type.
    PlotPainter(const Plot& plot, const Palette& palette, const QRectF& area, double scale = 1);

    /// `cell` is the cell of a Reach's result whose inputs are marked.
    void paint(QPainter& painter, int cell = 0) const;
    /// The cell of a Reach's result at a place, or -1.
    int cellAt(QPointF place) const;
    /// What is at a place, in words; may be empty.
    QString describe(QPointF place) const;
    /// The width that suits a height.
    static double widthFor(const Plot& plot, double height);

private:
    QPointF placeOf(QPointF point) const;
    QColor colourOf(std::size_t curve) const;
    /// Where the field lies, and a Reach's result.
    std::pair<QRectF, QRectF> grids() const;
    void paintHeader(QPainter& painter) const;
    void paintAxes(QPainter& painter) const;
    void paintCurves(QPainter& painter) const;
    void paintBackdrop(QPainter& painter) const;
    void paintCells(QPainter& painter, const Data& matrix, const QRectF& rect, bool numbered) const;
    void paintReach(QPainter& painter, int cell) const;

    const Plot& m_plot;
    const Palette& m_palette;
    double m_scale;
    QRectF m_header;
    QRectF m_body;
    QRectF m_bounds; ///< of the points, with y as it is drawn
};

} // namespace tensorscope
