#include "app/window/lessons/ProseDocument.h"

#include "app/media/Latex.h"
#include "app/script/Markdown.h"

#include <QPainter>
#include <QTextBlock>

#include <cmath>

namespace tensorscope {

namespace {

constexpr int insetProperty = QTextFormat::UserProperty;
/// STIX is smaller than Inter at the same size.
constexpr double formulaScale = 1.2;

QString styleSheetOf(const ProseDocument::Look& look)
{
    return QString(R"(
        p, ul, ol, pre, table, blockquote, div { margin-top: 0; margin-bottom: %1px }
        p, li { line-height: 112% }
        h1, h2, h3, h4, h5, h6 { font-size: %2px; font-weight: 600; margin-top: %1px; margin-bottom: 4px }
        blockquote { margin-left: 14px; margin-right: 0; color: %3 }
        strong, th { font-weight: 600 }
        code, pre { font-family: '%4'; font-size: %5px; white-space: pre-wrap }
        a { color: %6 }
        table { border-collapse: collapse; margin-top: %1px }
        th, td { border: 1px solid %7; padding: 2px 7px })")
        .arg(QString::number(qRound(0.6 * look.pixelSize)), QString::number(look.pixelSize + 1),
            look.palette.muted.name(), figureFont(look.pixelSize).family(), QString::number(look.pixelSize - 1),
            look.palette.blue.name(), look.palette.edge.name());
}

} // namespace

ProseDocument::ProseDocument(const QString& markdown, const QString& folder, const Look& look,
    const std::function<QImage(const QString&)>& pictureOf)
    : m_look(look)
{
    const MarkdownReader reader{folder,
        [this](const QString& latex, bool isDisplayed) {
            const auto formula = typesetLatex(latex, formulaScale * m_look.pixelSize, isDisplayed);
            return formula ? htmlOf({latex, *formula, {}, placeOf(*formula, isDisplayed)}) : QString();
        },
        [&](const QString& file, const QString& description) {
            const auto picture = pictureOf(file);
            return picture.isNull() ? QString() : htmlOf({description, {}, picture});
        },
        [](const QString& file) { return QUrl::fromLocalFile(file).toString(QUrl::FullyEncoded); }};
    m_document.setUndoRedoEnabled(false);
    m_document.setDocumentMargin(0);
    m_document.setIndentWidth(1.5 * look.pixelSize);
    m_document.setDefaultFont(textFont(look.pixelSize));
    m_document.setDefaultStyleSheet(styleSheetOf(look));
    m_document.setHtml(htmlOfMarkdown(markdown, reader));
    adoptFragments();
    m_document.documentLayout()->registerHandler(QTextFormat::UserObject, this);
}

QString ProseDocument::htmlOf(Inset inset)
{
    m_insets.push_back(std::move(inset));
    return QString(R"(<img src="%1">)").arg(m_insets.size() - 1);
}

void ProseDocument::adoptFragments()
{
    std::vector<std::pair<int, QTextCharFormat>> objects;
    for (auto block = m_document.begin(); block.isValid(); block = block.next()) {
        for (auto part = block.begin(); !part.atEnd(); ++part) {
            const auto fragment = part.fragment();
            auto format = fragment.charFormat();
            if (format.isAnchor()) {
                if (m_links.empty() || m_links.back().end != fragment.position())
                    m_links.push_back({format.anchorHref(), fragment.position()});
                m_links.back().end = fragment.position() + fragment.length();
            }
            if (!format.isImageFormat())
                continue;
            format.setProperty(insetProperty, format.toImageFormat().name().toInt());
            format.setObjectType(QTextFormat::UserObject);
            if (insetOf(format).place == Place::Centred)
                format.setVerticalAlignment(QTextCharFormat::AlignMiddle);
            objects.emplace_back(fragment.position(), format);
        }
    }
    QTextCursor cursor(&m_document);
    for (const auto& [position, format] : objects) {
        cursor.setPosition(position);
        cursor.setPosition(position + 1, QTextCursor::KeepAnchor);
        cursor.setCharFormat(format);
        // A line's spacing is a share of its height, which would leave a hole under a tall inset.
        if (cursor.block().length() == 2) {
            QTextBlockFormat plain;
            plain.setLineHeight(100, QTextBlockFormat::ProportionalHeight);
            cursor.mergeBlockFormat(plain);
        }
    }
    QTextBlockFormat last;
    last.setBottomMargin(0);
    cursor.movePosition(QTextCursor::End);
    cursor.mergeBlockFormat(last);
}

const ProseDocument::Inset& ProseDocument::insetOf(const QTextFormat& format) const
{
    return m_insets.at(format.intProperty(insetProperty));
}

double ProseDocument::shrinkageOf(const Inset& inset) const
{
    const auto width = inset.picture.isNull() ? inset.formula.width : inset.picture.deviceIndependentSize().width();
    return std::min(1.0, std::max(m_document.textWidth() - 1, 1.0) / std::max(width, 1.0));
}

ProseDocument::Place ProseDocument::placeOf(const Typeset& formula, bool isDisplayed) const
{
    return isDisplayed ? Place::Alone : formula.descent > 0.45 * m_look.pixelSize ? Place::Centred : Place::OnBaseline;
}

double ProseDocument::middleOfLine() const
{
    return QFontMetricsF(m_document.defaultFont()).xHeight() / 4;
}

QSizeF ProseDocument::intrinsicSize(QTextDocument* /*document*/, int /*position*/, const QTextFormat& format)
{
    const auto& inset = insetOf(format);
    if (!inset.picture.isNull())
        return inset.picture.deviceIndependentSize() * shrinkageOf(inset);
    const auto& formula = inset.formula;
    const auto height = inset.place == Place::Centred
        ? 2 * std::max(formula.ascent - middleOfLine(), formula.descent + middleOfLine())
        : formula.ascent + (inset.place == Place::Alone ? formula.descent + 4 : 0);
    return QSizeF(formula.width, height) * shrinkageOf(inset);
}

void ProseDocument::drawObject(
    QPainter* painter, const QRectF& rect, QTextDocument* /*document*/, int /*position*/, const QTextFormat& format)
{
    const auto& inset = insetOf(format);
    painter->save();
    if (inset.picture.isNull()) {
        const auto baseline = inset.place == Place::Centred ? rect.center().y() + middleOfLine()
                                                            : rect.top() + inset.formula.ascent * shrinkageOf(inset);
        painter->translate(std::round(rect.left()), std::round(baseline));
        painter->scale(shrinkageOf(inset), shrinkageOf(inset));
        inset.formula.paint(*painter, m_look.ink);
    } else {
        // A drawing with no background is usually made for paper.
        painter->fillRect(rect, Qt::white);
        const auto pixels = (rect.size() * painter->deviceTransform().m11()).toSize();
        painter->drawImage(rect, inset.picture.scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
    }
    painter->restore();
}

double ProseDocument::fit(double width)
{
    m_document.setTextWidth(width);
    return m_document.isEmpty() ? 0 : std::ceil(m_document.size().height());
}

void ProseDocument::paint(QPainter& painter, const QRectF& part, const Link* marked)
{
    QAbstractTextDocumentLayout::PaintContext context;
    context.clip = part;
    context.palette.setColor(QPalette::Text, m_look.ink);
    if (marked != nullptr) {
        auto& [cursor, format] = context.selections.emplace_back();
        cursor = QTextCursor(&m_document);
        cursor.setPosition(marked->start);
        cursor.setPosition(marked->end, QTextCursor::KeepAnchor);
        format.setBackground(withAlpha(m_look.palette.blue, 0.25));
    }
    m_document.documentLayout()->draw(&painter, context);
}

QString ProseDocument::plainText() const
{
    const auto parts = m_document.toPlainText().split(QChar::ObjectReplacementCharacter);
    QString text;
    for (qsizetype i = 0; i < parts.size(); ++i)
        text += parts[i] + (i < std::ssize(m_insets) ? m_insets[i].words : QString());
    return text;
}

} // namespace tensorscope
