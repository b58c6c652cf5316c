#include "app/media/DetectionPainter.h"

#include "app/desktop/Strings.h"
#include "app/media/Palette.h"

#include <QPainter>

#include <ranges>

namespace tensorscope {
namespace {

/// They lie on a photograph, so they are the same in either theme.
QColor colourOfClass(std::int64_t index)
{
    constexpr QRgb colours[]{0xffb454, 0x4cc9ff, 0x62e39a, 0xff7aa8, 0xb99aff, 0xf4e65a, 0x45e0d0, 0xff8566};
    return colours[static_cast<std::size_t>(index < 0 ? 1 : index) % std::size(colours)];
}

const QColor outlineShade(0, 0, 0, 130);

void paintMask(QPainter& painter, const QRectF& area, const Data& mask)
{
    QImage tints(static_cast<int>(mask.shape()[1]), static_cast<int>(mask.shape()[0]), QImage::Format_ARGB32);
    for (int cell = 0; const auto index : mask.values<std::int32_t>()) {
        // The ground is dimmed, so that what was found stands out even where it has its tint's colour.
        const auto tint = index == 0 ? QColor(0, 0, 0, 120) : withAlpha(colourOfClass(index), 0.4);
        tints.setPixelColor(cell % tints.width(), cell / tints.width(), tint);
        ++cell;
    }
    painter.drawImage(area, tints);
}

QString captionOf(const Detections::Box& box, const Labels& labels)
{
    QStringList words;
    if (box.classIndex >= 0) {
        const bool isNamed = box.classIndex < std::ssize(labels) && !labels[box.classIndex].empty();
        words.push_back(isNamed ? toQt(labels[box.classIndex]) : QString("Class %1").arg(box.classIndex));
    }
    if (box.score >= 0)
        words.push_back(QString::number(100 * box.score, 'f', 0) + '%');
    return words.join(' ');
}

void paintBoxes(QPainter& painter, const QRectF& area, const QTransform& onArea, const DetectionScene& scene)
{
    const auto placeOf = [&](const Detections::Box& box) {
        return onArea.mapRect(box.place) & area.adjusted(1, 1, -1, -1);
    };
    painter.setBrush(Qt::NoBrush);
    for (const auto& box : std::views::reverse(scene.findings.boxes)) {
        for (const auto& pen : {QPen(outlineShade, 3.5), QPen(colourOfClass(box.classIndex), 1.75)}) {
            painter.setPen(pen);
            painter.drawRoundedRect(placeOf(box), 2, 2);
        }
    }
    // The best box has the first claim to room for its caption.
    painter.setFont(textFont(11, QFont::DemiBold));
    std::vector<QRectF> taken;
    for (const auto& box : scene.findings.boxes) {
        const auto text = painter.fontMetrics().elidedText(
            captionOf(box, scene.labels), Qt::ElideMiddle, static_cast<int>(area.width()) - 10);
        QRectF tag(0, 0, painter.fontMetrics().horizontalAdvance(text) + 10, 16);
        tag.moveLeft(std::max(area.left(), std::min(placeOf(box).left() - 1, area.right() - tag.width())));
        tag.moveTop(std::max(area.top(), placeOf(box).top() - tag.height()));
        if (text.isEmpty() || std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(tag); }))
            continue;
        taken.push_back(tag);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colourOfClass(box.classIndex));
        painter.drawRoundedRect(tag, 2, 2);
        painter.setPen(Qt::black);
        painter.drawText(tag, Qt::AlignCenter, text);
    }
}

void paintPoints(QPainter& painter, const QRectF& area, const QTransform& onArea, const Detections& found)
{
    for (const auto& pen : {QPen(outlineShade, 3.5), QPen(colourOfClass(1), 1.75)}) {
        painter.setPen(pen);
        for (const auto& [from, to] : found.bones) {
            if (found.points.contains(from) && found.points.contains(to))
                painter.drawLine(onArea.map(found.points.at(from)), onArea.map(found.points.at(to)));
        }
    }
    const bool areDense = found.points.size() > 60;
    const auto radius = areDense ? std::max(area.width() / 320, 1.25) : area.width() > 320 ? 3.5 : 2.5;
    painter.setPen(QPen(outlineShade, areDense ? 0.5 : 1));
    painter.setBrush(areDense ? colourOfClass(1) : QColor(Qt::white));
    for (const auto& [number, place] : found.points)
        painter.drawEllipse(onArea.map(place), radius, radius);
}

} // namespace

void paintDetections(QPainter& painter, const QRectF& area, const DetectionScene& scene)
{
    painter.save();
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setClipRect(area, Qt::IntersectClip);
    painter.drawImage(area, scene.picture);
    if (scene.findings.mask.size() > 0)
        paintMask(painter, area, scene.findings.mask);
    const auto onArea = QTransform::fromTranslate(area.x(), area.y()).scale(area.width(), area.height());
    paintBoxes(painter, area, onArea, scene);
    paintPoints(painter, area, onArea, scene.findings);
    painter.restore();
}

} // namespace tensorscope
