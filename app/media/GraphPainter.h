#pragma once

#include "app/media/GraphScene.h"
#include "app/media/Palette.h"

#include <QHash>
#include <QPainter>

namespace tensorscope {

/// Draws a scene in layout coordinates, for the window, for SVG and for PNG alike. Only what is in view is touched,
/// and detail that would be too small to read is left out, so a frame's cost does not grow with the graph.
class GraphPainter {
public:
    /// What the lens's predictions take, to the right of the layout.
    static constexpr double predictionWidth = 120;

    /// `zoom` is the pixels to a layout unit.
    GraphPainter(QPainter& painter, const GraphScene& scene, const Palette& palette, double zoom);

    void paint(const QRectF& area, EntryId hovered = noEntry);
    /// The colour of a box that is too small to read.
    QColor overviewColour(EntryId entry) const;
    /// Fills these boxes of the layout, each at least a pixel large. Of those that begin in one pixel it shows one: a
    /// troubled one, a match, or the costliest.
    void paintSpecks(const std::vector<int>& boxes, QSizeF pixel);

    /// Where a click on a box or a frame expands or collapses it, and where one sets a breakpoint.
    static QRectF disclosureArea(const QRectF& rect, bool isFrame);
    static QRectF breakpointArea(const QRectF& rect);

private:
    void paintOverview(const Rect& area);
    /// Links as straight hairlines, cut to an area, and only once where they fall on the same pixels.
    void paintStrokes(const std::vector<int>& links, const Rect& area);
    /// An entry's label alone, at a size on the screen that can be read; nothing if the place is too low for that.
    void paintName(const QRectF& rect, EntryId entry, const QColor& colour, Qt::Alignment side);
    void paintFrame(const Box& frame);
    void paintTitle(const Box& frame);
    void paintLink(const Link& link);
    void paintLabel(const Link& link);
    void paintBox(const Box& box);
    void paintOutput(const Box& box);
    void paintThumbnail(const Box& box, const QRectF& rect);
    void paintTexts(const Box& box, const QRectF& rect);
    /// A script's small tensors stand on their boxes, and the slopes between single numbers on the edges. False if
    /// the numbers are too long for that.
    bool paintNumbers(const Box& box, const QRectF& rect);
    void paintSlope(const Link& link);
    void paintPrediction(const Box& box);
    void paintMarks(const Box& box);
    void paintChevron(QPointF centre, bool open, const QColor& colour);
    /// Elides to fit, and returns the width used.
    double text(const QRectF& rect, const std::string& words, const QFont& font, const QColor& colour,
        Qt::Alignment side = Qt::AlignLeft);

    /// Blue going forward, and orange going backward.
    const QColor& accent() const { return m_scene.backprop ? m_palette.orange : m_palette.blue; }
    /// Microseconds teach nothing, so a script's boxes leave them to the timeline.
    bool isTimeOfScript() const { return m_scene.metric == Metric::Time && !m_scene.analysis->presentation.isNetwork; }
    QPen penOf(const Link& link) const;
    bool isWritten(ValueId value, std::size_t highestRank) const;
    double prominenceOf(EntryId entry) const;
    bool isFaded(EntryId entry) const;
    bool isHighlighted(const Link& link) const;
    std::string descriptionOf(EntryId entry) const;
    std::string figureOf(EntryId entry) const;

    QPainter& m_painter;
    const GraphScene& m_scene;
    const Outline& m_outline;
    const Palette& m_palette;
    double m_zoom;
    bool m_readable;
    EntryId m_selected;
    EntryId m_next;
    EntryId m_hovered = noEntry;
    std::vector<bool> m_matched; ///< by entry, while specks are painted
    std::vector<QRectF> m_slopes; ///< the labels so far
    QHash<QFont, QHash<QString, double>> m_widths;
    QFont m_titleFont = textFont(13, QFont::DemiBold);
    QFont m_detailFont = textFont(12);
    QFont m_frameFont = textFont(12, QFont::Medium);
    QFont m_figureFont = figureFont(11);
};

} // namespace tensorscope
