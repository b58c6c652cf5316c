#include "app/script/DisplayBridge.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::script {

namespace {

constexpr std::size_t mostPlots = 32;
constexpr std::size_t mostCurves = 64;
constexpr std::size_t mostControls = 64;
constexpr std::int64_t mostControlCells = 144;
constexpr std::int64_t mostFieldCells = 1 << 24;

/// An SVG cannot hold them.
std::string withoutControls(QString text)
{
    std::ranges::replace_if(text, [](QChar each) { return each.category() == QChar::Other_Control; }, QChar(' '));
    return text.toStdString();
}

Data matrixOf(const QJSValue& handle)
{
    if (handle.isUndefined())
        return {};
    const auto tensor = Context::unwrap<Traced>(handle).tensor;
    if (tensor.rank() != 2 || tensor.size() > mostFieldCells)
        fail("a picture is a matrix of at most {} cells, not {}", mostFieldCells, shapeText(tensor.shape()));
    return tensor.toData().converted(DType::Float32);
}

Curve& curveOf(Plot& plot, const QString& name)
{
    auto& curve = plot.curve(withoutControls(name));
    if (plot.curves.size() > mostCurves) {
        plot.curves.pop_back();
        fail("a plot has at most {} curves", mostCurves);
    }
    return curve;
}

QJSValueList itemsOrNone(const QJSValue& array)
{
    return array.isUndefined() ? QJSValueList() : itemsOf(array);
}

/// Empty if there is none. A long one is cut, as no plot has room for it.
std::string wordsOf(const QJSValue& text)
{
    constexpr qsizetype longest = 200;
    return text.isUndefined() ? std::string() : withoutControls(text.toString().left(longest));
}

std::vector<std::string> namesIn(const QJSValue& list)
{
    std::vector<std::string> names;
    std::ranges::transform(itemsOrNone(list), std::back_inserter(names), wordsOf);
    return names;
}

std::vector<Curve> curvesIn(const QJSValue& list)
{
    std::vector<Curve> curves;
    for (const auto& each : itemsOrNone(list)) {
        if (curves.size() == mostCurves)
            fail("a plot has at most {} curves or classes", mostCurves);
        auto& curve = curves.emplace_back(Curve{wordsOf(each.property(0))});
        for (const auto& pair : itemsOf(each.property(1)))
            curve.append({pair.property(0).toNumber(), pair.property(1).toNumber()});
    }
    return curves;
}

void takeSettings(Plot& plot, const QJSValue& about)
{
    plot.logarithmic = about.property("logarithmic").toBool();
    plot.xLabel = wordsOf(about.property("xLabel"));
    plot.yLabel = wordsOf(about.property("yLabel"));
    plot.isLarge = about.property("isLarge").toBool();
}

} // namespace

void DisplayBridge::changed()
{
    constexpr double patience = 100;
    if (!m_sinceProgress) {
        m_sinceProgress.emplace();
    } else if (m_context.request.progress && m_sinceProgress->milliseconds() > patience) {
        m_context.request.progress(m_context.report);
        m_sinceProgress.emplace();
    }
}

void DisplayBridge::log(const QString& text, bool isWarning)
{
    m_context.guarded([&] {
        m_context.say(isWarning ? ConsoleLine::Kind::Warning : ConsoleLine::Kind::Output, text);
        changed();
        return QJSValue();
    });
}

Plot& DisplayBridge::plotTitled(const QString& title)
{
    auto& plots = m_context.report.plots;
    if (const auto found = std::ranges::find(plots, withoutControls(title), &Plot::title); found != plots.end())
        return *found;
    if (plots.size() == mostPlots)
        fail("a script has at most {} plots; to redraw one, use its title again", mostPlots);
    return plots.emplace_back(Plot{withoutControls(title)});
}

void DisplayBridge::append(const QString& title, const QString& curve, double x, double y, const QJSValue& about)
{
    m_context.guarded([&] {
        auto& plot = plotTitled(title);
        takeSettings(plot, about);
        // A point without a step leaves the curve's x no step.
        plot.growsBySteps = about.property("growsBySteps").toBool() && (plot.growsBySteps || plot.curves.empty());
        auto& line = curveOf(plot, curve);
        line.append({std::isnan(x) ? static_cast<double>(line.appended) : x, y});
        changed();
        return QJSValue();
    });
}

void DisplayBridge::draw(const QString& title, int kind, const QJSValue& about)
{
    m_context.guarded([&] {
        Plot plot{.title = withoutControls(title),
            .kind = static_cast<Plot::Kind>(kind),
            .curves = curvesIn(about.property("curves")),
            .grey = about.property("grey").toBool(),
            .field = matrixOf(about.property("field")),
            .result = matrixOf(about.property("result")),
            .tests = curvesIn(about.property("tests")),
            .rows = namesIn(about.property("rows")),
            .columns = namesIn(about.property("columns")),
            .texts = namesIn(about.property("texts")),
            .isWhole = true};
        takeSettings(plot, about);
        if (about.property("step").isNumber())
            plot.step = about.property("step").toNumber();
        for (const auto& tag : itemsOrNone(about.property("tags")))
            plot.tags.push_back({{tag.property(0).toNumber(), tag.property(1).toNumber()}, wordsOf(tag.property(2))});
        if (const auto ends = itemsOrNone(about.property("extent")); ends.size() == 4)
            plot.extent.setCoords(ends[0].toNumber(), ends[2].toNumber(), ends[1].toNumber(), ends[3].toNumber());
        for (const auto& cell : itemsOrNone(about.property("reach"))) {
            auto& reached = plot.reach.emplace_back();
            for (const auto& pair : itemsOf(cell))
                reached.push_back({pair.property(0).toInt(), pair.property(1).toNumber()});
        }
        plotTitled(title).redraw(std::move(plot));
        changed();
        return QJSValue();
    });
}

void DisplayBridge::control(
    const QString& name, const QByteArray& values, const QJSValue& shape, const QJSValue& range, bool isTensor)
{
    m_context.guarded([&] {
        const auto data = Data::fromBytes(DType::Float64, integersOf(shape), std::as_bytes(std::span(values)));
        const Control control{name, data, range.property(0).toNumber(), range.property(1).toNumber(),
            range.property(2).toNumber(), isTensor, range.property(3).toBool()};
        if (data.size() == 0 || data.size() > mostControlCells || data.shape().size() > 2)
            fail("{} is {}, and a grid has at most two axes and from 1 to {} cells", name.toStdString(),
                shapeText(data.shape()), mostControlCells);
        if (!(control.minimum < control.maximum))
            fail("the slider {} needs a min that is less than its max", name.toStdString());
        auto& controls = m_context.report.controls;
        if (const auto known = std::ranges::find(controls, name, &Control::name); known != controls.end())
            *known = control;
        else if (controls.size() < mostControls)
            controls.push_back(control);
        else
            fail("a script has at most {} sliders and grids", mostControls);
        return QJSValue();
    });
}

} // namespace tensorscope::script
