#include "app/media/ColourScale.h"

#include "app/media/Palette.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace tensorscope {
namespace {

/// An odd length, so that zero has an entry of its own.
using Table = std::array<QRgb, 257>;

Table interpolate(std::initializer_list<QRgb> list)
{
    const std::span stops(list);
    Table table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
        const auto place = static_cast<double>(i * (stops.size() - 1)) / (table.size() - 1);
        const auto before = std::min(static_cast<std::size_t>(place), stops.size() - 2);
        table[i] = mix(stops[before], stops[before + 1], place - static_cast<double>(before)).rgb();
    }
    return table;
}

const Table& tableFor(bool hasNegative)
{
    // Magma is by Nathaniel Smith and Stéfan van der Walt, who put it in the public domain.
    static const auto magma = interpolate({0x000004, 0x0A0822, 0x1D1147, 0x36106B, 0x51127C, 0x6A1C81, 0x832681,
        0x9C2E7F, 0xB73779, 0xD0416F, 0xE75263, 0xF56B5C, 0xFC8961, 0xFEA772, 0xFEC488, 0xFDE2A3, 0xFCFDBF});
    static const auto blueOrange =
        interpolate({0xB4DCFF, 0x5AA9FF, 0x2B6CBB, 0x1E3B63, 0x14151A, 0x5E2F1C, 0xB5522A, 0xF58C45, 0xFFD0A0});
    return hasNegative ? blueOrange : magma;
}

} // namespace

ColourScale::ColourScale(double minimum, double maximum)
{
    if (!std::isfinite(minimum) || !std::isfinite(maximum))
        return;
    m_diverging = minimum < 0 && maximum > 0;
    m_high = m_diverging ? std::max(maximum, -minimum) : maximum;
    m_low = m_diverging ? -m_high : minimum;
    if (m_low == m_high) {
        m_low = std::min(m_low, 0.0);
        m_high = m_high == 0 ? 1 : std::max(m_high, 0.0);
    }
}

ColourScale ColourScale::forMany(double minimum, double maximum, double typical, std::int64_t count)
{
    const auto limit = 4 * typical;
    if (count < 500 || !(limit > 0 && std::max(-minimum, maximum) > 1.5 * limit))
        return {minimum, maximum};
    ColourScale scale(std::max(minimum, -limit), std::min(maximum, limit));
    scale.m_saturates = true;
    return scale;
}

QRgb ColourScale::colourOf(double value) const
{
    if (!std::isfinite(value))
        return std::isnan(value) ? nanColour : infinityColour;
    // Halves, so that the widest range does not overflow.
    return colourAt((value / 2 - m_low / 2) / (m_high / 2 - m_low / 2));
}

QRgb ColourScale::colourAt(double share) const
{
    const auto& table = tableFor(m_low < 0);
    const auto last = m_low < 0 && !m_diverging ? table.size() / 2 : table.size() - 1;
    return table[share > 0 ? static_cast<std::size_t>(std::lrint(std::min(share, 1.0) * static_cast<double>(last)))
                           : 0];
}

QColor costColour(double share)
{
    return ColourScale().colourAt(0.3 + 0.52 * std::sqrt(std::clamp(share, 0.0, 1.0)));
}

} // namespace tensorscope
