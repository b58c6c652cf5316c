#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// The table of the lens, the heads or a patch. It begins at its end, where the answer forms; a click shows a cell.
class BlockTableItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT

public:
    BlockTableItem() { setActiveFocusOnTab(true); }

    void paint(QPainter* painter) override;
    /// As a click on it does. Heads are numbered row by row.
    Q_INVOKABLE void pickHead(int number);

protected:
    void attach() override;
    QString hover(std::optional<QPointF> place) override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    const BlockTable& table() const { return workbench().maps()->table(); }
    /// Where the cells are seen.
    QRectF body() const;
    QSizeF cellSize() const;
    QRectF rectOf(QPoint cell) const;
    std::optional<QPoint> cellAt(QPointF place) const;
    void scrollBy(QPointF amount);
    void pick(QPoint cell);

    QPointF m_beyond; ///< how much of the table lies to the right of the view, and below it
    std::optional<QPoint> m_picked;
};

} // namespace tensorscope
