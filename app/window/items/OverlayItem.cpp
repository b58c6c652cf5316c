#include "app/window/items/OverlayItem.h"

#include <QPainter>
#include <QQuickWindow>

namespace tensorscope {

OverlayItem::OverlayItem()
{
    // The button that it lies in takes the pointer.
    setAcceptHoverEvents(false);
    setAcceptedMouseButtons(Qt::NoButton);
}

void OverlayItem::paint(QPainter* painter)
{
    const auto scene = workbench().overlay()->scene();
    const auto fitted = scene ? QSizeF(scene->picture.size()).scaled(size(), Qt::KeepAspectRatio).toSize() : QSize();
    if (fitted.isEmpty())
        return;
    // A clip has hard edges, so the corners are rounded by painting with the finished picture.
    const auto ratio = window()->effectiveDevicePixelRatio();
    QImage finished(fitted * ratio, QImage::Format_RGB32);
    finished.setDevicePixelRatio(ratio);
    {
        QPainter inner(&finished);
        paintDetections(inner, QRectF({}, fitted), *scene);
    }
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(std::floor((width() - fitted.width()) / 2), std::floor((height() - fitted.height()) / 2));
    painter->setPen(Qt::NoPen);
    painter->setBrush(finished);
    painter->drawRoundedRect(QRectF({}, fitted), 6, 6);
}

} // namespace tensorscope
