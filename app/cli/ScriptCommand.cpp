#include "app/cli/Options.h"
#include "app/cli/Output.h"
#include "app/desktop/Strings.h"
#include "app/script/Formulas.h"
#include "app/script/Lesson.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <QCoreApplication>
#include <QFileInfo>

#include <clocale>

namespace tensorscope::cli {

namespace {

[[noreturn]] void failAt(const std::string& file, int line, const QString& message)
{
    fail("{}{}: {}", file, line > 0 ? fmt::format(":{}", line) : "", message.toStdString());
}

Lesson scriptOf(const std::string& file)
{
    const auto text = readScriptText(fromPath(file));
    const auto suffix = QFileInfo(fromPath(file)).suffix().toLower();
    try {
        return suffix == "md"
            ? parseLesson(text)
            : Lesson{.code = text, .language = suffix == "formula" ? Language::Formula : Language::JavaScript};
    } catch (const LineError& error) {
        failAt(file, error.line(), toQt(error.what()));
    }
}

Request requestOf(const Options& options, const Lesson& program)
{
    Request request{.text = program.code,
        .language = program.language,
        .folder = QFileInfo(fromPath(options.model)).absolutePath(),
        .backend = options.backend,
        .wantsGraph = program.codeLine > 0 || program.language == Language::Formula};
    for (const auto& path : options.paths)
        request.allowed.push_back(fromPath(path));
    // A file that is named on the command line is one that the user points to.
    for (const auto& argument : options.arguments) {
        request.arguments.push_back(toQt(argument));
        if (const QFileInfo path(toQt(argument)); path.isAbsolute() || path.exists())
            request.allowed.push_back(toQt(argument));
    }
    request.precision = precisionNamed(options.precision);
    request.overwrites = options.overwrite;
    return request;
}

/// Gives each question with its answer, and notes the first whose stated answer is another.
Json answersOf(const Options& options, const Lesson& lesson, Script& script, std::string& difference)
{
    auto answers = Json::array();
    for (const auto& question : lesson.questions) {
        const auto posed = pose(question, script);
        if (posed.right.failed || posed.right.numbers.empty())
            failAt(options.model, question.line, posed.right.failed ? posed.right.text : "its check gives no number");
        const bool agrees = question.stated.empty() || isCloseEnough(question.stated, posed.right.numbers);
        if (!agrees && difference.empty())
            difference = fmt::format("{}:{}: the stated answer is {}, but the check gives {}", options.model,
                question.line, fmt::join(question.stated, ", "), posed.right.text.toStdString());
        answers.push_back({{"ask", posed.ask.toStdString()}, {"answer", posed.right.numbers}, {"agrees", agrees}});
        if (!options.json)
            printLine(fmt::format("{} → {}", posed.ask.toStdString(), posed.right.text.simplified().toStdString()));
    }
    return answers;
}

} // namespace

void runScript(const Options& options)
{
    std::string name = "tensorscope-cli";
    auto* argument = name.data();
    int count = 1;
    const QCoreApplication application(count, &argument);
    std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe): no other thread has started

    const auto program = scriptOf(options.model);
    auto request = requestOf(options, program);
    auto console = Json::array();
    request.print = [&](const ConsoleLine& line) {
        if (line.kind == ConsoleLine::Kind::Warning)
            printError(line.text.toStdString());
        else if (options.json)
            console.push_back(line.text.toStdString());
        else
            for (const auto& part : line.text.split('\n'))
                printLine(QString(part).replace('\t', "    ").toStdString());
    };
    ScriptHost host(options.threads);
    host.backend(options.backend);
    if (!host.whyNoGpu().empty())
        printError(host.whyNoGpu());
    Script script(host);
    if (const auto outcome = script.run(request); !outcome.error.isEmpty())
        failAt(options.model, outcome.errorLine > 0 ? outcome.errorLine + program.codeLine : 0, outcome.error);
    if (program.language == Language::Formula)
        script.evaluate("__formula.print()");

    std::string difference;
    const auto answers = answersOf(options, program, script, difference);
    if (options.json)
        printJson({{"backend", familyOf(host.backend(options.backend).info())}, {"precision", options.precision},
            {"console", console}, {"questions", answers}});
    if (!difference.empty())
        throw Difference(difference);
}

} // namespace tensorscope::cli
