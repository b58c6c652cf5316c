#include "app/window/diagnostics/ComparisonState.h"

#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "core/diagnose/Comparison.h"
#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Planes.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <functional>

namespace tensorscope {

namespace {

/// The plane through a cell, as a matrix. A long line wraps round.
Data planeThrough(const Data& data, std::int64_t cell)
{
    auto axes = guessAxes(data.shape());
    axes.series = PlaneAxes::none;
    axes.fixed = indexOf(cell, data.shape());
    const Planes planes(data.converted(DType::Float32), axes);
    std::vector<float> values;
    for (std::int64_t row = 0; row < planes.rows(); ++row) {
        for (std::int64_t column = 0; column < planes.columns(); ++column) {
            const auto position = planes.position(0, row, column);
            values.push_back(position < 0 ? 0 : planes.data().values<float>()[position]);
        }
    }
    return Data::of(values, {planes.rows(), planes.columns()});
}

/// On scales of their own, a plane and its double would look alike.
ColourScale scaleOfBoth(const Data& first, const Data& second)
{
    Data both(DType::Float32, {2, first.size()});
    const auto rest = std::ranges::copy(first.values<float>(), both.writableValues<float>().begin()).out;
    std::ranges::copy(second.values<float>(), rest);
    return scaleOf(both);
}

QVariantList picturesOf(const Finding& finding)
{
    const auto ours =
        planeThrough(realValuesOf(finding.actual, finding.match.encoding).toData(), finding.total.worstCell);
    const auto theirs = planeThrough(finding.match.expected.toData(), finding.total.worstCell);
    Data difference(DType::Float32, ours.shape());
    std::ranges::transform(
        ours.values<float>(), theirs.values<float>(), difference.writableValues<float>().begin(), std::minus());
    const auto picture = [](const char* title, const Data& plane, const ColourScale& scale) {
        return QVariant::fromValue(std::make_shared<const Plot>(
            Plot{.title = title, .kind = Plot::Kind::Picture, .field = plane, .scale = scale}));
    };
    const auto shared = scaleOfBoth(ours, theirs);
    // Centred on zero even if it has one sign, so that agreement is always dark.
    const auto spread = scaleOf(difference);
    const auto reach = std::max(-spread.low(), spread.high());
    return {picture("Here", ours, shared), picture("Reference", theirs, shared),
        picture("Difference", difference, {-reach, reach})};
}

} // namespace

ComparisonState::ComparisonState(const Collaborators& collaborators, GraphState& graph)
    : Collaborators(collaborators), m_graph(graph)
{
    connect(&m_document, &Document::leaving, this, [this](const Opening& next) {
        if (!m_against.isEmpty() && m_document.opening().source && !next.source) {
            m_left = m_document.opening().source;
            m_resumed = m_against;
        }
    });
    connect(&m_document, &Document::closing, this, &ComparisonState::end);
    connect(&m_inputs, &InputList::settled, this, &ComparisonState::end);
    connect(&m_inputs, &InputList::settled, this, [this] {
        const auto source = m_document.isOpen() ? m_document.opening().source : nullptr;
        const bool isBack = source && std::exchange(m_left, {}).lock() == source;
        const auto against = isBack ? m_resumed : std::exchange(m_toRepeat, {});
        if (const auto dump = std::exchange(m_awaitsInputs, {}); !dump.isEmpty())
            start(dump);
        else if (!against.isEmpty() && m_document.isOpen() && (isBack || m_document.analysis()->edits))
            start(against, true);
    });
    connect(&m_document, &Document::closing, this, [this] { m_awaitsInputs.clear(); });
    connect(&m_document, &Document::replaced, this, &ComparisonState::modelChanged);
    connect(&m_devices, &DeviceList::settled, this, &ComparisonState::end);
    // The inputs and the device settle in either order, and each ends a comparison.
    const auto startAsked = [this] {
        const auto source = m_document.isOpen() ? m_document.opening().source : nullptr;
        if (source && m_inputs.prepared() && !m_inputs.isPreparing() && !m_devices.isStarting()
            && std::exchange(m_opened, source).lock() != source && !m_document.opening().against.isEmpty())
            withFile(m_document.opening().against);
    };
    connect(&m_inputs, &InputList::settled, this, startAsked);
    connect(&m_devices, &DeviceList::settled, this, startAsked);
    connect(&m_selection, &Selection::changed, this, &ComparisonState::drawSelection);
}

void ComparisonState::repeatAfterEdit()
{
    if (!m_against.isEmpty())
        m_toRepeat = m_against;
}

void ComparisonState::withFile(const QString& file)
{
    if (!m_inputs.prepared() || !needsInputsOf(toPath(file), m_inputs.choices(), m_document.graph()))
        return start(file);
    m_awaitsInputs = file;
    m_inputs.apply([dump = toPath(file)](const Graph& graph, InputChoices& choices) {
        choices = withInputsOfDump(choices, graph, dump);
    });
}

void ComparisonState::start(const QString& against, bool isRepeat)
{
    if (!m_inputs.prepared())
        return;
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Comparing with " + QDir(against).dirName()},
        [against, session = m_debugger.session(), setup = m_debugger.setup(), gradients = m_comparesGradients](
            Ticket& ticket) {
            session->setUp(setup);
            auto comparison =
                session->compare(
                           toPath(against), {.isCancelled = ticket.progress().isCancelled, .gradients = gradients})
                    .comparison;
            return ticket.cancelled() ? nullptr : std::make_shared<const Comparison>(std::move(comparison));
        },
        [this, against, isRepeat](const std::shared_ptr<const Comparison>& comparison) {
            if (!comparison)
                return;
            m_comparison = comparison;
            m_against = against;
            const auto& outline = m_document.outline();
            auto errors = std::make_shared<std::vector<EntryError>>(outline.entries().size());
            for (const auto& finding : comparison->findings) {
                for (auto entry = outline.entryOf(finding.match.layer); entry != noEntry; entry = outline[entry].parent)
                    (*errors)[entry] = {finding.total.maxRelative(), (*errors)[entry].differs || finding.differs};
            }
            m_graph.showErrors(errors);
            Q_EMIT changed();
            if (!isRepeat)
                showCulprit();
            drawSelection();
        });
}

