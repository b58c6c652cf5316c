#include "app/media/FormulaParts.h"

#include <QFontMetricsF>
#include <QPainterPath>

#include <cmath>

namespace tensorscope {

namespace {

/// QFontMetrics' tight box always reaches the baseline, which an accent does not.
QRectF outlineOf(const Typeset::Glyphs& glyphs)
{
    QPainterPath path;
    path.addText(0, 0, glyphs.font, glyphs.text);
    return path.boundingRect();
}

Typeset bracketOf(const QString& sign, double reach, double size)
{
    const auto stretch = 2 * reach / (0.88 * size);
    if (sign.isEmpty())
        return {};
    auto glyph = glyphsOf(sign, size);
    if (stretch < 1.3)
        return glyph;
    const auto top = std::round(-mathAxis * size - reach) - 0.5;
    const auto bottom = std::round(-mathAxis * size + reach) + 0.5;
    glyph.ascent = -top;
    glyph.descent = bottom;
    if (sign != "[" && sign != "]") {
        glyph.glyphs.front().stretch = stretch;
        return glyph;
    }
    // A square bracket's stretched serifs would be slabs.
    const auto spine = std::round((sign == "[" ? 0.12 : 0.3) * size) + 0.5;
    const auto tip = spine + (sign == "[" ? 0.22 : -0.22) * size;
    return {{}, {{spine, top, spine, bottom}, {spine, top, tip, top}, {spine, bottom, tip, bottom}}, 0.46 * size, -top,
        bottom};
}

} // namespace

Typeset inkOf(const QString& text, double size, bool italic, bool bold)
{
    auto result = glyphsOf(text, size, italic);
    auto& font = result.glyphs.front().font;
    font.setBold(bold);
    const QFontMetricsF metrics(font);
    const auto ink = outlineOf(result.glyphs.front());
    result.width = std::max(metrics.horizontalAdvance(text), italic ? ink.right() : 0);
    result.ascent = std::max(0.0, -ink.top());
    result.descent = std::max(0.0, ink.bottom());
    return result;
}

Typeset padded(Typeset part, double size)
{
    part.ascent = std::max(part.ascent, 0.72 * size);
    part.descent = std::max(part.descent, 0.24 * size);
    return part;
}

Typeset withScripts(Typeset base, const Typeset& raised, const Typeset& lowered, double size)
{
    const auto right = base.width;
    auto up = std::max({0.38 * size, base.ascent - 0.34 * size, raised.descent + 0.12 * size});
    auto down = std::max({0.18 * size, base.descent - 0.06 * size, lowered.ascent - 0.36 * size});
    if (raised.width > 0 && lowered.width > 0) {
        const auto lack = std::max(0.0, 0.14 * size - (up - raised.descent + down - lowered.ascent));
        up += lack / 2;
        down += lack / 2;
    }
    if (raised.width > 0)
        base.add(raised, {right + 0.03 * size, -up});
    if (lowered.width > 0)
        base.add(lowered, {right, down});
    base.width += 0.04 * size;
    return base;
}

Typeset withLimits(const Typeset& base, const Typeset& above, const Typeset& below, double size)
{
    Typeset result{.width = std::max({base.width, above.width, below.width})};
    const auto centre = [&](const Typeset& part, double y) {
        if (part.width > 0)
            result.add(part, {(result.width - part.width) / 2, y});
    };
    centre(base, 0);
    centre(above, -base.ascent - 0.14 * size - above.descent);
    centre(below, base.descent + 0.14 * size + below.ascent);
    return result;
}

Typeset accented(Typeset base, const QString& accent, double size)
{
    const auto top = -base.ascent - 0.08 * size;
    if (accent.isEmpty()) {
        const auto y = std::floor(top) - 0.5;
        base.rules.push_back({0.08 * size, y, base.width, y});
        base.ascent = 1 - y;
        return base;
    }
    auto mark = glyphsOf(accent, accent == "→" ? 0.55 * size : size);
    const auto ink = outlineOf(mark.glyphs.front());
    mark.ascent = -ink.top();
    mark.descent = mark.width = 0;
    base.add(mark, {base.width / 2 + 0.06 * size - ink.center().x(), top - ink.bottom()});
    return base;
}

Typeset underlined(Typeset base, bool isBrace, double size)
{
    const auto rise = isBrace ? 0.18 * size : 0;
    const auto y = std::ceil(base.descent + 0.08 * size + rise) + 0.5;
    base.rules.push_back({0.5, y, base.width - 0.5, y});
    if (isBrace) {
        base.rules << QLineF(0.5, y, 0.5, y - rise) << QLineF(base.width - 0.5, y, base.width - 0.5, y - rise)
                   << QLineF(base.width / 2, y, base.width / 2, y + rise);
    }
    base.descent = y + rise + 1;
    return base;
}

Typeset bracketed(const QString& opening, const Typeset& inner, const QString& closing, double size)
{
    const auto reach = std::max(inner.ascent - mathAxis * size, inner.descent + mathAxis * size);
    auto result = bracketOf(opening, reach, size);
    result.add(inner, {result.width, 0});
    result.add(bracketOf(closing, reach, size), {result.width, 0});
    return result;
}

Typeset tabulated(const std::vector<std::vector<Typeset>>& rows, Columns columns, double size)
{
    std::vector<double> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], row[i].width);
    }
    Typeset table;
    for (const auto& row : rows) {
        auto line = padded({}, size);
        auto x = 0.1 * size;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const bool meetsNext = columns == Columns::Aligned && i % 2 == 0;
            const auto share = columns == Columns::Centred ? 0.5 : meetsNext ? 1 : 0;
            line.add(row[i], {x + share * (widths[i] - row[i].width), 0});
            x += widths[i] + (meetsNext ? 0 : 0.8 * size);
        }
        table.add(line, {0, table.descent + line.ascent + (table.descent > 0 ? 0.22 * size : 0)});
    }
    const auto height = table.descent;
    Typeset result{.width = table.width + 0.1 * size};
    result.add(table, {0, -mathAxis * size - height / 2});
    return result;
}

} // namespace tensorscope
