#include "app/window/editing/ChangeEffect.h"

#include "app/desktop/Strings.h"
#include "app/media/Plot.h"
#include "core/diagnose/Discrepancy.h"
#include "core/edit/Change.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Prediction.h"
#include "core/inspect/Thumbnail.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {

struct ChangeEffect::Baseline {
    std::weak_ptr<const Model> model;
    std::shared_ptr<Backend> backend;
    std::shared_ptr<const PreparedInputs> inputs;
    std::vector<Tensor> outputs;
};

struct ChangeEffect::Finding {
    std::vector<std::string> sentences;
    std::vector<ClassScore> before;
    std::vector<ClassScore> after;
    std::vector<Plot> plots;
};

namespace {

constexpr std::size_t mostOutputsDescribed = 4;
constexpr std::size_t classesOfEachSide = 3;

std::vector<Tensor> outputsIn(const Graph& graph, const std::function<Tensor(ValueId)>& tensorOf)
{
    std::vector<Tensor> outputs;
    for (const auto id : graph.outputs)
        outputs.push_back(tensorOf(id));
    return outputs;
}

std::vector<Plot> plotsOf(const Tensor& before, const Tensor& after, const AxisList& axes)
{
    std::vector<Plot> plots;
    const auto moved = cast(after, DType::Float32).to(before.backend()) - cast(before, DType::Float32);
    for (const auto& [title, tensor] : {std::pair("Before", before), {"After", after}, {"Difference", abs(moved)}}) {
        const auto small = thumbnail(tensor, axes);
        const auto field = reshape(small, {small.rank() == 1 ? 1 : small.size(0), -1}).toData();
        plots.push_back({.title = title, .kind = Plot::Kind::Picture, .field = field});
    }
    return plots;
}

} // namespace

ChangeEffect::ChangeEffect(Jobs& jobs, const Document& document, Debugger& debugger, const ClassList& classes)
    : m_jobs(jobs), m_document(document), m_debugger(debugger), m_classes(classes),
      m_baseline(std::make_shared<Baseline>())
{
    connect(&debugger, &Debugger::changed, this, &ChangeEffect::refresh);
    for (const auto ending : {&Document::requested, &Document::abandoned})
        connect(&document, ending, this, [this] { m_baseline = std::make_shared<Baseline>(); });
}

void ChangeEffect::refresh()
{
    const auto snapshot = m_debugger.snapshot();
    const auto setup = snapshot && snapshot->next == noLayer ? snapshot->setup : Setup();
    if (std::exchange(m_described, setup) == setup)
        return;
    m_jobs.drop(this);
    const auto edits = setup.analysis ? setup.analysis->edits : nullptr;
    const auto now = setup.analysis
        ? outputsIn(setup.analysis->graph(), [&](ValueId id) { return snapshot->tensors[id]; })
        : std::vector<Tensor>();
    if (!edits || edits->changes.empty()) {
        if (setup.analysis)
            m_baseline = std::make_shared<Baseline>(Baseline{setup.analysis->model, setup.backend, setup.inputs, now});
        m_summary.clear();
        m_classRows.clear();
        m_pictures.clear();
        Q_EMIT changed();
        return;
    }
    const auto work = [setup, edits, now, baseline = m_baseline, registry = m_document.registry(),
                          scores = m_classes.output()](Ticket& ticket) {
        const auto& graph = edits->base->graph;
        if (baseline->model.lock() != edits->base || baseline->backend != setup.backend
            || !haveSameValues(*baseline->inputs, *setup.inputs)) {
            Run run(
                std::make_shared<Program>(edits->base, registry, setup.backend), upload(*setup.inputs, *setup.backend));
            run.advance([&](LayerId) { return ticket.cancelled(); });
            if (!run.finished())
                return Finding{{"The comparison was cancelled."}};
            *baseline = {
                edits->base, setup.backend, setup.inputs, outputsIn(graph, [&](ValueId id) { return run.tensor(id); })};
        }
        Finding finding;
        double most = 0;
        for (std::size_t i = 0; i < std::min(now.size(), mostOutputsDescribed); ++i) {
            const auto& name = graph.value(graph.outputs[i]).name;
            const auto& old = baseline->outputs[i];
            if (!old || !now[i] || old.shape() != now[i].shape()) {
                const auto shape = [](const Tensor& each) { return each ? shapeText(each.shape()) : "missing"; };
                finding.sentences.push_back(fmt::format("{} was {}, and is {}.", name, shape(old), shape(now[i])));
                continue;
            }
            const auto before = old.toData();
            const auto after = now[i].toData();
            const auto gap = discrepancyOf(after, before);
            const auto isFinite = [](const Tensor& each) {
                return each.backend().statistics({&each, 1})[0].allFinite();
            };
            finding.sentences.push_back(gap.share == 0
                    ? name + (isFinite(now[i]) ? " is the same." : " still has NaNs or infinities.")
                    : std::isfinite(gap.maxAbsolute)
                    ? fmt::format("{} moves by up to {}, {} of its largest value; cosine {}.", name,
                          numberText(gap.maxAbsolute), shareText(gap.maxRelative()), numberText(gap.cosine, 5))
                    : name + (isFinite(now[i]) ? " is finite now." : " has NaNs or infinities in other cells."));
            if (graph.outputs[i] == scores) {
                const auto madeBy = finalActivationOf(graph, scores).kind;
                finding.before = topClasses(before, SIZE_MAX, madeBy);
                finding.after = topClasses(after, SIZE_MAX, madeBy);
            } else if (gap.maxRelative() > most) {
                most = gap.maxRelative();
                finding.plots = plotsOf(old, now[i], setup.analysis->axes.of(setup.analysis->graph().outputs[i]));
            }
        }
        return finding;
    };
    m_jobs.post({Jobs::Lane::Engine, this, "Comparing the outputs"}, work,
        [this, snapshot](const Finding& finding) { show(*snapshot, finding); });
}

void ChangeEffect::show(const Snapshot& snapshot, const Finding& finding)
{
    m_summary = toQt(fmt::format("{}", fmt::join(finding.sentences, " ")));
    if (snapshot.takenOver > 0) {
        const auto layers = snapshot.facts[Outline::root].layersDone;
        m_summary += toQt(fmt::format(" {} of {} ran again.", layers - snapshot.takenOver, plural(layers, "layer")));
    }
    m_pictures.clear();
    for (const auto& plot : finding.plots)
        m_pictures.push_back(QVariant::fromValue(std::make_shared<const Plot>(plot)));

    std::vector<std::int64_t> shown;
    for (const auto* side : {&finding.after, &finding.before}) {
        for (const auto& score : std::span(*side).first(std::min(side->size(), classesOfEachSide))) {
            if (std::ranges::count(shown, score.index) == 0)
                shown.push_back(score.index);
        }
    }
    std::ranges::stable_sort(
        shown, {}, [&](std::int64_t index) { return std::ranges::find(finding.after, index, &ClassScore::index); });
    m_classRows.clear();
    for (const auto index : shown) {
        const auto chance = [&](const std::vector<ClassScore>& side) {
            const auto found = std::ranges::find(side, index, &ClassScore::index);
            return found == side.end() ? -1 : found->probability;
        };
        const auto text = [](double share) { return share < 0 ? "NaN" : QString::number(100 * share, 'f', 1) + '%'; };
        m_classRows.push_back(QVariantMap{{"name", m_classes.nameOf(index)}, {"before", text(chance(finding.before))},
            {"after", text(chance(finding.after))}, {"rises", chance(finding.after) >= chance(finding.before)}});
    }
    Q_EMIT changed();
}

} // namespace tensorscope
