#include "app/window/inspector/TensorProbe.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/inputs/SoundFile.h"
#include "core/inspect/Figures.h"

#include <cmath>

namespace tensorscope {
namespace {

NamedValue statistic(const char* name, const std::string& value, bool alarming = false)
{
    return {QString::fromUtf8(name), toQt(value), alarming};
}

/// One number if all are the same.
std::string rangeText(const Statistics& values, DType dtype)
{
    const auto text = [&](double value) { return isFloating(dtype) ? numberText(value) : fmt::format("{}", value); };
    return text(values.minimum) + (values.maximum > values.minimum ? " to " + text(values.maximum) : "");
}

} // namespace

ColourLegend legendOf(const ColourScale& scale)
{
    constexpr int stops = 257;
    QImage ramp(stops, 1, QImage::Format_RGB32);
    for (int i = 0; i < stops; ++i)
        ramp.setPixel(i, 0, scale.colourAt(i / (stops - 1.0)));
    const auto end = [&](double value, const char* beyond) {
        return toQt((scale.saturates() && value != 0 ? beyond : "") + numberText(value, scale.saturates() ? 2 : 3));
    };
    return {end(scale.low(), scale.low() < 0 ? "≤" : ""), end(scale.high(), scale.high() > 0 ? "≥" : ""),
        QmlPicture::of(ramp)};
}

TensorProbe::TensorProbe(Jobs& jobs, std::shared_ptr<Backend> host)
    : m_jobs(jobs), m_host(std::move(host)), m_tiles(jobs)
{
    connect(&m_tiles, &TileCache::fetched, this, &TensorProbe::changed);
}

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
    if (!m_view || !leader.m_view || m_shape != leader.m_shape)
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
    if (m_reading || !m_view || cell >= m_view->tensor().size())
        return;
    const auto index = m_view->planes().indexOf(cell);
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
    const bool needsEngine = source.read || source.readQuantised || !isCheapToMove(source.tensor);
    m_source = source;
    m_reading = true;
    m_jobs.replace(
        {needsEngine ? Jobs::Lane::Engine : Jobs::Lane::Views, this, "Reading the tensor",
            [this](const QString& message) { clear(message); }},
        [source = std::move(source), host = m_host, shape = m_shape, axes = m_axes, before = m_known,
            real = m_realValues](Ticket& ticket) {
            if (ticket.cancelled())
                fail("Reading this tensor was cancelled.");
            const auto tensor = movedIfCheap(source.read ? source.read() : source.tensor, *host);
            const auto quantised = source.readQuantised ? source.readQuantised(tensor) : std::nullopt;
            const auto& found = tensor.shape();
            const auto first = guessAxes(found, source.known);
            return std::make_shared<const TensorView>(quantised && real ? quantised->real() : tensor,
                found == shape && first == guessAxes(found, before) ? axes : source.axes.value_or(first), quantised,
                source.known);
        },
        [this](const auto& view) {
            m_reading = false;
            m_known = m_source.known;
            adopt(view);
        });
}

void TensorProbe::clear(const QString& note)
{
    m_jobs.drop(this);
    m_reading = false;
    m_cellToReveal = -1;
    m_source = {};
    m_view.reset();
    m_tiles.reset({}, lane());
    m_sequence.clear();
    m_note = note;
    Q_EMIT changed();
    Q_EMIT loaded();
}

void TensorProbe::adopt(std::shared_ptr<const TensorView> view)
{
    m_view = std::move(view);
    m_tiles.reset(m_view, lane());
    const auto& axes = m_view->planes().axes();
    const bool reshaped = std::exchange(m_shape, m_view->tensor().shape()) != m_shape;
    // A head stays on show while its text grows.
    const bool isSameHead =
        m_source.axes && m_view->labelsAlong(axes.rows) != nullptr && m_plane < m_view->planes().count();
    if ((reshaped && !isSameHead) || axes.series != m_axes.series)
        m_plane = -1;
    if (reshaped)
        m_cell = -1;
    m_axes = axes;
    m_sequence = m_view->ordered(m_order);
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
        {lane(), this, "Slicing the tensor"},
        [before = m_view, axes](Ticket&) { return std::make_shared<const TensorView>(before->arranged(axes)); },
        [this](const auto& view) { adopt(view); });
}

void TensorProbe::setRole(int axis, int role)
{
    if (!m_view || axis < 0 || axis >= std::ssize(m_shape) || role < Tiles || role > Fixed)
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
    if (!m_view || axis < 0 || axis >= std::ssize(m_shape))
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
    if (!m_view || plane() < 0)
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
    if (m_view)
        m_sequence = m_view->ordered(m_order);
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
    m_cell = m_view && cell < m_view->tensor().size() ? cell : -1;
    Q_EMIT handled();
    Q_EMIT changed();
}

