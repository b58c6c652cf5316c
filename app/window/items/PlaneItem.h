#pragma once

#include "app/window/items/HeatmapItem.h"

namespace tensorscope {

/// One of a probe's planes. The wheel zooms until each cell shows its number; a click or the arrows pick a cell. While
/// the workbench is painting, a click or a drag paints.
class PlaneItem : public tensorscope::HeatmapItem {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(bool zoomed READ isZoomed NOTIFY zoomedChanged)

public:
    PlaneItem() { setActiveFocusOnTab(true); }

    bool isZoomed() const { return m_zoom > 1; }
    /// Zooms in on the picked cell, or the middle, until the numbers can be read.
    Q_INVOKABLE void showNumbers();
    Q_INVOKABLE void fit() { look({0.5, 0.5}, 1); }

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void zoomedChanged();

protected:
    void reconsider() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::int64_t plane() const { return std::max(0, probe()->plane()); }
    /// Where the cells are seen: all of the item but the margins for words.
    QRectF area() const
    {
        return boundingRect().adjusted(m_margins.width(), m_margins.height(), m_margins.height() > 0 ? -14 : 0, 0);
    }
    QSizeF fittedSize() const;
    /// Where the whole plane lies; it may reach far beyond the item.
    QRectF place() const;
    /// The picked cell's column and row, if it is in this plane.
    std::optional<QPoint> pickedCell() const;
    double zoomForCells(QSizeF cell) const;
    void look(QPointF centre, double zoom);
    void paintNumbers(QPainter& painter) const;
    void paintWords(QPainter& painter) const;
    void paintTimes(QPainter& painter, bool alongRows) const;
    bool isPainting() const;
    void extendStroke(QPointF from, QPointF to);

    double m_zoom = 1;
    QPointF m_centre{0.5, 0.5}; ///< as shares of the plane
    QSize m_cells;
    QSizeF m_margins{0, 0};
    QRegion m_stroke; ///< in cells
};

} // namespace tensorscope
