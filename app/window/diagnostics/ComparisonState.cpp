#include "app/window/diagnostics/ComparisonState.h"

#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "app/session/ModelFile.h"
#include "app/window/diagnostics/Fixes.h"
#include "core/diagnose/Verdict.h"
#include "core/formats/Files.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Planes.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <QFileInfo>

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
    const auto ours = planeThrough(finding.match.real(finding.actual), finding.total.worstCell);
    const auto theirs = planeThrough(finding.match.real(finding.match.expected), finding.total.worstCell);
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

Reference runElsewhere(const QString& device, const QString& precision, const std::shared_ptr<Program>& program,
    const Feeds& feeds, const std::function<bool()>& isCancelled)
{
    const auto backend = Devices(0, precisionNamed(precision.toStdString())).open(device.toStdString());
    return Reference::ofRun(program->like(program->sharedModel(), backend),
        feedsForOther(program->graph(), feeds, program->graph(), *backend), isCancelled);
}

} // namespace

ComparisonState::ComparisonState(
    Jobs& jobs, Document& document, InputList& inputs, DeviceList& devices, Selection& selection, GraphState& graph)
    : m_jobs(jobs), m_document(document), m_inputs(inputs), m_devices(devices), m_selection(selection), m_graph(graph)
{
    connect(&document, &Document::leaving, this, [this](const Opening& next) {
        if (!m_against.isEmpty() && m_document.opening().source && !next.source) {
            m_left = m_document.opening().source;
            m_resumed = {m_against, m_make};
        }
    });
    connect(&document, &Document::closing, this, &ComparisonState::end);
    connect(&inputs, &InputList::settled, this, &ComparisonState::end);
    connect(&inputs, &InputList::settled, this, [this] {
        const auto source = m_document.isOpen() ? m_document.opening().source : nullptr;
        const bool isBack = source && std::exchange(m_left, {}).lock() == source;
        const auto against = isBack ? m_resumed.first : std::exchange(m_toRepeat, {});
        if (!against.isEmpty() && m_document.isOpen() && (isBack || m_document.analysis()->edits)) {
            start(against, isBack ? m_resumed.second : m_make);
            m_isRepeat = true;
        }
    });
    connect(&devices, &DeviceList::settled, this, &ComparisonState::end);
    connect(&selection, &Selection::changed, this, &ComparisonState::drawSelection);
}

void ComparisonState::repeatAfterEdit()
{
    if (!m_against.isEmpty())
        m_toRepeat = m_against;
}

void ComparisonState::withDevice(const QString& id)
{
    start(id, std::bind_front(runElsewhere, id, m_devices.precision()));
}

void ComparisonState::withPrecision(const QString& name)
{
    start(name, std::bind_front(runElsewhere, m_devices.current(), name));
}

void ComparisonState::withFile(const QString& file)
{
    m_askedFile = file;
    start(QFileInfo(file).fileName(),
        [file, choices = m_inputs.choices()](
            const std::shared_ptr<Program>& program, const Feeds& feeds, const auto& isCancelled) {
            const auto extension = QFileInfo(file).suffix().toLower();
            auto& backend = program->backend();
            if (extension == "npz")
                return Reference::ofArrays(file.toStdString(), readNpz(toPath(file)), backend.host());
            if (extension == "npy" || isPictureFile(file)) {
                auto other = choices;
                chooseFile(other, program->graph(), noValue, file);
                return Reference::ofRun(program, upload(prepareInputs(program->model(), other), backend), isCancelled);
            }
            const auto other = openModelFile(file, {.mayRunCode = false, .refusesWeights = ""}).model;
            return Reference::ofRun(program->like(other, backend.shared_from_this()),
                feedsForOther(program->graph(), feeds, other->graph, backend), isCancelled);
        });
}

