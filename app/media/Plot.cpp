#include "app/media/Plot.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tensorscope {

namespace {

void stretchTo(std::vector<QPointF>& corners, QPointF point)
{
    if (!std::isfinite(point.x() + point.y()))
        return;
    corners.resize(2, point);
    corners[0] = {std::min(corners[0].x(), point.x()), std::min(corners[0].y(), point.y())};
    corners[1] = {std::max(corners[1].x(), point.x()), std::max(corners[1].y(), point.y())};
}

/// As many as keep a plot's frames to about 64 MiB.
std::size_t mostFramesLike(const Plot& frame)
{
    auto bytes = frame.field.byteCount() + frame.texts.size() * sizeof(std::string) + 1;
    for (const auto* curves : {&frame.curves, &frame.tests}) {
        for (const auto& curve : *curves)
            bytes += curve.points.size() * sizeof(QPointF);
    }
    return std::clamp<std::size_t>((std::size_t{64} << 20U) / bytes, 2, 512);
}

/// Adds an item at the end. Past `most`, every second is dropped, and from then on only so many are kept, with always
/// the latest.
template <typename Item>
void appendThinning(std::vector<Item>& items, Item item, std::int64_t& appended, std::int64_t& stride, std::size_t most)
{
    if (appended > 0 && (appended - 1) % stride != 0)
        items.pop_back();
    if (items.size() >= most) {
        for (std::size_t i = 0; 2 * i < items.size(); ++i)
            items[i] = items[2 * i];
        items.resize((items.size() + 1) / 2);
        stride *= 2;
    }
    items.push_back(std::move(item));
    ++appended;
}

} // namespace

void Curve::append(QPointF point)
{
    constexpr std::size_t mostPoints = 4096;
    appendThinning(points, point, appended, stride, mostPoints);
}

Curve& Plot::curve(const std::string& name)
{
    const auto found = std::ranges::find(curves, name, &Curve::name);
    return found != curves.end() ? *found : curves.emplace_back(Curve{name});
}

std::vector<QPointF> Plot::corners() const
{
    std::vector<QPointF> found;
    // A tangent may leave the picture.
    for (const auto some : {std::span(curves).first(kind == Kind::Slope ? 1 : curves.size()), std::span(tests)}) {
        for (const auto& each : some) {
            for (const auto point : each.points)
                stretchTo(found, {point.x(), logarithmic ? std::log10(point.y()) : point.y()});
        }
    }
    return found;
}

void Plot::redraw(Plot next)
{
    if (next.step) {
        const bool continues = !frames.kept.empty() && step <= next.step;
        const auto frame = std::make_shared<const Plot>(next);
        if (continues) {
            next.frames = std::move(frames);
            next.span = std::move(span);
        }
        if (continues && step == next.step)
            next.frames.kept.back() = frame;
        else
            appendThinning(next.frames.kept, frame, next.frames.drawn, next.frames.stride, mostFramesLike(*frame));
        for (const auto corner : frame->corners())
            stretchTo(next.span, corner);
    }
    *this = std::move(next);
}

std::vector<double> stepsOf(std::span<const Plot* const> plots)
{
    std::set<double> ofFrames;
    std::set<double> ofPoints;
    for (const auto* plot : plots) {
        for (const auto& frame : plot->frames.kept)
            ofFrames.insert(frame->step.value_or(0));
        for (const auto& curve : plot->growsBySteps ? std::span(plot->curves) : std::span<const Curve>()) {
            for (const auto point : curve.points)
                ofPoints.insert(point.x());
        }
    }
    const auto& steps = ofFrames.empty() ? ofPoints : ofFrames;
    return {steps.begin(), steps.end()};
}

Plot plotAt(const Plot& plot, double step)
{
    const auto& frames = plot.frames.kept;
    const auto later = std::ranges::find_if(frames, [&](const auto& frame) { return frame->step > step; });
    auto shown = frames.empty() ? plot : **(later == frames.begin() ? later : later - 1);
    shown.span = plot.span;
    if (plot.growsBySteps)
        shown.step = step;
    return shown;
}

} // namespace tensorscope
