#include "app/window/items/FormulaItem.h"

#include "app/desktop/Strings.h"
#include "app/media/Typesetting.h"

#include <QPainter>

namespace tensorscope {

FormulaItem::FormulaItem()
{
    setAcceptedMouseButtons(Qt::NoButton);
    connect(this, &FormulaItem::changed, this, [this] {
        const auto whole = typeset(QString(m_subject + rightSide()), m_pixelSize);
        setImplicitSize(std::ceil(whole.width) + 2, baselineOf(whole.ascent) + std::ceil(whole.descent) + 1);
        update();
    });
}

/// Gradients' rules stand side by side, so they leave room for the tallest and share a baseline.
double FormulaItem::baselineOf(double ascent) const
{
    return std::ceil(std::max(ascent, m_subject.startsWith('@') ? 1.45 * m_pixelSize : 0)) + 1;
}

QString FormulaItem::text() const
{
    return toQt(plainText((m_subject + rightSide()).toStdString()));
}

void FormulaItem::paint(QPainter* painter)
{
    const auto left = typeset(m_subject, m_pixelSize);
    const auto right = typeset(rightSide(), m_pixelSize);
    const auto factor = std::min(1.0, width() / implicitWidth());
    painter->scale(factor, factor);
    painter->translate(1, baselineOf(std::max(left.ascent, right.ascent)));
    left.paint(*painter, m_subjectColour.isValid() ? m_subjectColour : colours().text);
    painter->translate(left.width, 0);
    right.paint(*painter, colours().text);
}

} // namespace tensorscope
