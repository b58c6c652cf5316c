#include "app/window/inspector/TensorProbe.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "app/window/state/QmlPicture.h"
#include "core/formats/Npy.h"
#include "core/inspect/Figures.h"

#include <cmath>

namespace tensorscope {
namespace {

QVariantMap statistic(const char* name, const std::string& value, bool alarming = false)
{
    return {{"name", QString::fromUtf8(name)}, {"value", toQt(value)}, {"alarming", alarming}};
}

/// One number if all are the same.
std::string rangeText(const Data& data)
{
    const auto text = [&](double value) {
        return isFloating(data.dtype()) ? numberText(value) : fmt::format("{}", value);
    };
    const auto [least, greatest] = std::ranges::minmax(data.toDoubles());
    return least == greatest ? text(least) : fmt::format("{} to {}", text(least), text(greatest));
}

} // namespace

QVariantMap legendOf(const ColourScale& scale)
{
    constexpr int stops = 257;
    QImage ramp(stops, 1, QImage::Format_RGB32);
    for (int i = 0; i < stops; ++i)
        ramp.setPixel(i, 0, scale.colourAt(i / (stops - 1.0)));
    const auto end = [&](double value, const char* beyond) {
        return toQt((scale.saturates() && value != 0 ? beyond : "") + numberText(value, scale.saturates() ? 2 : 3));
    };
    return {{"low", end(scale.low(), scale.low() < 0 ? "≤" : "")},
        {"high", end(scale.high(), scale.high() > 0 ? "≥" : "")}, {"ramp", QmlPicture::of(ramp)}};
}

TensorProbe::TensorProbe(Jobs& jobs, std::shared_ptr<Backend> host) : m_jobs(jobs), m_host(std::move(host)) {}

void TensorProbe::lead(TensorProbe& follower)
{
    const auto guide = [this, &follower] { follower.imitate(*this); };
    connect(this, &TensorProbe::changed, &follower, guide);
    connect(&follower, &TensorProbe::loaded, this, guide);
    connect(&follower, &TensorProbe::handled, this, [this, &follower] {
        m_plane = follower.m_plane;
        m_cell = follower.m_cell;
        Q_EMIT changed();
    });
}

void TensorProbe::imitate(const TensorProbe& leader)
{
    if (!m_sight || !leader.m_sight || m_shape != leader.m_shape)
        return;
    if (m_axes != leader.m_axes) {
        rearrange(leader.m_axes);
        return;
    }
    std::tie(m_sequence, m_order, m_plane, m_cell, m_sharedScale, m_overlay) = std::tie(
        leader.m_sequence, leader.m_order, leader.m_plane, leader.m_cell, leader.m_sharedScale, leader.m_overlay);
    Q_EMIT changed();
}

void TensorProbe::reveal(std::int64_t cell)
{
    m_cellToReveal = m_reading ? cell : -1;
    if (m_reading || !m_sight || cell >= m_sight->exact.size())
        return;
    const auto index = m_sight->planes.indexOf(cell);
    auto axes = m_axes;
    for (int axis = 0; axis < std::ssize(index); ++axis)
        axes.fixed[axis] = axes.shows(axis) ? axes.fixed[axis] : index[axis];
    m_plane = axes.series == PlaneAxes::none ? -1 : static_cast<int>(index[axes.series]);
    pick(cell);
    if (axes != m_axes)
        rearrange(axes);
}

void TensorProbe::look(Source source)
{
    const auto order = m_axisOrder;
    m_source = source;
    m_reading = true;
    m_jobs.replace(
        {m_source.lane, this, "Reading the tensor", [this](const QString& message) { clear(message); }},
        [source = std::move(source), host = m_host, shape = m_shape, axes = m_axes, order, real = m_realValues](
            Ticket& ticket) {
            if (ticket.cancelled())
                fail("Reading this tensor was cancelled.");
            const auto values = source.read();
            const auto quantised =
                source.readQuantised ? source.readQuantised(Tensor::from(values, *host)) : std::nullopt;
            auto sight = quantised ? std::make_shared<TensorSight>(*quantised, real, *host)
                                   : std::make_shared<TensorSight>(values, *host);
            const auto& found = sight->exact.shape();
            const auto first = source.isWeight ? guessWeightAxes(found, source.order) : guessAxes(found, source.order);
            sight->arrange(found == shape && source.order == order ? axes : source.axes.value_or(first));
            return sight;
        },
        [this](const auto& sight) {
            m_reading = false;
            m_axisOrder = m_source.order;
            if (sight->exact.size() == 0)
                clear("This tensor has no elements.");
            else
                adopt(sight);
        });
}

void TensorProbe::clear(const QString& note)
{
    m_jobs.drop(this);
    m_reading = false;
    m_cellToReveal = -1;
    m_source = {};
    m_sight.reset();
    m_sequence.clear();
    m_note = note;
    Q_EMIT changed();
    Q_EMIT loaded();
}

void TensorProbe::adopt(std::shared_ptr<const TensorSight> sight)
{
    m_sight = std::move(sight);
    const auto& axes = m_sight->planes.axes();
    const bool reshaped = std::exchange(m_shape, m_sight->exact.shape()) != m_shape;
    if (reshaped || axes.series != m_axes.series)
        m_plane = -1;
    if (reshaped)
        m_cell = -1;
    m_axes = axes;
    m_sequence = m_sight->ordered(m_order);
    m_note.clear();
    Q_EMIT changed();
    Q_EMIT loaded();
    if (m_cellToReveal >= 0)
        reveal(m_cellToReveal);
}

void TensorProbe::rearrange(const PlaneAxes& axes)
{
    if (m_reading)
        return;
    m_jobs.replace(
        {Jobs::Lane::Views, this, "Slicing the tensor"},
        [before = m_sight, axes](Ticket&) {
            auto sight = std::make_shared<TensorSight>(*before);
            sight->arrange(axes);
            return sight;
        },
        [this](const auto& sight) { adopt(sight); });
}

void TensorProbe::setRole(int axis, int role)
{
    if (!m_sight || axis < 0 || axis >= std::ssize(m_shape) || role < Tiles || role > Fixed)
        return;
    auto axes = m_axes;
    int unshown = PlaneAxes::none;
    const std::array holders{&axes.series, &axes.rows, &axes.columns, &unshown};
    const auto displaced = *holders[role];
    for (auto* holder : holders) {
        if (*holder == axis)
            *holder = displaced;
    }
    *holders[role] = axis;
    rearrange(axes);
}

void TensorProbe::setPosition(int axis, int position)
{
    if (!m_sight || axis < 0 || axis >= std::ssize(m_shape))
        return;
    auto axes = m_axes;
    axes.fixed[axis] = std::clamp<std::int64_t>(position, 0, m_shape[axis] - 1);
    rearrange(axes);
}

void TensorProbe::setPlane(int plane)
{
    m_plane = plane >= 0 && plane < planeCount() ? plane : -1;
    Q_EMIT handled();
    Q_EMIT changed();
}

void TensorProbe::turn(int planes)
{
    if (const auto count = planeCount(); count > 0) {
        const auto place = plane() < 0 ? -1 : std::ranges::find(m_sequence, plane()) - m_sequence.begin();
        setPlane(static_cast<int>(m_sequence[((place + planes) % count + count) % count]));
    }
}

QString TensorProbe::planeText() const
{
    if (!m_sight || plane() < 0)
        return {};
    QStringList index;
    for (int axis = 0; axis < std::ssize(m_shape); ++axis) {
        const bool spread = axis == m_axes.rows || axis == m_axes.columns;
        index.push_back(spread ? ":" : QString::number(axis == m_axes.series ? plane() : m_axes.fixed[axis]));
    }
    return '[' + index.join(", ") + ']';
}

void TensorProbe::setOrder(int order)
{
    m_order = static_cast<PlaneOrder>(std::clamp(order, 0, static_cast<int>(PlaneOrder::Peak)));
    if (m_sight)
        m_sequence = m_sight->ordered(m_order);
    Q_EMIT changed();
}

void TensorProbe::showRealValues(bool real)
{
    if (std::exchange(m_realValues, real) != real && m_source.readQuantised)
        look(m_source);
    Q_EMIT changed();
}

void TensorProbe::pick(std::int64_t cell)
{
    m_cell = m_sight && cell < m_sight->exact.size() ? cell : -1;
    Q_EMIT handled();
    Q_EMIT changed();
}

QString TensorProbe::cellText() const
{
    return m_sight && m_cell >= 0 ? toQt(m_sight->cellText(m_cell)) : QString();
}

bool TensorProbe::canOverlay() const
{
    return m_sight && !m_source.underlay.picture.isNull()
        && m_source.underlay.axes == PictureAxes{m_axes.rows, m_axes.columns};
}

void TensorProbe::saveValues(const QString& file)
{
    if (!m_sight)
        return;
    m_jobs.post(Jobs::saving(&m_jobs, "the values"),
        [file, sight = m_sight](Ticket&) { writeNpy(toPath(file), sight->exact); });
}

void TensorProbe::savePicture(const QString& file)
{
    if (!m_sight)
        return;
    m_jobs.post(Jobs::saving(&m_jobs, "the picture"),
        [file, sight = m_sight, shared = m_sharedScale,
            planes = plane() < 0 ? m_sequence : std::vector<std::int64_t>{plane()}](
            Ticket&) { writePng(toPath(file), drawSheet(*sight, planes, shared)); });
}

QVariantList TensorProbe::axes() const
{
    QVariantList list;
    for (int axis = 0; m_sight && axis < std::ssize(m_shape); ++axis) {
        const std::array holders{m_axes.series, m_axes.rows, m_axes.columns};
        list.push_back(QVariantMap{{"axis", axis}, {"size", static_cast<double>(m_shape[axis])},
            {"role", static_cast<int>(std::ranges::find(holders, axis) - holders.begin())},
            {"position", static_cast<double>(m_axes.fixed[axis])}});
    }
    return list;
}

QVariantMap TensorProbe::legend() const
{
    const bool oneScale = m_sight && (m_sharedScale || plane() >= 0);
    auto legend = legendOf(oneScale ? scaleOf(plane()) : m_sight ? m_sight->scale() : ColourScale());
    if (!oneScale)
        legend.insert({{"low", "own low"}, {"high", "own high"}});
    if (m_sight && m_sight->statistics.nans > 0)
        legend["nan"] = QColor(ColourScale::nanColour);
    if (m_sight && m_sight->statistics.infinities > 0)
        legend["infinity"] = QColor(ColourScale::infinityColour);
    return legend;
}

QVariantList TensorProbe::statistics() const
{
    if (!m_sight)
        return {};
    const auto& s = m_sight->statistics;
    const auto figure = [&](double value) { return s.finiteCount() > 0 ? numberText(value) : "–"; };
    QVariantList list{statistic("min", figure(s.minimum)), statistic("max", figure(s.maximum)),
        statistic("mean", figure(s.mean)), statistic("std", figure(s.deviation)),
        statistic("zeros", shareText(static_cast<double>(s.zeros) / static_cast<double>(s.count))),
        statistic("NaN", std::to_string(s.nans), s.nans > 0)};
    // An attention mask has them on purpose. Those that do harm are marked in the graph.
    if (s.infinities > 0)
        list.push_back(statistic("∞", std::to_string(s.infinities)));
    return list;
}

QVariantList TensorProbe::quantisation() const
{
    if (!m_sight || !m_sight->quantised)
        return {};
    const auto& values = *m_sight->quantised;
    const auto share = static_cast<double>(values.saturated) / static_cast<double>(values.integers.size());
    return {statistic("scale", rangeText(values.scale)), statistic("zero point", rangeText(values.zeroPoint)),
        statistic("saturated", fmt::format("{} ({})", values.saturated, shareText(share)))};
}

QVariantList TensorProbe::histogram() const
{
    QVariantList list;
    if (!m_sight || m_sight->histogram.empty())
        return list;
    const auto& s = m_sight->statistics;
    const auto tallest = std::log1p(static_cast<double>(std::ranges::max(m_sight->histogram)));
    const auto edge = [&](qsizetype bin) {
        return numberText(std::lerp(s.minimum, s.maximum, static_cast<double>(bin) / TensorSight::bins));
    };
    // Logarithmic, as one bin often holds nearly everything and the outliers are what matters.
    for (const auto count : m_sight->histogram) {
        list.push_back(QVariantMap{{"height", std::log1p(static_cast<double>(count)) / tallest},
            {"text", toQt(fmt::format("{} to {}: {}", edge(list.size()), edge(list.size() + 1), count))}});
    }
    return list;
}

} // namespace tensorscope
