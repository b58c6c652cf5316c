#include "app/window/items/MinimapItem.h"

#include "app/media/GraphPainter.h"

#include <QQuickWindow>

#include <algorithm>
#include <numeric>

namespace tensorscope {

void MinimapItem::attach()
{
    const auto outdate = [this] {
        m_boxes = {};
        update();
    };
    connect(workbench().graph(), &GraphState::changed, this, outdate);
    connect(workbench().preferences(), &Preferences::themeChanged, this, outdate);
    connect(this, &QQuickItem::heightChanged, this, outdate);
    connect(workbench().graph(), &GraphState::laidOut, this, &MinimapItem::viewChanged);
    connect(this, &MinimapItem::viewChanged, this, &MinimapItem::refresh);
}

bool MinimapItem::isNeeded() const
{
    if (!workbench().graph()->isReady())
        return false;
    const auto& layout = workbench().graph()->scene().layout->layout;
    return !m_view.contains(QRectF(0, 0, layout.width, layout.height));
}

QTransform MinimapItem::toMap() const
{
    constexpr double greatestScale = 0.2;
    const auto& layout = workbench().graph()->scene().layout->layout;
    const auto across = std::min(width() / std::max(layout.width, 1.0), greatestScale);
    const auto down = std::min(height() / std::max(layout.height, 1.0), greatestScale);
    return QTransform::fromTranslate((width() - layout.width * across) / 2, (height() - layout.height * down) / 2)
        .scale(across, down);
}

void MinimapItem::drawBoxes(double pixelRatio)
{
    const auto& scene = workbench().graph()->scene();
    m_boxes = QImage((size() * pixelRatio).toSize(), QImage::Format_ARGB32_Premultiplied);
    m_boxes.setDevicePixelRatio(pixelRatio);
    m_boxes.fill(Qt::transparent);
    QPainter painter(&m_boxes);
    const auto transform = toMap();
    const QSizeF pixel(1 / transform.m11(), 1 / transform.m22());
    const auto& layout = scene.layout->layout;
    std::vector<int> all(layout.boxes.size());
    std::iota(all.begin(), all.end(), 0);
    painter.setTransform(transform);
    GraphPainter(painter, scene, colours(), 1).paintSpecks(all, pixel);
    painter.resetTransform();

    const auto mark = [&](const Rect& place, const QColor& colour) {
        const auto rect = transform.mapRect(toQt(place));
        painter.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({2, 2})), colour);
    };
    for (const auto& [entry, rect] : layout.boxes) {
        if (scene.factsAt(entry).isTroubled())
            mark(rect, colours().red);
    }
    if (const auto box = std::ranges::find(layout.boxes, scene.selected, &Box::entry); box != layout.boxes.end())
        mark(box->rect, colours().blue);
}

void MinimapItem::paint(QPainter* painter)
{
    if (!workbench().graph()->isReady() || size().isEmpty())
        return;
    if (m_boxes.isNull())
        drawBoxes(window()->effectiveDevicePixelRatio());
    painter->drawImage(0, 0, m_boxes);
    auto frame = toMap().mapRect(m_view);
    frame.setHeight(std::max(frame.height(), 4.0));
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(withAlpha(colours().text, 0.55));
    painter->setBrush(withAlpha(colours().text, 0.07));
    painter->drawRoundedRect(frame.intersected(boundingRect()).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
}

void MinimapItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    drag(place, {});
}

void MinimapItem::drag(QPointF place, QPointF /*moved*/)
{
    if (!workbench().graph()->isReady())
        return;
    auto spot = toMap().inverted().map(place);
    if (const auto across = workbench().graph()->scene().layout->layout.width; m_view.width() >= across)
        spot.setX(across / 2);
    Q_EMIT picked(spot);
}

} // namespace tensorscope
