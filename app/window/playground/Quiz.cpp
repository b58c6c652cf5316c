#include "app/window/playground/Quiz.h"

#include "app/desktop/Strings.h"
#include "app/media/Palette.h"
#include "core/inspect/Figures.h"

#include <QTextBlock>
#include <QTextDocument>
#include <QTextList>

namespace tensorscope {

namespace {

QString htmlOfFragment(const QTextFragment& fragment, bool isCode)
{
    const auto format = fragment.charFormat();
    if (format.isImageFormat())
        return {};
    auto html = fragment.text().toHtmlEscaped();
    if (isCode || format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies))
        html = QString("<span style=\"font-family: '%1'; white-space: pre-wrap\">%2</span>")
                   .arg(figureFont(12).family(), html);
    html = format.fontItalic() ? "<i>" + html + "</i>" : html;
    return format.fontWeight() > QFont::Normal ? "<b>" + html + "</b>" : html;
}

QString htmlOf(const QString& markdown)
{
    QTextDocument document;
    document.setMarkdown(markdown,
        QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) | QTextDocument::MarkdownNoHTML);
    QString html;
    for (auto block = document.begin(); block.isValid(); block = block.next()) {
        const bool isCode = block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
        QString inside;
        for (auto part = block.begin(); !part.atEnd(); ++part)
            inside += htmlOfFragment(part.fragment(), isCode);
        const auto* list = block.textList();
        if (list != nullptr)
            inside.prepend(
                (list->format().style() == QTextListFormat::ListDecimal ? list->itemText(block) : "•") + "&nbsp;");
        if (!inside.isEmpty())
            html += QString("<p style=\"margin: %1px 0 0 %2px; text-indent: -%2px\">%3</p>")
                        .arg(QString::number(html.isEmpty() || isCode ? 0
                                     : list != nullptr                ? 3
                                                                      : 8),
                            list != nullptr ? "11" : "0", inside);
    }
    return html;
}

} // namespace

Quiz::Quiz(ScriptDocument& scriptDocument, ScriptRunner& runner) : m_scriptDocument(scriptDocument), m_runner(runner)
{
    connect(&scriptDocument, &ScriptDocument::replaced, this, &Quiz::lessonChanged);
    connect(&runner, &ScriptRunner::lastRunChanged, this, &Quiz::refresh);
}

void Quiz::refresh()
{
    const auto& scriptRun = m_runner.lastRun();
    // While the code is broken, the questions stay as they were.
    if (scriptRun && !scriptRun->outcome.error.isEmpty())
        return;
    for (const auto& [posed, verdict] : std::exchange(m_questions, {})) {
        if (verdict == Right || verdict == Shown)
            m_verdicts[posed.ask + posed.right.text] = verdict;
    }
    for (const auto& posed : scriptRun ? std::span(scriptRun->questions) : std::span<const PosedQuestion>()) {
        const auto known = m_verdicts.find(posed.ask + posed.right.text);
        m_questions.emplace_back(posed, known != m_verdicts.end() ? known->second : Open);
    }
    Q_EMIT changed();
}

void Quiz::answer(int question, const QString& text)
{
    if (question < 0 || question >= std::ssize(m_questions))
        return;
    auto& [posed, verdict] = m_questions[question];
    auto numbers = numbersTyped(text);
    // Where one number is asked for, a comma is a decimal one.
    if (posed.right.numbers.size() == 1 && text.count(',') == 1)
        numbers = numbersTyped(QString(text).replace(',', '.'));
    verdict = text.isEmpty()                                        ? Open
        : !numbers || numbers->size() != posed.right.numbers.size() ? Unreadable
        : isCloseEnough(*numbers, posed.right.numbers)              ? Right
                                                                    : Wrong;
    Q_EMIT changed();
}

void Quiz::reveal(int question)
{
    if (question >= 0 && question < std::ssize(m_questions))
        m_questions[question].second = Shown;
    Q_EMIT changed();
}

QString Quiz::before() const
{
    return htmlOf(m_scriptDocument.lesson().before);
}

QString Quiz::after() const
{
    return htmlOf(m_scriptDocument.lesson().after);
}

QList<QuizQuestion> Quiz::questions() const
{
    QList<QuizQuestion> list;
    for (const auto& [posed, verdict] : m_questions) {
        const auto count = std::ssize(posed.right.numbers);
        const auto note = posed.right.failed ? "It cannot be checked against this code: `" + posed.right.text + '`'
            : verdict == Unreadable
            ? toQt("Type " + plural(count, "number") + (count > 1 ? ", with commas between." : "."))
            : verdict == Wrong ? "Not yet. Try again, or step (F10) and watch."
            : verdict == Shown ? "It is **" + posed.right.text.simplified() + "**. " + posed.why
            : verdict == Right ? posed.why
                               : QString();
        list.push_back({htmlOf(posed.ask), static_cast<int>(verdict), htmlOf(note)});
        if (verdict != Right && verdict != Shown && !posed.right.failed)
            break;
    }
    return list;
}

} // namespace tensorscope
