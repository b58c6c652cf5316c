#include "app/media/Typesetting.h"

#include <QFontMetricsF>
#include <QPainter>

namespace tensorscope {

Typeset glyphsOf(const QString& text, double size, bool italic)
{
    QFont font("STIXGeneral");
    font.setStyleHint(QFont::Serif);
    font.setPixelSize(static_cast<int>(std::lround(size)));
    font.setItalic(italic);
    font.setHintingPreference(QFont::PreferNoHinting);
    const auto slant = italic ? 0.04 * size : 0;
    return {{{text, font}}, {}, QFontMetricsF(font).horizontalAdvance(text) + slant, 0.72 * size, 0.24 * size};
}

Typeset fractionOf(const Typeset& above, const Typeset& below, double size)
{
    const auto margin = 0.12 * size;
    const auto span = std::max(above.width, below.width) + 2 * margin;
    const auto bar = -std::round(mathAxis * size) - 0.5;
    Typeset result{{}, {{margin, bar, span + margin, bar}}, span + 2 * margin};
    result.add(above, {margin + (span - above.width) / 2, bar - 1 - above.descent});
    result.add(below, {margin + (span - below.width) / 2, bar + margin + 1 + below.ascent});
    return result;
}

Typeset rootOf(const Typeset& inner, double size)
{
    const auto top = -std::round(inner.ascent + 0.05 * size) - 0.5;
    const QPointF foot(0.3 * size, inner.descent / 2);
    const QPointF corner(0.55 * size, top);
    Typeset result{{},
        {{{0.1 * size, -0.3 * size}, foot}, {foot, corner}, {corner, corner + QPointF(inner.width + 2, 0)}},
        corner.x() + inner.width + 3, 1 - top};
    result.add(inner, {corner.x() + 1, 0});
    return result;
}

namespace {

class Typesetter {
public:
    explicit Typesetter(QStringView notation) : m_rest(notation) {}

    /// Up to the end, or past a closing character.
    Typeset row(double size, QChar closing = {})
    {
        Typeset result;
        while (!m_rest.isEmpty() && !takes(closing))
            result.add(scripted(size), {result.width, 0});
        return result;
    }

private:
    bool takes(QChar wanted)
    {
        const bool found = m_rest.startsWith(wanted);
        m_rest = m_rest.sliced(found ? 1 : 0);
        return found;
    }

    Typeset scripted(double size)
    {
        auto result = atom(size);
        const auto small = std::max(10.0, 0.68 * size);
        for (const auto right = result.width;;) {
            if (takes('^'))
                result.add(atom(small), {right, 0.34 * size - result.ascent});
            else if (takes('_'))
                result.add(atom(small), {right, 0.24 * size});
            else
                return result;
        }
    }

    Typeset bracketed(QChar opening, QChar closing, double size)
    {
        const auto inner = row(size, closing);
        Typeset result;
        const auto addBracket = [&](QChar bracket) {
            auto glyph = glyphsOf(bracket, size);
            const auto needed = (inner.ascent + inner.descent) / size;
            glyph.glyphs.front().stretch = needed > 1.5 ? needed : 1;
            result.add(glyph, {result.width, 0});
        };
        addBracket(opening);
        result.add(inner, {result.width, 0});
        addBracket(closing);
        return result;
    }

    Typeset command(double size)
    {
        const auto length = std::ranges::find_if(m_rest, [](QChar c) { return !c.isLetter(); }) - m_rest.begin();
        const auto word = m_rest.first(length).toString();
        m_rest = m_rest.sliced(length);
        if (word == "sqrt")
            return rootOf(atom(size), size);
        if (word != "frac")
            return glyphsOf(word, size);
        const auto above = atom(0.9 * size);
        return fractionOf(above, atom(0.9 * size), size);
    }

    Typeset atom(double size)
    {
        if (m_rest.isEmpty())
            return {};
        const auto first = m_rest.front();
        m_rest = m_rest.sliced(1);
        if (first == '{')
            return row(size, '}');
        if (first == '(' || first == u'⟨')
            return bracketed(first, first == '(' ? u')' : u'⟩', size);
        if (first == '\\')
            return command(size);
        if (first == ' ')
            return {.width = 0.22 * size};
        if (first != '@')
            return glyphsOf(first, size, first.isLetter());
        auto above = glyphsOf(QStringLiteral("∂"), 0.9 * size, true);
        above.add(
            takes('[') ? row(0.9 * size, ']') : glyphsOf(QStringLiteral("L"), 0.9 * size, true), {above.width, 0});
        auto below = glyphsOf(QStringLiteral("∂"), 0.9 * size, true);
        below.add(scripted(0.9 * size), {below.width, 0});
        return fractionOf(above, below, size);
    }

    QStringView m_rest;
};

} // namespace

void Typeset::add(const Typeset& other, QPointF place)
{
    for (auto each : other.glyphs) {
        each.place += place;
        glyphs.push_back(each);
    }
    for (const auto& rule : other.rules)
        rules.push_back(rule.translated(place));
    width = std::max(width, place.x() + other.width);
    ascent = std::max(ascent, other.ascent - place.y());
    descent = std::max(descent, other.descent + place.y());
}

void Typeset::paint(QPainter& painter, const QColor& colour) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colour);
    painter.drawLines(rules);
    for (const auto& [text, font, place, stretch] : glyphs) {
        const QPointF middle(0, mathAxis * font.pixelSize());
        painter.save();
        painter.setFont(font);
        painter.translate(place - middle);
        painter.scale(1, stretch);
        painter.drawText(middle, text);
        painter.restore();
    }
}

Typeset typeset(QStringView notation, double size)
{
    return Typesetter(notation).row(size);
}

} // namespace tensorscope
