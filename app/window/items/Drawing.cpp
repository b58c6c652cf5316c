#include "app/window/items/Drawing.h"

#include <QGuiApplication>
#include <QQmlEngine>
#include <QStyleHints>

#include <cmath>

namespace tensorscope {

Drawing::Drawing()
{
    setAcceptHoverEvents(true);
    setAcceptedMouseButtons(Qt::LeftButton | Qt::RightButton | Qt::MiddleButton);
}

void Drawing::classBegin()
{
    QQuickPaintedItem::classBegin();
    m_workbench = qmlEngine(this)->singletonInstance<Workbench*>(qmlTypeId("Tensorscope.App", 1, 0, "Workbench"));
    connect(m_workbench->preferences(), &Preferences::themeChanged, this, &Drawing::refresh);
    attach();
}

void Drawing::refresh()
{
    update();
    if (m_hovering && !m_dragging)
        point(m_pointer);
}

void Drawing::point(std::optional<QPointF> place)
{
    const auto words = hover(place);
    if (words == m_pointed && place.value_or(m_pointer) == m_pointer)
        return;
    m_pointed = words;
    m_pointer = place.value_or(m_pointer);
    Q_EMIT pointedChanged();
}

void Drawing::hoverMoveEvent(QHoverEvent* event)
{
    m_hovering = true;
    point(event->position());
}

void Drawing::hoverLeaveEvent(QHoverEvent* /*event*/)
{
    m_hovering = false;
    point({});
}

void Drawing::mousePressEvent(QMouseEvent* event)
{
    m_grip = event->position();
    m_dragging = false;
    if (activeFocusOnTab())
        forceActiveFocus(Qt::MouseFocusReason);
}

void Drawing::mouseMoveEvent(QMouseEvent* event)
{
    const auto moved = event->position() - m_grip;
    if (!m_dragging && moved.manhattanLength() < QGuiApplication::styleHints()->startDragDistance() / 2.0)
        return;
    m_dragging = true;
    setKeepMouseGrab(true);
    m_grip = event->position();
    point({});
    drag(m_grip, moved);
}

void Drawing::mouseReleaseEvent(QMouseEvent* event)
{
    setKeepMouseGrab(false);
    if (!std::exchange(m_dragging, false))
        click(event->position(), event->button());
}

QPointF Drawing::scrollOf(const QWheelEvent& event)
{
    const auto scroll = event.pixelDelta().isNull() ? QPointF(event.angleDelta()) * 0.75 : QPointF(event.pixelDelta());
    return event.modifiers().testFlag(Qt::ShiftModifier) ? scroll.transposed() : scroll;
}

double Drawing::zoomOf(const QWheelEvent& event)
{
    return std::exp2(event.angleDelta().y() / 360.0);
}

} // namespace tensorscope
