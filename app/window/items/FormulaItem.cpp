#include "app/window/items/FormulaItem.h"

#include "app/media/Typesetting.h"
#include "app/session/Strings.h"

#include <QPainter>

namespace tensorscope {

FormulaItem::FormulaItem()
{
    setAcceptedMouseButtons(Qt::NoButton);
    connect(this, &FormulaItem::changed, this, [this] {
        const auto whole = typeset(QString(m_subject + rightSide()), m_pixelSize);
        setImplicitSize(std::ceil(whole.width) + 2, std::ceil(whole.ascent + whole.descent) + 2);
        update();
    });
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
    painter->translate(1, std::round(1 + std::max(left.ascent, right.ascent)));
    left.paint(*painter, m_subjectColour.isValid() ? m_subjectColour : colours().text);
    painter->translate(left.width, 0);
    right.paint(*painter, colours().text);
}

} // namespace tensorscope