void ComparisonState::start(const QString& against, Maker make)
{
    if (!m_inputs.prepared())
        return;
    m_make = make;
    m_isRepeat = false;
    m_jobs.replace(
        {Jobs::Lane::Engine, this, "Comparing with " + against},
        [make = std::move(make), model = m_document.analysis()->model, registry = m_document.registry(),
            inputs = m_inputs.prepared(), backend = m_devices.backend(), budget = m_memoryBudget](Ticket& ticket) {
            const auto program = std::make_shared<Program>(model, registry, backend);
            program->setMemoryBudget(budget);
            const auto feeds = upload(*inputs, *backend);
            const std::function isCancelled = [&ticket] { return ticket.cancelled(); };
            const auto reference = make(program, feeds, isCancelled);
            const auto comparison =
                std::make_shared<const Comparison>(compare(program, feeds, reference, {.isCancelled = isCancelled}));
            return std::pair(
                ticket.cancelled() ? nullptr : comparison, fixesOf(*comparison, model->graph, reference.graph()));
        },
        [this, against](const auto& outcome) {
            const std::shared_ptr<const Comparison>& comparison = outcome.first;
            if (!comparison)
                return;
            m_comparison = comparison;
            m_fixes = outcome.second;
            m_file = m_askedFile;
            m_against = against;
            const auto& outline = *m_document.analysis()->outline;
            auto errors = std::make_shared<std::vector<EntryError>>(outline.entries().size());
            for (const auto& finding : comparison->findings) {
                for (auto entry = outline.entryOf(finding.match.layer); entry != noEntry; entry = outline[entry].parent)
                    (*errors)[entry] = {finding.total.maxRelative(), (*errors)[entry].differs || finding.differs};
            }
            m_graph.showErrors(errors);
            Q_EMIT changed();
            if (!m_isRepeat)
                showCulprit();
            drawSelection();
        });
}

void ComparisonState::showCulprit()
{
    if (hasCulprit())
        m_selection.select(m_document.analysis()->outline->entryOf(m_comparison->culprit()->match.layer));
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
        const auto& outline = *m_document.analysis()->outline;
        if (outline.contains(m_selection.entry(), outline.entryOf(finding.match.layer)) && finding.actual.size() > 0)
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
            m_figures =
                toQt(fmt::format("error {} · its own {} · worst at [{}]", numberText(finding.total.maxRelative(), 2),
                    finding.own ? numberText(finding.own->maxRelative(), 2) : "unknown",
                    fmt::join(indexOf(finding.total.worstCell, finding.actual.shape()), ", ")));
            Q_EMIT picturesChanged();
        });
}

QVariantMap ComparisonState::fix() const
{
    if (!m_comparison || m_selection.entry() == noEntry)
        return {};
    const auto& entry = (*m_document.analysis()->outline)[m_selection.entry()];
    if (entry.kind != Outline::Kind::Layer || !m_fixes.contains(entry.layer))
        return {};
    auto found = m_fixes.at(entry.layer);
    if (found.contains("weight") && !m_file.endsWith(".onnx", Qt::CaseInsensitive))
        return {};
    if (found.contains("weight"))
        found["file"] = m_file;
    return found;
}

QString ComparisonState::verdict() const
{
    if (!m_comparison)
        return {};
    auto text = verdictOf(*m_comparison, m_document.analysis()->graph());
    if (const auto& names = m_comparison->unmatched; !names.empty())
        text += fmt::format(" Unmatched: {}{}.",
            fmt::join(std::span(names).first(std::min<std::size_t>(names.size(), 3)), ", "),
            names.size() > 3 ? fmt::format(" and {} more", names.size() - 3) : "");
    return toQt(m_comparison->failure.empty() ? text : text + " A run stopped at " + m_comparison->failure);
}

QVariant ComparisonState::errorByDepth() const
{
    // A logarithmic scale has no place for none and for infinitely much.
    const auto shown = [](double error) { return std::clamp(error, 1e-9, 1e3); };
    auto plot =
        std::make_shared<Plot>(Plot{.title = "Error by depth", .curves = {{"in all"}, {"own"}}, .logarithmic = true});
    for (const auto& finding : m_comparison ? std::span(m_comparison->findings) : std::span<const Finding>()) {
        const auto depth = static_cast<double>(plot->curves[0].points.size());
        plot->curves[0].points.emplace_back(depth, shown(finding.total.maxRelative()));
        plot->curves[1].points.emplace_back(depth, shown(finding.own.value_or(Discrepancy()).maxRelative()));
    }
    return QVariant::fromValue(std::shared_ptr<const Plot>(plot));
}

} // namespace tensorscope
