#include "app/window/playground/Highlighter.h"

#include "app/media/Palette.h"
#include "app/script/Vocabulary.h"

#include <QAbstractTextDocumentLayout>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextLayout>

namespace tensorscope {

namespace {

class Colouring : public QSyntaxHighlighter {
public:
    Colouring(QTextDocument* document, Language language, bool dark)
        : QSyntaxHighlighter(document), m_language(language), m_dark(dark)
    {
    }

protected:
    /// A block's state says what it leaves open: a comment or a long text, whose opening the next block is given.
    void highlightBlock(const QString& line) override
    {
        const auto opening = QStringList{"", "/* ", "`", R"(""" )", "''' "}.value(previousBlockState());
        const QString text = opening + line;
        const auto tokens = tokensOf(text, m_language);
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            const auto start = std::max<qsizetype>(tokens[i].start - opening.size(), 0);
            if (const auto colour = colourOf(tokens[i], i + 1 < tokens.size() && tokens[i + 1].is(u"("));
                colour.isValid())
                setFormat(static_cast<int>(start), static_cast<int>(tokens[i].end() - opening.size() - start), colour);
        }
        const auto last = tokens.empty() ? QStringView() : tokens.back().text;
        const bool inComment = last.startsWith(u"/*") && (last.size() < 4 || !last.endsWith(u"*/"));
        const bool inTemplate = !last.isEmpty() && tokens.back().kind == Token::Kind::Text
            && (last[0] == '`' || last[0] == '}') && (last.size() == 1 || !last.endsWith('`')) && !last.endsWith(u"${");
        const auto opens = [&](QStringView fence) { return last.startsWith(fence) && !last.sliced(3).endsWith(fence); };
        setCurrentBlockState(inComment ? 1 : inTemplate ? 2 : opens(uR"(""")") ? 3 : opens(u"'''") ? 4 : 0);
    }

private:
    QColor colourOf(const Token& token, bool isCalled) const
    {
        const auto& palette = Palette::of(m_dark);
        switch (token.kind) {
        case Token::Kind::Keyword:
            return palette.blue;
        case Token::Kind::Number:
            return palette.orange;
        case Token::Kind::Text:
            return palette.green;
        case Token::Kind::Comment:
            return palette.muted;
        default:
            return token.kind == Token::Kind::Word && isCalled ? QColor(m_dark ? "#c3a6ff" : "#7444d4") : QColor();
        }
    }

    Language m_language;
    bool m_dark;
};

} // namespace

Highlighter::Highlighter()
{
    connect(this, &Highlighter::changed, this, [this] {
        delete m_colouring;
        if (text() != nullptr)
            m_colouring = new Colouring(text(), language(), m_dark);
    });
}

void Highlighter::setDocument(QObject* document)
{
    m_document = qobject_cast<QQuickTextDocument*>(document);
    if (text() != nullptr) {
        connect(text()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &Highlighter::laidOut, Qt::QueuedConnection);
        connect(text(), &QTextDocument::contentsChanged, this, &Highlighter::laidOut, Qt::QueuedConnection);
    }
    Q_EMIT changed();
}

QList<QRectF> Highlighter::lines() const
{
    QList<QRectF> rects;
    for (auto block = text() != nullptr ? text()->begin() : QTextBlock(); block.isValid(); block = block.next())
        rects.push_back(text()->documentLayout()->blockBoundingRect(block));
    return rects;
}

int Highlighter::lineAt(int position) const
{
    return text() != nullptr ? text()->findBlock(position).blockNumber() + 1 : 0;
}

double Highlighter::widthOf(int line) const
{
    const auto* layout = text() != nullptr ? text()->findBlockByNumber(line - 1).layout() : nullptr;
    return layout != nullptr && layout->lineCount() > 0 ? layout->lineAt(0).naturalTextWidth() : 0;
}

int Highlighter::startOf(int line) const
{
    return text() != nullptr ? text()->findBlockByNumber(line - 1).position() : 0;
}

void Highlighter::rewrite(const QString& wanted, bool joins) const
{
    if (text() == nullptr)
        return;
    const auto shown = text()->toPlainText();
    const auto start = std::ranges::mismatch(shown, wanted).in1 - shown.begin();
    const auto kept = std::mismatch(shown.rbegin(), shown.rend() - start, wanted.rbegin(), wanted.rend() - start).first
        - shown.rbegin();
    QTextCursor cursor(text());
    if (joins)
        cursor.joinPreviousEditBlock();
    else
        cursor.beginEditBlock();
    cursor.setPosition(static_cast<int>(start));
    cursor.setPosition(static_cast<int>(shown.size() - kept), QTextCursor::KeepAnchor);
    cursor.insertText(wanted.mid(start, wanted.size() - kept - start));
    cursor.endEditBlock();
}

Suggestions Highlighter::complete(int cursor, bool eager) const
{
    const auto completion =
        completionAt(text() != nullptr ? text()->toPlainText() : QString(), cursor, language(), eager);
    QList<Choice> words;
    for (const auto& word : completion.words)
        words.push_back({word.signature, word.help, word.name});
    return {static_cast<int>(completion.start), words,
        completion.call ? completion.call->signature + " — " + completion.call->help : QString()};
}

} // namespace tensorscope
