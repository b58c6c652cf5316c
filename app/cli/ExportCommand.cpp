#include "app/cli/Fonts.h"
#include "app/cli/Interruption.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/cli/ScriptCommand.h"
#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "app/page/Animation.h"
#include "app/page/Page.h"
#include "app/script/Course.h"
#include "app/script/TraceAnalysis.h"
#include "core/formats/Files.h"
#include "core/inspect/Figures.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <clocale>

namespace tensorscope::cli {
namespace {

void saveWalk(Session* session, PageRequest request, const Options& options)
{
    if (session != nullptr && options.expand != "auto")
        request.walk.expansion = Expansion(session->analysis().outline->entries().size(), options.expand == "all");
    request.isDark = options.theme == "dark";
    request.walk.goesBackward = !options.forwardOnly;
    Interruption interruption;
    request.walk.progress = interruption.progress();
    const bool isPage = extensionOf(options.out) == ".html";
    if (!isPage && session == nullptr)
        fail("{}: it makes no graph, so it has no steps to animate", options.model);
    const auto bytes =
        isPage ? pageOf(session, request) : animationOf(*session, request.walk, Palette::of(request.isDark));
    writeFile(outputAt(options.out, options), bytes);
    if (options.json)
        printJson({{"file", options.out}, {"bytes", bytes.size()}});
    else
        printLine(fmt::format("Saved {} ({})", options.out, bytesText(static_cast<double>(bytes.size()))));
}

void exportScript(const Options& options, const QString& file)
{
    const bool isLesson = isLessonOrCourse(file);
    const auto program = isLesson ? readLesson(file) : scriptOf(file);
    ScriptHost host(options.threads);
    Script script(host);
    auto request = requestOf(options, file, program);
    request.wantsGraph = true;
    request.writes = false;
    auto outcome = outcomeOf(request, file, program, script);
    PageRequest page{(isLesson ? program.title : QFileInfo(file).fileName()).toStdString(), {analyserOf(host)},
        PageScript{program, request.folder, pose(program.questions, script), outcome.report}};
    for (std::size_t i = 0; i < program.questions.size(); ++i) {
        if (const auto& right = page.script->questions[i].right; right.failed)
            fail("{}:{}: {}", options.model, program.questions[i].line, right.text.toStdString());
    }
    const auto analysis = analyseTrace(outcome, toQt(page.title), host);
    if (!analysis)
        return saveWalk(nullptr, page, options);
    page.script->lines = outcome.graph->lines;
    const auto choices = inputsOf(*outcome.graph);
    Session session({.analyser = page.walk.analyser});
    session.setUp(
        {analysis, std::make_shared<const PreparedInputs>(prepareInputs(*analysis->model, choices, Platform::bare())),
            backendFor(options)});
    session.passOptions().paintThumbnail = thumbnailPainter;
    saveWalk(&session, page, options);
}

void exportModel(const Options& options)
{
    Job job(options);
    job.passOptions().paintThumbnail = thumbnailPainter;
    const auto target = targetOf(options);
    saveWalk(&job,
        {job.model().name,
            {.analyser = {standardOperators(), Devices(1).cpu()},
                .target = target.isDefault() ? std::nullopt : std::optional(target)}},
        options);
}

} // namespace

void exportWalk(const Options& options)
{
    if (const auto extension = extensionOf(options.out); extension != ".html" && extension != ".gif")
        fail("{}: a walk is saved as a page (.html) or an animation (.gif)", options.out);
    checkOutputs(options);
    withFonts([&] {
        std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe): no other thread has started
        const auto file = fromPath(options.model);
        // Python that uses the package says itself what to show, as a model does.
        const bool isPlainPython = extensionOf(options.model) == ".py"
            && !readScriptText(file).contains(QRegularExpression(R"((import|from) +tensorscope\b)"));
        if (isScriptOrLesson(file) || isPlainPython)
            exportScript(options, file);
        else
            exportModel(options);
    });
}

} // namespace tensorscope::cli