bool TensorProbe::canOverlay() const
{
    const auto rows = pictureRowsOf(fitted(m_source.known, m_shape));
    return m_view && !m_source.underlay.isNull() && rows >= 0 && m_axes.rows == rows && m_axes.columns == rows + 1;
}

bool TensorProbe::canBeSound() const
{
    return m_view && isFloating(m_view->tensor().dtype()) && tensorscope::canBeSound(m_shape);
}

bool TensorProbe::runsOverTime(int axis) const
{
    return m_view && m_view->labelsAlong(axis) != nullptr && axis < std::ssize(m_known)
        && (m_known[axis].role == AxisRole::Time || m_known[axis].role == AxisRole::Height);
}

void TensorProbe::save(const QString& what, std::function<void(Ticket&)> work)
{
    auto job = Jobs::saving(&m_jobs, what);
    job.lane = lane() == Jobs::Lane::Engine ? lane() : job.lane;
    if (m_view)
        m_jobs.post(job, std::move(work));
}

void TensorProbe::saveValues(const QString& file)
{
    save("the values", [path = toPath(file), view = m_view, sampleRate = m_source.sampleRate](Ticket&) {
        if (extensionOf(path) != ".wav")
            return writeNpy(path, view->tensor().toData());
        const auto rate = sampleRate ? sampleRate() : 0;
        if (rate == 0)
            fail("{}: the model does not state its sample rate; save it with tensorscope-cli run --sample-rate",
                path.string());
        writeWav(path, view->tensor().toData(), rate);
    });
}

void TensorProbe::savePicture(const QString& file)
{
    save("the picture",
        [file, view = m_view, shared = m_sharedScale,
            planes = plane() < 0 ? m_sequence : std::vector<std::int64_t>{plane()}](
            Ticket&) { writePng(toPath(file), drawSheet(*view, planes, shared)); });
}

QList<TensorAxis> TensorProbe::axes() const
{
    QList<TensorAxis> list;
    for (int axis = 0; m_view && axis < std::ssize(m_shape); ++axis) {
        const std::array holders{m_axes.series, m_axes.rows, m_axes.columns};
        list.push_back({axis, static_cast<double>(m_shape[axis]),
            static_cast<int>(std::ranges::find(holders, axis) - holders.begin()),
            static_cast<double>(m_axes.fixed[axis])});
    }
    return list;
}

ColourLegend TensorProbe::legend() const
{
    const bool oneScale = m_view && (m_sharedScale || plane() >= 0);
    auto legend = legendOf(m_view ? scaleOfPlane(plane()) : ColourScale());
    if (!oneScale)
        legend = {"own low", "own high", legend.ramp};
    if (m_view && m_view->statistics().nans > 0)
        legend.nan = ColourScale::nanColour;
    if (m_view && m_view->statistics().infinities > 0)
        legend.infinity = ColourScale::infinityColour;
    return legend;
}

QList<NamedValue> TensorProbe::statistics() const
{
    if (!m_view)
        return {};
    const auto& s = m_view->statistics();
    const auto figure = [&](double value) { return s.finiteCount() > 0 ? numberText(value) : "–"; };
    QList<NamedValue> list{statistic("min", figure(s.minimum)), statistic("max", figure(s.maximum)),
        statistic("mean", figure(s.mean)), statistic("std", figure(s.deviation)),
        statistic("zeros", shareText(static_cast<double>(s.zeros) / static_cast<double>(s.count))),
        statistic("NaN", std::to_string(s.nans), s.nans > 0)};
    // An attention mask has them on purpose. Those that do harm are marked in the graph.
    if (s.infinities > 0)
        list.push_back(statistic("∞", std::to_string(s.infinities)));
    return list;
}

QList<NamedValue> TensorProbe::quantisation() const
{
    if (!m_view || !m_view->quantised())
        return {};
    const auto& values = *m_view->quantised();
    const auto share = static_cast<double>(values.saturated) / static_cast<double>(values.integers.size());
    return {statistic("scale", rangeText(values.scales, values.scale.dtype())),
        statistic("zero point", rangeText(values.zeroPoints, values.zeroPoint.dtype())),
        statistic("saturated", fmt::format("{} ({})", values.saturated, shareText(share)))};
}

QList<HistogramBin> TensorProbe::histogram() const
{
    QList<HistogramBin> list;
    if (!m_view || m_view->histogram().empty())
        return list;
    const auto& s = m_view->statistics();
    const auto tallest = std::log1p(static_cast<double>(std::ranges::max(m_view->histogram())));
    const auto edge = [&](qsizetype bin) {
        return numberText(std::lerp(s.minimum, s.maximum, static_cast<double>(bin) / TensorView::bins));
    };
    // Logarithmic, as one bin often holds nearly everything and the outliers are what matters.
    for (const auto count : m_view->histogram()) {
        list.push_back({std::log1p(static_cast<double>(count)) / tallest,
            toQt(fmt::format("{} to {}: {}", edge(list.size()), edge(list.size() + 1), count))});
    }
    return list;
}

} // namespace tensorscope
