#pragma once

#include "app/media/TilePicture.h"
#include "app/window/items/Drawing.h"

namespace tensorscope {

/// One of the card's tiles. If the step makes it, a cell's sum is shown while it is pointed at, and stays after a click
/// or the arrow keys. Any other click, and a double one, shows the cell in the inspector.
class TileItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(int section MEMBER m_section NOTIFY changed)
    Q_PROPERTY(int tile MEMBER m_tile NOTIFY changed)
    /// As TilePicture takes them.
    Q_PROPERTY(double side MEMBER m_side NOTIFY changed)
    Q_PROPERTY(double room MEMBER m_room NOTIFY changed)
    /// The ends of its colour scale.
    Q_PROPERTY(QString range READ range NOTIFY loaded)
    /// The numbers that it shows, row by row; none for a heatmap.
    Q_PROPERTY(QStringList numbers READ numbers NOTIFY loaded)
    Q_PROPERTY(bool hasSums READ hasSums NOTIFY loaded)

public:
    QString range() const { return m_picture.range(); }
    QStringList numbers() const { return m_picture.numbers(); }
    bool hasSums() const { return m_picture.tile().isMade; }
    const TilePicture& picture() const { return m_picture; }
    /// Picks the cell so many columns and rows from the one that is picked, or the first.
    Q_INVOKABLE void move(int across, int down);
    void paint(QPainter* painter) override;

Q_SIGNALS:
    void changed();
    void loaded();

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    void load();
    /// Nothing unless the cell has a sum.
    std::optional<CardCell> summed(std::int64_t cell) const;
    void reveal(std::int64_t cell);

    int m_section = -1;
    int m_tile = -1;
    double m_side = 100;
    double m_room = 300;
    TilePicture m_picture;
    bool m_isPointedAt = false;
};

} // namespace tensorscope
