#include "app/window/items/OverlayItem.h"

#include <QPainter>
#include <QQuickWindow>

namespace tensorscope {

void OverlayItem::setOverlay(Overlay* overlay)
{
    if (m_overlay)
        m_overlay->disconnect(this);
    m_overlay = overlay;
    if (m_overlay)
        connect(m_overlay, &Overlay::changed, this, [this] { update(); });
    update();
    Q_EMIT overlayChanged();
}

void OverlayItem::paint(QPainter* painter)
{
    const auto scene = m_overlay ? m_overlay->scene() : nullptr;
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
