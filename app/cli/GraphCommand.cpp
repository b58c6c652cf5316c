#include "app/cli/Fonts.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/media/Export.h"
#include "core/debug/Stopwatch.h"
#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

Json boxesJson(const Analysis& analysis, const Layout& layout, const std::vector<Box>& boxes, bool terminals)
{
    auto list = Json::array();
    for (const auto& [id, rect] : boxes) {
        const auto& entry = (*analysis.outline)[id];
        if ((entry.layerCount == 0) != terminals)
            continue;
        int layers = 0;
        const auto blocks = layout.entriesAt(*analysis.outline, id);
        for (const auto each : blocks)
            layers += (*analysis.outline)[each].layerCount;
        list.push_back({{"name",
                            entry.kind == Outline::Kind::Layer ? analysis.graph().layer(entry.layer).name
                                                               : analysis.outline->path(id)},
            {"x", rect.x}, {"y", rect.y}, {"width", rect.width}, {"height", rect.height}, {"layers", layers},
            {"blocks", blocks.size()}});
    }
    return list;
}

void draw(GraphScene scene, const Options& options)
{
    scene.facts = std::make_shared<FactList>(gatherFacts(*scene.analysis, nullptr));
    scene.colourBy(Metric::Flops);
    withFonts([&] { drawableOf(scene, Palette::of(options.theme == "dark")).save(outputAt(options.out, options)); });
}

} // namespace

void drawGraph(const Options& options)
{
    checkOutputs(options);
    const Stopwatch stopwatch;
    const auto analysis = std::make_shared<const Analysis>(analyseModel(options));
    const auto loadTime = stopwatch.milliseconds();
    const auto& outline = *analysis->outline;
    const auto indexed = std::make_shared<IndexedLayout>(*analysis,
        options.expand == "auto" ? expandUpTo(outline, comfortableBoxCount)
                                 : Expansion(outline.entries().size(), options.expand == "all"),
        !options.showsAll && options.expand != "all", !options.showsAll && options.expand != "all");
    const auto layoutTime = stopwatch.milliseconds() - loadTime;
    if (!options.out.empty())
        draw({.analysis = analysis, .layout = indexed}, options);

    const auto& layout = indexed->layout;
    if (options.json) {
        printJson({{"load_ms", loadTime}, {"layout_ms", layoutTime}, {"width", layout.width}, {"height", layout.height},
            {"boxes", boxesJson(*analysis, layout, layout.boxes, false)},
            {"frames", boxesJson(*analysis, layout, layout.frames, false)},
            {"terminals", boxesJson(*analysis, layout, layout.boxes, true)}});
        return;
    }
    printTable("ll",
        {{"Model", analysis->model->name}, {"Boxes", std::to_string(layout.boxes.size())},
            {"Open groups", std::to_string(layout.frames.size())},
            {"Size", fmt::format("{:.0f}×{:.0f}", layout.width, layout.height)}, {"Loading", timeText(loadTime)},
            {"Layout", timeText(layoutTime)}});
}

} // namespace tensorscope::cli
