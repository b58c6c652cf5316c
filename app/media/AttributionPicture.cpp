#include "app/media/AttributionPicture.h"

#include "app/media/Heatmap.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {

ColourScale attributionScale(const Data& map)
{
    std::vector<float> sizes;
    bool isSigned = false;
    for (const auto value : map.values<float>()) {
        if (std::isfinite(value))
            sizes.push_back(std::abs(value));
        isSigned = isSigned || value < 0;
    }
    if (sizes.empty())
        return {};
    std::ranges::sort(sizes);
    const auto usual = sizes[sizes.size() - 1 - sizes.size() / 200];
    const double top = usual > 0 && sizes.size() > 2000 ? usual : sizes.back();
    return {isSigned ? -top : 0, top};
}

QImage drawAttribution(const Data& map, const QImage& picture)
{
    constexpr int leastSide = 448;
    const Planes planes(map, guessAxes(map.shape()));
    const auto cells = cellsOf(planes);
    const auto heat = drawPlane(planes, 0, cells, attributionScale(map), cells.size());
    auto size = picture.isNull() ? heat.size() : picture.size();
    size *= std::max(1, leastSide / std::max(size.width(), size.height()));

    QImage result(size, QImage::Format_RGB32);
    result.fill(Qt::black);
    QPainter painter(&result);
    if (!picture.isNull()) {
        painter.drawImage(result.rect(), picture.convertToFormat(QImage::Format_Grayscale8));
        painter.setOpacity(0.62);
    }
    // A coarse map is read as regions, whose cells' edges mean nothing.
    const bool coarse = heat.width() * 4 <= picture.width();
    painter.drawImage(
        0, 0, heat.scaled(size, Qt::IgnoreAspectRatio, coarse ? Qt::SmoothTransformation : Qt::FastTransformation));
    return result;
}

} // namespace tensorscope
