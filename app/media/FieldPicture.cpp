#include "app/media/FieldPicture.h"

#include "app/media/Palette.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

/// For each row and column, the greatest finite magnitude along the other axes.
std::vector<float> flattened(const Data& data, const PlaneAxes& axes)
{
    const auto& shape = data.shape();
    const auto strides = contiguousStrides(shape);
    std::vector<float> plane(shape[axes.rows] * shape[axes.columns]);
    for (std::int64_t position = 0; const auto value : data.values<float>()) {
        const auto along = [&](int axis) { return position / strides[axis] % shape[axis]; };
        auto& cell = plane[along(axes.rows) * shape[axes.columns] + along(axes.columns)];
        cell = std::isfinite(value) ? std::max(cell, std::abs(value)) : cell;
        ++position;
    }
    return plane;
}

} // namespace

QImage drawField(const Data& reach, const Data& slopes, const PlaneAxes& axes, const QImage& picture)
{
    constexpr int side = 448;
    const QSize cells(static_cast<int>(reach.shape()[axes.columns]), static_cast<int>(reach.shape()[axes.rows]));
    const auto inside = flattened(reach, axes);
    const auto steepness =
        slopes.shape() == reach.shape() ? flattened(slopes, axes) : std::vector<float>(inside.size());
    const auto steepest = std::ranges::max(steepness);
    const auto& colours = Palette::of(true);
    QImage veil(cells, QImage::Format_ARGB32);
    QRect box;
    for (std::size_t i = 0; i < inside.size(); ++i) {
        const QPoint cell(static_cast<int>(i % cells.width()), static_cast<int>(i / cells.width()));
        auto glow = colours.orange;
        glow.setAlphaF(steepest > 0 ? std::min(0.9F, 1.8F * steepness[i] / steepest) : 0);
        veil.setPixelColor(cell, inside[i] > 0 ? glow : QColor(0, 0, 0, 165));
        box = inside[i] > 0 ? box.united({cell, cell}) : box;
    }

    QImage result(cells.scaled(side, side, Qt::KeepAspectRatio).expandedTo({side / 8, side / 8}), QImage::Format_RGB32);
    result.fill(Qt::darkGray);
    QPainter painter(&result);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, cells.width() > side / 4);
    if (!picture.isNull())
        painter.drawImage(result.rect(), picture.convertToFormat(QImage::Format_Grayscale8));
    painter.drawImage(result.rect(), veil);
    const auto frame =
        QTransform::fromScale(1.0 * result.width() / cells.width(), 1.0 * result.height() / cells.height())
            .mapRect(QRectF(box));
    painter.setPen(QPen(colours.blue, 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(frame.adjusted(-2, -2, 2, 2).intersected(result.rect().adjusted(2, 2, -2, -2)));
    return result;
}

} // namespace tensorscope
