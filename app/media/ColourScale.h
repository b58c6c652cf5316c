#pragma once

#include <QColor>

namespace tensorscope {

/// Colours for values, which are darkest nearest to zero: magma if none is negative, blue through black to orange,
/// centred on zero, for both signs, and the blue half of that if none is positive. NaN and the infinities have colours
/// that no map has.
class ColourScale {
public:
    static constexpr QRgb nanColour = 0xFFFF1FE0;
    static constexpr QRgb infinityColour = 0xFF35F0F0;

    /// The extremes of the finite values; NaN if there are none.
    ColourScale(double minimum = 0, double maximum = 1);

    /// For many values, of which a few outliers would leave the rest black: it ends at four times `typical`, the root
    /// mean square of the values that are not zero, if the extremes lie well beyond that.
    static ColourScale forMany(double minimum, double maximum, double typical, std::int64_t count);

    /// Whether some values lie beyond its ends, and take their colours.
    bool saturates() const { return m_saturates; }
    /// The values at the two ends.
    double low() const { return m_low; }
    double high() const { return m_high; }
    bool isDiverging() const { return m_diverging; }

    QRgb colourOf(double value) const;
    /// The colour a share of the way from low to high.
    QRgb colourAt(double share) const;

private:
    double m_low = 0;
    double m_high = 1;
    bool m_diverging = false;
    bool m_saturates = false;
};

/// The colour for a share of the greatest cost, from the part of magma that shows on both themes.
QColor costColour(double share);

} // namespace tensorscope
