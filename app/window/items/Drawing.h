#pragma once

#include "app/window/Workbench.h"

#include <QQuickPaintedItem>

namespace tensorscope {

/// An item that C++ paints in the theme's colours, and that can say what is under the pointer.
/// Subclasses name their base with its namespace, or qmllint 6.4 does not find it.
class Drawing : public QQuickPaintedItem {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("It is a base")
    Q_PROPERTY(QString pointed READ pointed NOTIFY pointedChanged)
    Q_PROPERTY(QPointF pointer READ pointer NOTIFY pointedChanged)

public:
    Drawing();

    /// Words for what is under the pointer; empty if nothing is.
    const QString& pointed() const { return m_pointed; }
    QPointF pointer() const { return m_pointer; }

Q_SIGNALS:
    void pointedChanged();

protected:
    void classBegin() override;
    void hoverEnterEvent(QHoverEvent* event) override { hoverMoveEvent(event); }
    void hoverMoveEvent(QHoverEvent* event) override;
    void hoverLeaveEvent(QHoverEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

    /// Called once, when workbench() can be used.
    virtual void attach() {}
    /// The pointer is at a place, or has left. Returns the words for it.
    virtual QString hover(std::optional<QPointF> /*place*/) { return {}; }
    virtual void click(QPointF /*place*/, Qt::MouseButton /*button*/) {}
    virtual void drag(QPointF /*place*/, QPointF /*moved*/) {}

    Workbench& workbench() const { return *m_workbench; }
    const Palette& colours() const { return m_workbench->preferences()->palette(); }
    /// Repaints, and asks again what is under the pointer.
    void refresh();
    /// Makes the release that follows no click.
    void skipClick() { m_dragging = true; }
    /// A wheel's or a touchpad's scroll in pixels, and as a factor to zoom by.
    static QPointF scrollOf(const QWheelEvent& event);
    static double zoomOf(const QWheelEvent& event);

private:
    void point(std::optional<QPointF> place);

    Workbench* m_workbench = nullptr;
    QString m_pointed;
    QPointF m_pointer;
    QPointF m_grip;
    bool m_hovering = false;
    bool m_dragging = false;
};

} // namespace tensorscope
