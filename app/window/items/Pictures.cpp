#include "app/window/items/Pictures.h"

#include <QPainter>
#include <QQuickWindow>
#include <QSvgRenderer>

namespace tensorscope {

PictureItem::PictureItem()
{
    connect(this, &PictureItem::changed, this, [this] { update(); });
}

void PictureItem::paint(QPainter* painter)
{
    auto image = m_picture.value<QmlPicture>().image;
    if (image.isNull())
        return;
    QRectF rect({}, QSizeF(image.size()).scaled(size(), m_stretched ? Qt::IgnoreAspectRatio : Qt::KeepAspectRatio));
    rect.moveCenter(boundingRect().center());
    if (const auto pixels = (rect.size() * window()->effectiveDevicePixelRatio()).toSize();
        image.width() > pixels.width())
        image = image.scaled(pixels.expandedTo({1, 1}), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    QBrush brush(image);
    brush.setTransform(QTransform::fromTranslate(rect.x(), rect.y())
            .scale(rect.width() / image.width(), rect.height() / image.height()));
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setRenderHint(QPainter::SmoothPixmapTransform, false);
    painter->setPen(Qt::NoPen);
    painter->setBrush(brush);
    painter->drawRoundedRect(rect, m_radius, m_radius);
}

IconItem::IconItem()
{
    setImplicitSize(16, 16);
    connect(this, &IconItem::changed, this, [this] { update(); });
}

void IconItem::paint(QPainter* painter)
{
    if (m_name.isEmpty())
        return;
    painter->setRenderHint(QPainter::Antialiasing);
    QSvgRenderer(":/icons/" + m_name + ".svg").render(painter, boundingRect());
    if (m_colour.alpha() > 0) {
        painter->setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter->fillRect(boundingRect().adjusted(-1, -1, 1, 1), m_colour);
    }
}

} // namespace tensorscope
