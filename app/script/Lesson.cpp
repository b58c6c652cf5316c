#include "app/script/Lesson.h"

#include "app/desktop/Strings.h"
#include "app/script/Formulas.h"
#include "core/formats/Text.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

Question questionOf(const QStringList& lines, int firstLine)
{
    QMap<QString, QString> fields;
    QString key;
    for (const auto& line : lines) {
        if (const auto match = QRegularExpression("^(ask|check|answer|why):(.*)").match(line); match.hasMatch())
            fields[key = match.captured(1)] = match.captured(2).trimmed();
        else if (!key.isEmpty())
            fields[key] += ' ' + line.trimmed();
    }
    if (fields["ask"].isEmpty() || fields["check"].isEmpty())
        throw LineError(firstLine, "A question needs a line that begins with “ask:”, and one with “check:”.");
    const auto stated = fields.contains("answer") ? numbersTyped(fields["answer"]) : std::vector<double>();
    if (!stated)
        throw LineError(firstLine, "A question's answer is a number or a list of numbers.");
    return {fields["ask"], fields["check"], *stated, fields["why"], firstLine};
}

QString withValues(const QString& text, Script& script, const std::function<bool()>& isCancelled)
{
    QString result;
    qsizetype copied = 0;
    for (const auto& match : QRegularExpression(R"(`[^`]*`|\{([^{}]+)\})").globalMatch(text)) {
        if (!match.hasCaptured(1))
            continue;
        const auto answer = script.evaluate(match.captured(1), isCancelled);
        result += text.mid(copied, match.capturedStart() - copied) + (answer.failed ? "?" : answer.text.simplified());
        copied = match.capturedEnd();
    }
    return result + text.mid(copied);
}

} // namespace

Lesson parseLesson(const QString& markdown)
{
    Lesson lesson;
    const auto lines = markdown.split('\n');
    for (int i = 0; i < lines.size(); ++i) {
        auto& prose = lesson.codeLine > 0 ? lesson.after : lesson.before;
        const auto fence = QRegularExpression(R"(^ {0,3}(```+|~~~+)\s*(\w*))").match(lines[i]);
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

QStringList builtInLessons()
{
    QStringList files;
    for (const auto& entry : QDir(":/lessons").entryInfoList({"*.md"}, QDir::Files, QDir::Name))
        files.push_back(entry.filePath());
    return files;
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

PosedQuestion pose(const Question& question, Script& script, const std::function<bool()>& isCancelled)
{
    return {withValues(question.ask, script, isCancelled), withValues(question.why, script, isCancelled),
        script.evaluate(question.check, isCancelled)};
}

std::optional<std::vector<double>> numbersTyped(const QString& text)
{
    std::vector<double> numbers;
    auto plain = text;
    plain.replace("−", "-").replace(QRegularExpression(R"(\s*/\s*)"), "/");
    for (const auto& part : plain.split(QRegularExpression(R"([\s,;×x\[\]()]+)"), Qt::SkipEmptyParts)) {
        bool isNumber = false;
        bool hasDivisor = true;
        const auto divisor = part.contains('/') ? part.section('/', 1).toDouble(&hasDivisor) : 1;
        numbers.push_back(part.section('/', 0, 0).toDouble(&isNumber) / divisor);
        if (!isNumber || !hasDivisor)
            return std::nullopt;
    }
    return numbers.empty() ? std::nullopt : std::optional(numbers);
}

bool isCloseEnough(std::span<const double> given, std::span<const double> right)
{
    return std::ranges::equal(given, right, [](double a, double b) {
        // float32 leaves a trace where the answer is nought.
        if (a == 0)
            return std::abs(b) < 1e-6;
        if (b == std::round(b) && a == std::round(a))
            return a == b;
        const auto rounding = std::min(0.005, 0.5 * std::pow(10.0, std::floor(std::log10(std::abs(b))) - 1));
        return std::abs(a - b) <= std::max(0.01 * std::abs(b), 1.001 * rounding);
    });
}

} // namespace tensorscope
