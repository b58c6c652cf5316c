#include "app/media/Palette.h"

#include <cmath>

namespace tensorscope {
namespace {

QFont font(const QStringList& families, QFont::StyleHint hint, int pixels)
{
    QFont result;
    result.setFamilies(families);
    result.setStyleHint(hint);
    result.setPixelSize(pixels);
    // Text that zooms must keep its width.
    result.setHintingPreference(QFont::PreferNoHinting);
    result.setStyleStrategy(QFont::NoSubpixelAntialias);
    return result;
}

} // namespace

const Palette& Palette::of(bool dark)
{
    static const Palette night{
        0x12141a, 0x191c24, 0x222631, 0x2c313e, 0x596178, 0xe4e7ee, 0x8b93a7, 0x5aa9ff, 0xff9d5c, 0x5fd0a0, 0xff5c72};
    static const Palette day{
        0xf1f3f7, 0xfafbfd, 0xffffff, 0xd6dae3, 0x9099ad, 0x1b1f2a, 0x5d6679, 0x1563c6, 0xae4a00, 0x0f7551, 0xc91f3a};
    return dark ? night : day;
}

QFont textFont(int pixels, QFont::Weight weight)
{
    auto result = font({"Inter"}, QFont::SansSerif, pixels);
    result.setWeight(weight);
    return result;
}

QFont figureFont(int pixels)
{
    return font({"JetBrains Mono", "DejaVu Sans Mono"}, QFont::Monospace, pixels);
}

QColor mix(const QColor& from, const QColor& to, double share)
{
    const auto between = [&](int a, int b) { return static_cast<int>(std::lround(a + (b - a) * share)); };
    return {between(from.red(), to.red()), between(from.green(), to.green()), between(from.blue(), to.blue())};
}

QColor withAlpha(QColor colour, double alpha)
{
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

QColor inkOn(const QColor& colour)
{
    return qGray(colour.rgb()) > 140 ? QColor(0x12141a) : QColor(Qt::white);
}

} // namespace tensorscope
