#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// One of the card's tiles, as a heatmap or, if it is small, as numbers. A click shows that cell in the inspector.
class TileItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(int section MEMBER m_section NOTIFY changed)
    Q_PROPERTY(int tile MEMBER m_tile NOTIFY changed)
    /// The ends of its colour scale.
    Q_PROPERTY(QString range READ range NOTIFY loaded)
    /// The numbers that it shows, row by row; none for a heatmap.
    Q_PROPERTY(QStringList numbers READ numbers NOTIFY loaded)

public:
    QString range() const;
    QStringList numbers() const;
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();
    void loaded();

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;

private:
    void load();
    QRectF area() const;
    /// The row-major position in the tile's plane of the cell at a place, or -1.
    std::int64_t cellAt(QPointF place) const;
    std::int64_t positionOf(std::int64_t cell) const;

    int m_section = -1;
    int m_tile = -1;
    Tile m_shown;
    ColourScale m_scale;
    Data m_floats;
    QSize m_cells; ///< as they are drawn: a long line wraps round
};

} // namespace tensorscope
