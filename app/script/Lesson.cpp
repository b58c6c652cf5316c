#include "app/script/Lesson.h"

#include "app/desktop/Strings.h"
#include "app/script/Formulas.h"
#include "core/formats/Text.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace tensorscope {

namespace {

constexpr qsizetype mostChoices = 26;

Question questionOf(const QStringList& lines, int firstLine)
{
    static const QRegularExpression field("^(ask|check|answer|why|hint|choice):(.*)");
    QMap<QString, QStringList> fields;
    QString key;
    for (const auto& line : lines) {
        if (const auto match = field.match(line); match.hasMatch())
            fields[key = match.captured(1)].push_back(match.captured(2).trimmed());
        else if (!key.isEmpty())
            fields[key].back() += ' ' + line.trimmed();
    }
    const auto last = [&](const char* name) { return fields[name].isEmpty() ? QString() : fields[name].back(); };
    if (last("ask").isEmpty() || last("check").isEmpty())
        throw LineError(firstLine, "A question needs a line that begins with “ask:”, and one with “check:”.");
    if (fields["choice"].size() == 1 || fields["choice"].size() > mostChoices)
        throw LineError(firstLine, QString("A question has from 2 to %1 choices, or none.").arg(mostChoices));
    return {last("ask"), last("check"), last("answer"), last("why"), fields["hint"], fields["choice"], firstLine};
}

class Poser {
public:
    Poser(Script& script, std::function<bool()> isCancelled) : m_script(script), m_isCancelled(std::move(isCancelled))
    {
    }

    PosedQuestion pose(const Question& question)
    {
        PosedQuestion posed{withValues(question.ask), withValues(question.why)};
        for (const auto& hint : question.hints)
            posed.hints.push_back(withValues(hint));
        for (const auto& choice : question.choices)
            posed.choices.push_back(withValues(choice));
        posed.right = rightAnswerOf(question);
        return posed;
    }

private:
    Answer rightAnswerOf(const Question& question)
    {
        auto right = m_script.evaluate(question.check, m_isCancelled);
        if (right.failed || question.choices.isEmpty())
            return right.failed || !right.numbers.empty() ? right : Answer{"its check gives no number", true};
        for (qsizetype index = 0; index < question.choices.size(); ++index) {
            if (right.text.toUpper() == letterOfChoice(index))
                return {letterOfChoice(index), false, {static_cast<double>(index)}};
        }
        return {QString(R"(its check gives %1, and not a choice's letter from "A" to "%2")")
                    .arg(right.text.left(40), letterOfChoice(question.choices.size() - 1)),
            true};
    }

    /// In a formula the braces are LaTeX's, so there an expression is \value{…}.
    QString withValues(const QString& text, bool isFormula = false)
    {
        static const QRegularExpression inText(
            R"(`[^`]*`|\\\$|\{([^{}]+)\}|(\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)))");
        static const QRegularExpression inFormula(R"(\\value\{([^{}]+)\})");
        QString result;
        qsizetype copied = 0;
        for (const auto& match : (isFormula ? inFormula : inText).globalMatch(text)) {
            result += text.mid(copied, match.capturedStart() - copied);
            copied = match.capturedEnd();
            if (match.hasCaptured(1)) {
                const auto answer = m_script.evaluate(match.captured(1), m_isCancelled);
                const auto value = answer.failed ? "?" : answer.text.simplified();
                result += isFormula ? '{' + value + '}' : value;
            } else {
                result += match.hasCaptured(2) ? withValues(match.captured(), true) : match.captured();
            }
        }
        return result + text.mid(copied);
    }

    Script& m_script;
    std::function<bool()> m_isCancelled;
};

} // namespace

Lesson parseLesson(const QString& markdown)
{
    static const QRegularExpression opening(R"(^ {0,3}(```+|~~~+)\s*(\w*))");
    Lesson lesson;
    const auto lines = markdown.split('\n');
    for (int i = 0; i < lines.size(); ++i) {
        auto& prose = lesson.codeLine > 0 ? lesson.after : lesson.before;
        const auto fence = opening.match(lines[i]);
        if (!fence.hasMatch()) {
            if (lesson.title.isEmpty() && lines[i].startsWith("# "))
                lesson.title = lines[i].mid(2).trimmed();
            else
                prose += lines[i] + '\n';
            continue;
        }
        const auto first = i++;
        while (i < lines.size() && !lines[i].trimmed().startsWith(fence.captured(1)))
            ++i;
        if (i == lines.size())
            throw LineError(first + 1, "This block is never closed.");
        const auto inside = lines.mid(first + 1, i - first - 1);
        const auto kind = fence.captured(2).toLower();
        if (kind == "question") {
            lesson.questions.push_back(questionOf(inside, first + 1));
        } else if (lesson.codeLine == 0 && QStringList{"formula", "js", "javascript"}.contains(kind)) {
            lesson.code = inside.join('\n');
            lesson.language = kind == "formula" ? Language::Formula : Language::JavaScript;
            lesson.codeLine = first + 1;
        } else {
            prose += lines.mid(first, i - first + 1).join('\n') + '\n';
        }
    }
    if (lesson.codeLine == 0)
        throw LineError(0, "A lesson needs a block of code, marked ```formula or ```js.");
    return lesson;
}

Lesson readLesson(const QString& file)
{
    try {
        return parseLesson(readScriptText(file));
    } catch (const LineError& error) {
        fail("{}{}: {}", file.toStdString(), error.line() > 0 ? fmt::format(":{}", error.line()) : "", error.what());
    }
}

QString readScriptText(const QString& file)
{
    constexpr qint64 largestFile = 16 << 20;
    QFile source(file);
    if (QFileInfo(file).isDir() || !source.open(QIODevice::ReadOnly))
        fail("{}: cannot read it: {}", file.toStdString(),
            QFileInfo(file).isDir() ? "it is a folder" : source.errorString().toStdString());
    const auto bytes = source.read(largestFile + 1);
    if (bytes.size() > largestFile)
        fail("{}: a script or a lesson has at most 16 MiB", file.toStdString());
    return toQt(decodeText(std::as_bytes(std::span(bytes)))).replace("\r\n", "\n").replace('\r', '\n');
}

std::vector<PosedQuestion> pose(
    const std::vector<Question>& questions, Script& script, const std::function<bool()>& isCancelled)
{
    Poser poser(script, isCancelled);
    std::vector<PosedQuestion> posed;
    posed.reserve(questions.size());
    for (const auto& question : questions)
        posed.push_back(poser.pose(question));
    return posed;
}

QString letterOfChoice(qsizetype index)
{
    return QChar(static_cast<char16_t>(u'A' + index));
}

} // namespace tensorscope
