#include "app/page/Page.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "app/page/ScriptPart.h"
#include "app/page/TileFacts.h"
#include "app/script/Judge.h"
#include "core/inspect/Figures.h"

#include <QCryptographicHash>
#include <QPainter>

namespace tensorscope {
namespace {

using nlohmann::json;

/// Collects a walk's stops.
class StopList {
public:
    StopList(Session& session, const PageRequest& request, Shapes& shapes)
        : m_session(session), m_request(request), m_shapes(shapes)
    {
    }

    void add(const Stop& stop)
    {
        const auto& scene = stop.scene;
        const auto boxes = scene.layout->layout.boxes.size();
        auto& pass = m_passes[scene.backprop ? "backward" : "forward"];
        // Each drawing costs as much as the graph has boxes, so a large one is drawn again only now and then.
        constexpr std::size_t mostBoxesDrawn = 20'000;
        if (stop.endsPass || pass.size() % (1 + boxes * boxes / mostBoxesDrawn) == 0) {
            const auto drawable = drawableOf(scene, palette());
            m_graph = m_shapes.add(drawable.svg(), drawable.size.width(), drawable.size.height());
        }
        json entry{{"graph", m_graph}, {"box", stop.box}, {"note", noteOf(stop)}};
        if (stop.card)
            entry["card"] = cardJson(*stop.card, boxes);
        const bool isWanted = stop.box != noEntry
            && (m_request.opensAt == noEntry ? m_start.is_null() && scene.factsAt(stop.box).isTroubled()
                                             : bool(scene.backprop) == m_request.opensBackward
                        && scene.analysis->outline->contains(stop.box, m_request.opensAt));
        if (isWanted)
            m_start = {{"pass", scene.backprop ? "backward" : "forward"}, {"stop", pass.size()}};
        pass.push_back(std::move(entry));
        if (m_boxes.is_null())
            listBoxes(scene);
    }

    void writeTo(json& data) const
    {
        data["passes"] = m_passes;
        data["boxes"] = m_boxes;
        data["start"] = m_start;
    }

private:
    const Palette& palette() const { return Palette::of(m_request.isDark); }

    static std::string noteOf(const Stop& stop)
    {
        const auto& scene = stop.scene;
        if (scene.backprop && stop.box == noEntry) {
            return fmt::format(
                "The backward pass starts at {} = {}. Step to hand its gradient back, one rule at a time.",
                scene.backprop->objective->text, numberText(scene.backprop->objectiveValue, 4));
        }
        const auto& outline = *scene.analysis->outline;
        for (const auto& failure : scene.run->failures) {
            // A device may fail without saying at which layer.
            if (failure.layer == noLayer
                    ? stop.endsPass
                    : stop.box != noEntry && outline.contains(stop.box, outline.entryOf(failure.layer)))
                return failure.message;
        }
        return {};
    }

    json cardJson(const CardPicture& card, std::size_t boxes)
    {
        const QSizeF size(CardPicture::usualWidth, card.heightFor(CardPicture::usualWidth));
        // What each card may spend on its drawing, and again on its cells' values and sums.
        const std::size_t bytes = (m_request.script ? 240'000 : 3'000'000) / (2 * boxes);
        CardPicture::Painted painted;
        const auto svgAt = [&](double density) {
            return Drawable{{}, size,
                [&](QPainter& painter, double) { painted = card.paint(painter, palette(), size.width(), density); }}
                .svg();
        };
        auto svg = svgAt(1);
        if (const auto over = static_cast<double>(svg.size()) / static_cast<double>(bytes); over > 1)
            svg = svgAt(over > 4 ? 0.25 : 0.5);
        auto drawing = m_shapes.add(svg, size.width(), size.height());
        drawing["title"] = card.title + ": " + card.position;
        drawing["tiles"] = tileFacts(m_session, card.card, painted, bytes);
        return drawing;
    }

    void listBoxes(const GraphScene& scene)
    {
        m_boxes = json::array();
        const auto& outline = *scene.analysis->outline;
        for (const auto& [entry, rect] : scene.layout->layout.boxes) {
            const auto value = outline[entry].value;
            const bool hasLines = m_request.script && value != noValue && value < std::ssize(m_request.script->lines);
            m_boxes.push_back({{"id", entry}, {"name", outline.path(entry) + ", " + describe(*scene.analysis, entry)},
                {"rect", {rect.x + graphMargin, rect.y + graphMargin, rect.width, rect.height}},
                {"lines", hasLines ? m_request.script->lines[value] : std::vector<int>()}});
        }
    }

    Session& m_session;
    const PageRequest& m_request;
    Shapes& m_shapes;
    json m_passes;
    json m_boxes;
    json m_start;
    json m_graph;
};

/// The texts, and the files without their folders.
std::vector<std::string> inputsOf(Session& session)
{
    std::vector<std::string> names;
    for (const auto& [id, input] : *session.setup().inputs) {
        if (const auto& choice = input.choice; choice.text)
            names.push_back("“" + choice.text->words + "”");
        else if (!choice.file.empty())
            names.push_back(choice.file.filename().string());
    }
    return names;
}

std::string pageResource(const QString& name)
{
    return readScriptText(":/page/" + name).toStdString();
}

std::string coloursOf(const Palette& palette, bool isDark)
{
    std::string rules = isDark ? "color-scheme:dark;" : "";
    for (const auto& [name, colour] : {std::pair("background", palette.background), {"panel", palette.panel},
             {"raised", palette.raised}, {"line", palette.line}, {"text", palette.text}, {"muted", palette.muted},
             {"blue", palette.blue}, {"orange", palette.orange}, {"green", palette.green}, {"red", palette.red}})
        rules += fmt::format("--{}:{};", name, colour.name().toStdString());
    return ":root{" + rules + "}\n";
}

/// JSON in which nothing can end its element, or open a comment.
std::string embedded(const json& data)
{
    auto text = QByteArray::fromStdString(data.dump(-1, ' ', false, json::error_handler_t::replace));
    return text.replace("</", "<\\/").replace("<!", "\\u003c!").toStdString();
}

} // namespace

std::string pageOf(Session* session, const PageRequest& request)
{
    Shapes shapes;
    json data{{"title", request.title}};
    if (session != nullptr) {
        StopList stops(*session, request, shapes);
        data["whyNoBackward"] = walkPasses(*session, request.walk, [&](const Stop& stop) { stops.add(stop); });
        stops.writeTo(data);
        data["inputs"] = inputsOf(*session);
    }
    if (request.script)
        data["script"] = scriptPart(*request.script, Palette::of(request.isDark), shapes);
    data["shapes"] = shapes.all();

    // The policy admits this one script by its hash, and no address at all.
    const auto script =
        judgeSource().toStdString() + pageResource("drawing.js") + pageResource("lesson.js") + pageResource("walk.js");
    const auto hash =
        QCryptographicHash::hash(QByteArray::fromStdString(script), QCryptographicHash::Sha256).toBase64();
    return fmt::format(fmt::runtime(pageResource("page.html")), fmt::arg("hash", hash.toStdString()),
        fmt::arg("title", toQt(request.title).toHtmlEscaped().toStdString()),
        fmt::arg("style", coloursOf(Palette::of(request.isDark), request.isDark) + pageResource("page.css")),
        fmt::arg("data", embedded(data)), fmt::arg("script", script));
}

} // namespace tensorscope
