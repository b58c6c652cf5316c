#include "app/cli/ScriptCommand.h"

#include "app/cli/LessonCommand.h"
#include "app/desktop/Strings.h"
#include "app/script/Course.h"

#include <nlohmann/json.hpp>

#include <QCoreApplication>
#include <QFileInfo>

#include <clocale>

namespace tensorscope::cli {

Lesson scriptOf(const QString& file)
{
    return {.code = readScriptText(file), .language = languageOfFile(file)};
}

Request requestOf(const Options& options, const QString& file, const Lesson& program)
{
    Request request{.text = program.code,
        .language = program.language,
        .folder = QFileInfo(file).absolutePath(),
        .backend = options.backend,
        .wantsGraph = program.codeLine > 0 || program.language != Language::JavaScript};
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
    request.file = QFileInfo(file).absoluteFilePath();
    return request;
}

Outcome outcomeOf(const Request& request, const QString& file, const Lesson& program, Script& script)
{
    auto outcome = script.run(request);
    if (!outcome.error.isEmpty())
        fail("{}{}: {}", file.toStdString(),
            outcome.errorLine > 0 ? fmt::format(":{}", outcome.errorLine + program.codeLine) : "",
            outcome.error.toStdString());
    return outcome;
}

Json runCode(const Options& options, const QString& file, const Lesson& program, Script& script)
{
    auto request = requestOf(options, file, program);
    const auto console = std::make_shared<Json>(Json::array());
    request.print = [&options, console](const ConsoleLine& line) {
        if (line.kind == ConsoleLine::Kind::Warning)
            printError(line.text.toStdString());
        else if (options.json)
            console->push_back(line.text.toStdString());
        else
            for (const auto& part : line.text.split('\n'))
                printLine(QString(part).replace('\t', "    ").toStdString());
    };
    outcomeOf(request, file, program, script);
    if (program.language == Language::Formula)
        script.evaluate("__formula.print()");
    return *console;
}

void runScript(const Options& options)
{
    std::string name = "tensorscope-cli";
    auto* argument = name.data();
    int count = 1;
    const QCoreApplication application(count, &argument);
    std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe): no other thread has started

    ScriptHost host(options.threads);
    Json result{{"backend", familyOf(host.backend(options.backend).info())}, {"precision", options.precision}};
    if (!host.whyNoGpu().empty())
        printError(host.whyNoGpu());
    const auto file = fromPath(options.model);
    if (isLessonOrCourse(file) || QFileInfo(file).isDir()) {
        checkLessons(options, host, result);
        return;
    }
    Script script(host);
    result["console"] = runCode(options, file, scriptOf(file), script);
    result["questions"] = Json::array();
    if (options.json)
        printJson(result);
}

} // namespace tensorscope::cli
