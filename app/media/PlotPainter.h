#pragma once

#include "app/media/Palette.h"
#include "app/media/Plot.h"

class QPainter;

namespace tensorscope {

/// Draws a plot into an area, with its title, scales and legend. It needs fonts, but no window.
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
    QFont figures() const { return figureFont(qRound(11 * m_scale)); }
    QFont words() const { return textFont(qRound(11.5 * m_scale)); }
    QColor colourOf(std::size_t curve) const;
    /// Writes a line, centred on a place's height, and on an SvgCanvas as text. Gives its width.
    static double write(QPainter& painter, QPointF place, Qt::Alignment side, const QString& text, const QFont& font,
        const QColor& colour);
    /// That of the widest, but at most a third of the plot's.
    double widthOfNames(const std::vector<std::string>& names) const;
    void paintHeader(QPainter& painter) const;

    // In PlotCurves.cpp.
    void frameCurves();
    QPointF placeOf(QPointF point) const;
    void paintAxes(QPainter& painter) const;
    void paintLines(QPainter& painter) const;
    void paintPoints(QPainter& painter) const;
    void paintTags(QPainter& painter) const;
    void paintBackdrop(QPainter& painter) const;
    QString describePoint(QPointF place) const;

    // In PlotBars.cpp.
    double barRowHeight() const;
    void paintBars(QPainter& painter) const;
    QString describeBar(QPointF place) const;

    // In PlotCells.cpp.
    void framePicture();
    void frameReach();
    void paintCells(QPainter& painter, const Data& matrix, const QRectF& rect) const;
    void paintCellTexts(QPainter& painter, const Data& matrix, const QRectF& rect) const;
    void paintNames(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;
    void paintReach(QPainter& painter, int cell) const;
    QString describeCell(QPointF place) const;

    const Plot& m_plot;
    const Palette& m_palette;
    double m_scale;
    QRectF m_header;
    QRectF m_body; ///< where the points, the bars or the field lie
    QRectF m_result; ///< where a Reach's result lies
    QRectF m_bounds; ///< of the points, with y as it is drawn
    bool m_slantsNames = false; ///< whether the columns are too narrow for their names
};

} // namespace tensorscope