void ComparisonState::showCulprit()
{
    if (!hasCulprit())
        return;
    const auto& outline = m_document.outline();
    m_selection.select(outline.entryOf(m_comparison->firstDifference()));
    std::set<EntryId> region;
    for (const auto layer : m_comparison->suspects())
        region.insert(outline.entryOf(layer));
    m_graph.mark(std::move(region));
}

void ComparisonState::setComparesGradients(bool compares)
{
    m_comparesGradients = compares;
    Q_EMIT changed();
    if (!m_against.isEmpty())
        start(m_against);
}

void ComparisonState::end()
{
    m_jobs.drop(this);
    if (!std::exchange(m_comparison, nullptr))
        return;
    m_against.clear();
    m_graph.showErrors(nullptr);
    Q_EMIT changed();
    drawSelection();
}

void ComparisonState::drawSelection()
{
    const Finding* shown = nullptr;
    const bool canShow = m_comparison && m_selection.entry() != noEntry;
    for (const auto& finding : canShow ? std::span(m_comparison->findings) : std::span<const Finding>()) {
        const auto& outline = m_document.outline();
        if (outline.contains(m_selection.entry(), outline.entryOf(finding.match.layer)) && finding.actual
            && finding.actual.size() > 0 && finding.actual.shape() == finding.match.expected.shape()
            && (shown == nullptr || !shown->differs))
            shown = &finding;
    }
    m_jobs.drop(&m_drawer);
    if (shown == nullptr) {
        m_pictures.clear();
        m_figures.clear();
        Q_EMIT picturesChanged();
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, &m_drawer, "Drawing the difference"},
        [finding = *shown](Ticket&) { return picturesOf(finding); },
        [this, finding = *shown](const QVariantList& pictures) {
            m_pictures = pictures;
            m_figures = toQt(fmt::format("error {} · its own {} · worst at [{}]",
                numberText(finding.total.maxRelative(), 2), numberText(finding.own.maxRelative(), 2),
                fmt::join(indexOf(finding.total.worstCell, finding.actual.shape()), ", ")));
            Q_EMIT picturesChanged();
        });
}

