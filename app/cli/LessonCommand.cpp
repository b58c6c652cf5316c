#include "app/cli/LessonCommand.h"

#include "app/cli/ScriptCommand.h"
#include "app/desktop/Strings.h"
#include "app/script/Course.h"
#include "app/script/Judge.h"
#include "app/script/Markdown.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <QDir>

namespace tensorscope::cli {

namespace {

void warnOfWhatIsLeftOut(const QString& file, const Lesson& lesson, const std::vector<PosedQuestion>& questions)
{
    QStringList texts{lesson.before, lesson.after};
    for (const auto& question : questions)
        texts << question.ask << question.why << question.hints << question.choices;
    const MarkdownReader reader{.folder = QFileInfo(file).absolutePath(),
        .refused = [&](const QString& message) { printError(QString(file + ": " + message).toStdString()); }};
    for (const auto& text : texts)
        htmlOfMarkdown(text, reader);
}

class LessonChecker {
public:
    LessonChecker(const Options& options, ScriptHost& host) : m_options(options), m_host(host) {}

    /// Gives its console, and each question with its answer.
    Json check(const QString& file)
    {
        const auto lesson = readLesson(file);
        Script script(m_host);
        Json result{{"console", runCode(m_options, file, lesson, script)}, {"questions", Json::array()}};
        const auto posed = pose(lesson.questions, script);
        for (std::size_t i = 0; i < posed.size(); ++i)
            result["questions"].push_back(answerOf(file, lesson.questions[i], posed[i]));
        warnOfWhatIsLeftOut(file, lesson, posed);
        return result;
    }

    /// Of each stated answer that is not its check's.
    const std::vector<std::string>& differences() const { return m_differences; }

private:
    Json answerOf(const QString& file, const Question& question, const PosedQuestion& posed)
    {
        const auto place = fmt::format("{}:{}", file.toStdString(), question.line);
        const auto right = posed.right.text.simplified().toStdString();
        if (posed.right.failed)
            fail("{}: {}", place, right);
        const bool agrees =
            question.stated.isEmpty() || m_judge(question.stated, posed).verdict == Judgement::Verdict::Right;
        if (!agrees)
            m_differences.push_back(fmt::format(
                "{}: the stated answer is {}, but the check gives {}", place, question.stated.toStdString(), right));
        Json answer{{"ask", posed.ask.toStdString()}, {"answer", posed.right.numbers}, {"agrees", agrees}};
        std::string words;
        if (!posed.choices.isEmpty()) {
            words = posed.choices[static_cast<qsizetype>(posed.right.numbers.front())].toStdString();
            answer["answer"] = right;
            answer["choice"] = words;
        }
        if (!m_options.json)
            printLine(fmt::format("{} → {}{}{}", posed.ask.toStdString(), right, words.empty() ? "" : ": ", words));
        return answer;
    }

    const Options& m_options;
    ScriptHost& m_host;
    Judge m_judge;
    std::vector<std::string> m_differences;
};

/// Goes on past a lesson that fails, and gives how many did.
std::int64_t checkCourse(const Options& options, LessonChecker& checker, Json& lessons)
{
    const QDir folder(fromPath(options.model));
    const auto files = lessonsIn(folder.path());
    if (files.isEmpty())
        fail("{}: the folder has no lesson, which is a .md file with a block marked formula or js", options.model);
    std::int64_t failures = 0;
    for (const auto& file : files) {
        const auto name = QFileInfo(file).fileName();
        if (!options.json && !lessons.empty())
            printLine();
        if (!options.json)
            printLine(name.toStdString());
        Json lesson{{"file", name.toStdString()}};
        try {
            lesson.update(checker.check(folder.filePath(name)));
        } catch (const Error& error) {
            printError(error.what());
            lesson["error"] = error.what();
            ++failures;
        }
        lessons.push_back(lesson);
    }
    return failures;
}

} // namespace

void checkLessons(const Options& options, ScriptHost& host, Json result)
{
    LessonChecker checker(options, host);
    std::int64_t failures = 0;
    if (QFileInfo(fromPath(options.model)).isDir())
        failures = checkCourse(options, checker, result["lessons"]);
    else
        result.update(checker.check(fromPath(options.model)));
    if (options.json)
        printJson(result);
    // The last is the message with which the command ends.
    const auto& differences = checker.differences();
    for (std::size_t i = 0; i + (failures > 0 ? 0 : 1) < differences.size(); ++i)
        printError(differences[i]);
    if (failures > 0)
        fail("{}: {} failed", options.model, plural(failures, "lesson"));
    if (!differences.empty())
        throw Difference(differences.back());
}

} // namespace tensorscope::cli
