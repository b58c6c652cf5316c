#include "app/page/ScriptPart.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "app/media/Latex.h"
#include "app/media/PlotFile.h"
#include "app/media/SvgCanvas.h"
#include "app/script/Markdown.h"
#include "core/formats/Files.h"
#include "core/inspect/Figures.h"

#include <QDir>
#include <QFileInfo>
#include <QMimeDatabase>
#include <QPainter>
#include <QUrl>

namespace tensorscope {
namespace {

QString formulaHtml(const QString& latex, bool isDisplayed, const Palette& palette)
{
    const auto formula = typesetLatex(latex, 18, isDisplayed);
    if (!formula)
        return {};
    const Drawable drawable{latex, {std::ceil(formula->width) + 2, std::ceil(formula->ascent + formula->descent) + 2},
        [&](QPainter& painter, double) {
            painter.translate(1, formula->ascent + 1);
            formula->paint(painter, palette.text);
        }};
    return toQt(fmt::format(
        R"(<svg role="img" aria-label="{}" width="{}" height="{}" fill="none" style="vertical-align:{:.1f}px">{}</svg>)",
        latex.toHtmlEscaped().toStdString(), drawable.size.width(), drawable.size.height(),
        formula->ascent + 1 - drawable.size.height(), SvgCanvas::elementsOf(drawable.svg())));
}

/// An SVG that is shown as an image runs no script and fetches nothing.
QString pictureHtml(const QString& file, const QString& description)
{
    const auto type = QMimeDatabase().mimeTypeForFile(file, QMimeDatabase::MatchContent).name();
    if (!type.startsWith("image/"))
        return {};
    const auto bytes = readFile(toPath(file));
    const auto encoded = QByteArray::fromStdString(std::string(asText(bytes))).toBase64();
    return QString(R"(<img alt="%1" src="data:%2;base64,%3">)")
        .arg(description.toHtmlEscaped(), type, QString::fromLatin1(encoded));
}

nlohmann::json plotsOf(const Report& report, const Palette& palette, Shapes& shapes)
{
    constexpr std::size_t mostFrames = 16;
    std::vector<const Plot*> plots;
    for (const auto& plot : report.plots)
        plots.push_back(&plot);
    const auto frameOf = [&](std::optional<double> step) {
        nlohmann::json frame{{"step", step ? numberText(*step, 7) : ""}, {"plots", nlohmann::json::array()}};
        for (const auto& plot : report.plots) {
            const auto size = sizeOfPlot(plot) * 0.8;
            auto& drawing = frame["plots"].emplace_back(
                shapes.add(svgOfPlot(step ? plotAt(plot, *step) : plot, palette, size), size.width(), size.height()));
            drawing["title"] = plot.title;
            drawing["large"] = plot.isLarge;
        }
        return frame;
    };
    const auto steps = stepsOf(plots);
    const auto count = std::ranges::any_of(report.plots, [](const Plot& plot) { return plot.frames.kept.size() > 1; })
        ? std::min(steps.size(), mostFrames)
        : 0;
    auto frames = nlohmann::json::array();
    for (std::size_t frame = 0; count > 1 && frame < count; ++frame)
        frames.push_back(frameOf(steps[frame * (steps.size() - 1) / (count - 1)]));
    if (frames.empty() && !plots.empty())
        frames.push_back(frameOf({}));
    return frames;
}

} // namespace

nlohmann::json scriptPart(const PageScript& script, const Palette& palette, Shapes& shapes)
{
    const MarkdownReader reader{script.folder,
        [&](const QString& latex, bool isDisplayed) { return formulaHtml(latex, isDisplayed, palette); }, pictureHtml,
        [&](const QString& file) {
            const auto path = QDir(script.folder).relativeFilePath(file).chopped(QFileInfo(file).suffix().size());
            return "./" + QString::fromLatin1(QUrl::toPercentEncoding(path, "/")) + "html";
        }};
    const auto html = [&](const QString& markdown) { return htmlOfMarkdown(markdown, reader).toStdString(); };
    const auto allHtml = [&](const QStringList& texts) {
        std::vector<std::string> list(texts.size());
        std::ranges::transform(texts, list.begin(), html);
        return list;
    };
    nlohmann::json part{{"before", html(script.lesson.before)}, {"code", script.lesson.code.toStdString()},
        {"after", html(script.lesson.after)}, {"questions", nlohmann::json::array()},
        {"console", nlohmann::json::array()}, {"frames", plotsOf(script.report, palette, shapes)}};
    for (const auto& [ask, why, hints, choices, right] : script.questions) {
        std::vector<std::string> numbers;
        for (const auto number : right.numbers)
            numbers.push_back(std::isinf(number) ? (number > 0 ? "Infinity" : "-Infinity") : fmt::to_string(number));
        part["questions"].push_back({{"ask", html(ask)}, {"why", html(why)}, {"hints", allHtml(hints)},
            {"choices", allHtml(choices)}, {"right", numbers}, {"answer", right.text.toStdString()}});
    }
    for (const auto& line : script.report.console) {
        if (line.kind == ConsoleLine::Kind::Output)
            part["console"].push_back(line.text.toStdString());
    }
    return part;
}

} // namespace tensorscope
