#include "app/media/CardPicture.h"

#include "app/desktop/Strings.h"
#include "app/media/PlotPainter.h"
#include "app/media/Typesetting.h"

#include <QPainter>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr double cardMargin = 14;
constexpr double cardGap = 10;

/// Puts one thing under another.
class CardColumn {
public:
    CardColumn(QPainter& painter, const Palette& palette, double width, double density)
        : m_painter(painter), m_palette(palette), m_room(width - 2 * cardMargin), m_density(density)
    {
    }

    CardPicture::Painted finish() { return {m_top + cardMargin - cardGap, std::move(m_tiles)}; }

    void write(const std::string& text, const QFont& font, const QColor& colour, double below = cardGap)
    {
        if (text.empty())
            return;
        constexpr double tallest = 1e4;
        QRectF used;
        m_painter.setFont(font);
        m_painter.setPen(colour);
        m_painter.drawText(QRectF(cardMargin, m_top, m_room, tallest), Qt::TextWordWrap, toQt(text), &used);
        m_top += used.height() + below;
    }

    void rule(const Card& card)
    {
        equation(card.result, card.formula.forward, m_palette.text);
        for (const auto& [gradient, value] : card.shownRules())
            equation(gradient, value, m_palette.orange);
        write(toQt(card.formula.words).trimmed().toStdString(), textFont(13), m_palette.muted);
    }

    void scalar(const ScalarTerm& term, double height)
    {
        write("To " + term.name + ": what arrived × the slope", textFont(13, QFont::DemiBold), m_palette.muted, 4);
        write(term.product.empty() ? "" : term.product + " = " + term.result, figureFont(14), m_palette.text, 4);
        write(term.check.empty() ? ""
                                 : (term.agrees           ? "✓ "
                                           : term.differs ? "✕ "
                                                          : "")
                    + term.check,
            figureFont(12),
            term.agrees        ? m_palette.green
                : term.differs ? m_palette.red
                               : m_palette.muted,
            6);
        m_painter.save();
        PlotPainter(*term.plot, m_palette, {cardMargin, m_top, m_room, height}).paint(m_painter);
        m_painter.restore();
        m_top += height + cardGap;
    }

    void section(const CardSection& section)
    {
        write(section.title, textFont(13, QFont::DemiBold), m_palette.muted, 6);
        write(section.text, textFont(13), m_palette.text, 6);
        QPointF corner(cardMargin, m_top);
        for (const auto& each : section.tiles)
            corner = tile(each, corner);
        for (const auto& [from, figure, arrived] : section.shares)
            write(fmt::format("{} {}:  {}", arrived ? "●" : "○", from, figure), figureFont(12),
                arrived ? m_palette.text : m_palette.muted, 4);
        m_top += 4;
    }

private:
    /// Shrinks what is wider than the room.
    void equation(const std::string& subject, const std::string& value, const QColor& colour)
    {
        constexpr double size = 19;
        const auto left = typeset(toQt(subject), size);
        const auto right = typeset(toQt(" = " + value), size);
        const auto factor = std::min(1.0, m_room / (left.width + right.width));
        m_top += factor * std::max(left.ascent, right.ascent);
        m_painter.save();
        m_painter.translate(cardMargin, m_top);
        m_painter.scale(factor, factor);
        left.paint(m_painter, colour);
        m_painter.translate(left.width, 0);
        right.paint(m_painter, m_palette.text);
        m_painter.restore();
        m_top += factor * std::max(left.descent, right.descent) + cardGap;
    }

    /// Gives the next one's corner.
    QPointF tile(const Tile& tile, QPointF corner)
    {
        constexpr double labelHeight = 24;
        const TilePicture picture(tile, (m_room - 2 * cardMargin) / 3, m_room, 1);
        const auto symbol = typeset(toQt(tile.label()), 15);
        const auto caption = toQt(tile.caption);
        const auto joint = tile.joint.empty() ? 0 : 48;
        const auto width = std::max(
            picture.size().width(), symbol.width + 6 + QFontMetricsF(figureFont(11)).horizontalAdvance(caption));
        if (corner.x() > cardMargin && corner.x() + joint + width > cardMargin + m_room)
            corner = {cardMargin, m_top};
        m_painter.setFont(textFont(15));
        m_painter.setPen(m_palette.muted);
        m_painter.drawText(QRectF(corner + QPointF(0, labelHeight), QSizeF(joint - cardGap, picture.area().height())),
            Qt::AlignCenter, toQt(tile.joint));
        corner.rx() += joint;
        m_painter.save();
        m_painter.translate(corner + QPointF(0, labelHeight - 8));
        symbol.paint(m_painter, tile.symbol.starts_with('@') ? m_palette.orange : m_palette.text);
        m_painter.setFont(figureFont(11));
        m_painter.setPen(m_palette.muted);
        m_painter.drawText(QPointF(symbol.width + 6, 0), caption);
        m_painter.translate(0, 8);
        picture.paint(m_painter, m_palette, m_density);
        m_painter.restore();
        m_tiles.emplace_back(corner + QPointF(0, labelHeight), picture);
        m_top = std::max(m_top, corner.y() + labelHeight + picture.size().height() + cardGap);
        return corner + QPointF(width + cardMargin, 0);
    }

    QPainter& m_painter;
    const Palette& m_palette;
    double m_room;
    double m_density;
    double m_top = cardMargin;
    std::vector<std::pair<QPointF, TilePicture>> m_tiles;
};

} // namespace

CardPicture::Painted CardPicture::paint(QPainter& painter, const Palette& palette, double width, double density) const
{
    constexpr qsizetype longestTitle = 44;
    CardColumn column(painter, palette, width, density);
    const auto name = toQt(title);
    column.write(name.size() > longestTitle ? "…" + name.right(longestTitle).toStdString() : title,
        textFont(16, QFont::DemiBold), palette.text, 2);
    column.write(position, figureFont(12), card.isForward ? palette.blue : palette.orange, cardMargin);
    column.rule(card);
    for (const auto& term : scalars)
        column.scalar(term, scalars.size() > 1 ? 130 : 200);
    for (const auto& section : card.sections) {
        if (scalars.empty() || !section.shares.empty())
            column.section(section);
    }
    for (const auto& line : sums)
        column.write(line.text(), figureFont(13), palette.text);
    return column.finish();
}

double CardPicture::heightFor(double width) const
{
    QImage speck(1, 1, QImage::Format_RGB32);
    QPainter painter(&speck);
    return std::ceil(paint(painter, Palette::of(false), width, 0.1).height);
}

CardPicture pictureOf(Session& session, Card card, const Analyser& analyser)
{
    const auto& analysis = session.analysis();
    const auto entry = analysis.outline->entryOf(card.layer);
    CardPicture picture{entry == noEntry ? "" : analysis.outline->path(entry), card.position(analysis)};
    if (analysis.presentation.showsValues && !card.isForward && card.primitive < 0)
        picture.scalars = chainRuleOf(session, session.snapshot(), card.layer, analyser);
    picture.card = std::move(card);
    return picture;
}

} // namespace tensorscope
