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

struct ChangeEffect::Finding {
    std::vector<std::string> sentences;
    std::vector<ClassScore> before;
    std::vector<ClassScore> after;
    std::vector<Plot> plots;
};

namespace {

constexpr std::size_t mostOutputsDescribed = 4;
constexpr std::size_t classesOfEachSide = 3;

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

ChangeEffect::ChangeEffect(const Collaborators& collaborators, const ClassList& classes)
    : Collaborators(collaborators), m_classes(classes)
{
    connect(&m_debugger, &Debugger::changed, this, &ChangeEffect::refresh);
}

void ChangeEffect::refresh()
{
    const auto snapshot = m_debugger.snapshot();
    const auto setup = snapshot && snapshot->next == noLayer ? snapshot->setup : Setup();
    if (std::exchange(m_described, setup) == setup)
        return;
    m_jobs.drop(this);
    if (!setup.analysis || setup.analysis->changes().empty()) {
        m_summary.clear();
        m_classRows.clear();
        m_pictures.clear();
        Q_EMIT changed();
        return;
    }
    std::vector<Tensor> now;
    for (const auto id : setup.graph().outputs)
        now.push_back(snapshot->tensors[id]);
    const auto work = [setup, now, session = m_debugger.session(), scores = m_classes.output()](Ticket& ticket) {
        const auto& graph = setup.analysis->unchanged()->graph;
        session->setUp(setup);
        const auto unchanged = session->unchangedOutputs(ticket.progress());
        if (!unchanged)
            return Finding{{"The comparison was cancelled."}};
        Finding finding;
        double most = 0;
        for (std::size_t i = 0; i < std::min(now.size(), mostOutputsDescribed); ++i) {
            const auto& name = graph.value(graph.outputs[i]).name;
            const auto& old = (*unchanged)[i];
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
                finding.before = topClasses(realScores(graph, scores, before), SIZE_MAX, madeBy);
                finding.after = topClasses(realScores(graph, scores, after), SIZE_MAX, madeBy);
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
        m_classRows.push_back({m_classes.nameOf(index), text(chance(finding.before)), text(chance(finding.after)),
            chance(finding.after) >= chance(finding.before)});
    }
    Q_EMIT changed();
}

} // namespace tensorscope
