#pragma once

#include "app/window/items/HeatmapItem.h"

namespace tensorscope {

/// All of a probe's planes as tiles. Only those in view are drawn; a click shows one alone.
class PlaneGridItem : public tensorscope::HeatmapItem {
    Q_OBJECT
    QML_ELEMENT

public:
    PlaneGridItem() { setActiveFocusOnTab(true); }

    void paint(QPainter* painter) override;

protected:
    void reconsider() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Grid {
        int across = 1;
        QSizeF tile;
        double height = 0;
    };

    Grid grid() const;
    QRectF rectOfTile(const Grid& grid, int tile) const;
    /// A position in the probe's sequence, or -1.
    int tileAt(QPointF place) const;
    void scrollTo(double offset);

    double m_offset = 0;
    double m_smallestTile = 70;
    int m_hovered = -1;
    int m_count = 0;
};

} // namespace tensorscope
