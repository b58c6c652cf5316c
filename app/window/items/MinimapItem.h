#pragma once

#include "app/window/items/Drawing.h"

namespace tensorscope {

/// The whole graph in small, with the part that is in view framed. Across and down have scales of their own.
class MinimapItem : public tensorscope::Drawing {
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QRectF view MEMBER m_view NOTIFY viewChanged)
    Q_PROPERTY(bool needed READ isNeeded NOTIFY viewChanged)

public:
    /// Whether some of the graph is out of view.
    bool isNeeded() const;

    void paint(QPainter* painter) override;

Q_SIGNALS:
    void viewChanged();
    /// In the layout's units.
    void picked(QPointF place);

protected:
    void attach() override;
    void click(QPointF place, Qt::MouseButton button) override;
    void drag(QPointF place, QPointF moved) override;

private:
    QTransform toMap() const;
    void drawBoxes(double pixelRatio);

    QRectF m_view;
    QImage m_boxes; ///< null when it is out of date
};

} // namespace tensorscope
