#include "app/media/SoundPainter.h"

#include "app/media/AttributionPicture.h"
#include "app/media/Heatmap.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {
namespace {

QImage drawMatrix(const Data& matrix, const ColourScale& scale, QSize largest)
{
    const Planes planes(matrix, {.rows = 0, .columns = 1, .fixed = {0, 0}});
    return drawPlane(planes, 0, cellsOf(planes), scale, largest);
}

/// 1, 2 or 5 times a power of ten.
double roundStepFrom(double least)
{
    const auto decade = std::pow(10.0, std::floor(std::log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

} // namespace

QImage drawSpectrogram(const SoundSpan& sound)
{
    const auto& shape = sound.spectrogram.shape();
    return drawMatrix(sound.spectrogram, {0, 1}, QSize(static_cast<int>(shape[1]), static_cast<int>(shape[0])));
}

void paintTimeAxis(QPainter& painter, const QRectF& strip, double start, double seconds, const QColor& ink)
{
    const auto metrics = QFontMetricsF(painter.font());
    const auto step = roundStepFrom(seconds * metrics.horizontalAdvance("00.00 s  ") / std::max(strip.width(), 1.0));
    const auto digits = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
    const auto first = std::ceil(start / step - 1e-9);
    painter.setPen(ink);
    for (int tick = 0; seconds > 0 && (first + tick) * step <= start + seconds * (1 + 1e-9); ++tick) {
        const auto time = std::abs((first + tick) * step);
        const auto x = std::min(std::floor(strip.left() + (time - start) / seconds * strip.width()), strip.right() - 1);
        painter.fillRect(QRectF(x, strip.top(), 1, 4), ink);
        const QString text = QString::number(time, 'f', digits) + " s";
        const auto width = metrics.horizontalAdvance(text);
        const auto left = std::max(strip.left(), std::min(x - width / 2, strip.right() - width));
        painter.drawText(QPointF(left, strip.top() + 5 + metrics.ascent()), text);
    }
}

QImage drawSoundAttribution(const Data& map, const SoundSpan& sound)
{
    const QRect own(0, 0, 720, 160);
    const QRect overlaid(0, own.bottom() + 9, own.width(), 320);
    const QRect axis(0, overlaid.bottom() + 1, own.width(), 40);
    const auto& palette = Palette::of(true);
    QImage result((own | axis).size(), QImage::Format_RGB32);
    result.fill(palette.background);
    QPainter painter(&result);
    const auto grey = drawSpectrogram(sound).convertToFormat(QImage::Format_Grayscale8);
    painter.drawImage(own, grey);
    painter.drawImage(overlaid, grey);
    painter.setOpacity(0.72);
    painter.drawImage(overlaid, drawMatrix(map, attributionScale(map), overlaid.size()));
    painter.setOpacity(1);
    painter.setFont(figureFont(20));
    paintTimeAxis(painter, axis, sound.start, sound.heard.seconds(), palette.muted);
    return result;
}

} // namespace tensorscope