LayerFix ComparisonState::fix() const
{
    for (const auto& finding : m_comparison ? std::span(m_comparison->findings) : std::span<const Finding>()) {
        if (const auto& [attribute, text, weight] = finding.fix;
            finding.differs && finding.match.layer == m_selection.layer())
            return {toQt(attribute), toQt(text), toQt(weight), m_against};
    }
    return {};
}

QString ComparisonState::verdict() const
{
    return m_comparison ? toQt(verdictOf(*m_comparison, m_document.graph(), m_document.outline())) : QString();
}

QString ComparisonState::outcome() const
{
    return m_comparison ? toQt(nameOf(m_comparison->outcome())) : QString();
}

QString ComparisonState::runtime() const
{
    const auto file = m_document.isOpen() ? m_document.opening().source : nullptr;
    if (file && file->format == &tfliteFormat())
        return "LiteRT";
    return file && file->onnx && file->onnx == file->source ? "ONNX Runtime" : "";
}

QList<CostRow> ComparisonState::costs() const
{
    QList<CostRow> rows;
    if (!m_comparison)
        return rows;
    const auto& outline = m_document.outline();
    const auto costOf = [](const QuantisationCost& cost) { return cost.atOutput.value_or(cost.ownError); };
    const auto add = [&](LayerId layer, const std::string& figure, double portion) {
        rows.push_back({outline.entryOf(layer), toQt(shortPath(outline, outline.entryOf(layer))), toQt(figure),
            std::min(portion, 1.0)});
    };
    for (const auto& clipping : m_comparison->clippings) {
        if (clipping.share >= 1e-3)
            add(clipping.layer, shareText(clipping.share) + " cut off", clipping.share);
    }
    for (const auto& cost : m_comparison->costs)
        add(cost.layer, shareText(costOf(cost)), costOf(cost) / std::max(costOf(m_comparison->costs.front()), 1e-30));
    return rows;
}

QVariant ComparisonState::errorByDepth() const
{
    // A logarithmic scale has no place for none and for infinitely much.
    const auto shown = [](double error) { return std::clamp(error, 1e-9, 1e3); };
    auto plot = std::make_shared<Plot>(
        Plot{.title = "Error by depth", .curves = {{"in all"}, {"own"}, {"rounding"}}, .logarithmic = true});
    if (!m_comparison)
        return QVariant::fromValue(std::shared_ptr<const Plot>(plot));
    // In a deep model a point stands for the worst of several layers, or the exact ones between would fill the chart.
    constexpr LayerId mostPoints = 48;
    const auto stride = static_cast<LayerId>(m_document.graph().layers.size()) / mostPoints + 1;
    // By layer, so that a stretch with nothing to compare keeps its width.
    std::map<LayerId, std::array<double, 3>> byDepth;
    for (const auto& finding : m_comparison->findings) {
        if (!finding.differs && finding.allowed == 0)
            continue;
        auto& worst = byDepth[m_document.graph().value(finding.match.value).producer / stride * stride + 1];
        std::ranges::transform(worst, std::array{finding.total.ofNorm, finding.own.ofNorm, finding.allowed},
            worst.begin(), [&](double a, double b) { return std::max(shown(b), a); });
    }
    for (const auto& [depth, errors] : byDepth) {
        for (std::size_t curve = 0; curve < errors.size(); ++curve)
            plot->curves[curve].points.emplace_back(depth, errors[curve]);
    }
    return QVariant::fromValue(std::shared_ptr<const Plot>(plot));
}

} // namespace tensorscope
