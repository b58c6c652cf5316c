#include "app/window/playground/ScalarStep.h"

#include "app/media/Plot.h"
#include "app/session/Figures.h"
#include "app/session/Strings.h"
#include "core/tensor/Operations.h"

namespace tensorscope {

namespace {

constexpr int figureDigits = 4;

/// A layer as a function of one of its inputs, on the host.
class Section {
public:
    Section(const Layer& layer, const Operator& entry, std::vector<Tensor> inputs, std::size_t slot)
        : m_layer(layer), m_entry(entry), m_inputs(std::move(inputs)), m_slot(slot)
    {
    }

    double here() const { return m_inputs[m_slot].toData().at(0); }
    double valueAt(double x) const { return apply(fullLike(m_inputs[m_slot], x)).toData().at(0); }

    double slope() const
    {
        const auto x = m_inputs[m_slot].requiringGradient();
        return backward(apply(x)).wrt(x).toData().at(0);
    }

    std::shared_ptr<const Plot> plot(const std::string& title, bool withTangent) const
    {
        constexpr int points = 97;
        const auto x = here();
        const auto y = valueAt(x);
        const auto reach = std::max(3.0, 1.5 * std::abs(x));
        auto plot =
            std::make_shared<Plot>(Plot{.title = title, .kind = Plot::Kind::Slope, .curves = std::vector<Curve>(3)});
        for (int i = 0; i < points; ++i) {
            const auto at = reach * (2.0 * i / (points - 1) - 1);
            const auto value = valueAt(at);
            // A pole would flatten all the rest.
            plot->curves[0].append({at, std::abs(value) <= 12 * std::max(1.0, std::abs(y)) ? value : std::nan("")});
        }
        for (const auto side : {-reach / 3, reach / 3}) {
            if (withTangent)
                plot->curves[1].append({x + side, y + side * slope()});
        }
        plot->curves[2].append({x, y});
        return plot;
    }

private:
    Tensor apply(const Tensor& x) const
    {
        auto inputs = m_inputs;
        inputs[m_slot] = x;
        return m_entry.compute(Call(m_layer, inputs, x.backend())).at(0);
    }

    const Layer& m_layer;
    const Operator& m_entry;
    std::vector<Tensor> m_inputs;
    std::size_t m_slot;
};

/// Nothing unless the layer makes one number of single numbers.
std::vector<Tensor> scalarInputs(const Snapshot& snapshot, const Layer& layer, Backend& host)
{
    const auto& graph = snapshot.setup.study->graph();
    if (layer.outputs.size() != 1 || !layer.bodyNames().empty() || !snapshot.tensors[layer.outputs[0]]
        || snapshot.tensors[layer.outputs[0]].rank() > 0 || !isFloating(snapshot.tensors[layer.outputs[0]].dtype()))
        return {};
    std::vector<Tensor> inputs;
    for (const auto id : layer.inputs) {
        if (id == noValue
            || !(graph.value(id).constant ? graph.value(id).constant->shape.empty()
                                          : snapshot.tensors[id] && snapshot.tensors[id].rank() == 0))
            return {};
        inputs.push_back(graph.value(id).constant ? Tensor::from(graph.value(id).constant->load(), host)
                                                  : snapshot.tensors[id].to(host));
    }
    return inputs;
}

QVariantList termsOf(Passes& passes, const Snapshot& snapshot, LayerId id, const std::shared_ptr<Backend>& host)
{
    const auto& graph = snapshot.setup.study->graph();
    const auto& layer = graph.layer(id);
    const auto& wave = *snapshot.wave;
    const auto inputs = scalarInputs(snapshot, layer, *host);
    const auto* entry = passes.forward.registry()->find(layer);
    QVariantList terms;
    for (std::size_t slot = 0; slot < inputs.size() && entry != nullptr; ++slot) {
        const auto value = layer.inputs[slot];
        if (!wave.plan.varies[value])
            continue;
        const auto& name = graph.value(value).name;
        const auto& upstream = wave.sums[layer.outputs[0]];
        const bool isTaken = wave.stepAt(id) != nullptr && upstream;
        const Section section(layer, *entry, inputs, slot);
        QVariantMap term{{"name", toQt(name)}, {"product", ""}, {"result", ""}, {"check", ""}, {"agrees", false},
            {"plot", QVariant::fromValue(section.plot(layer.name + "  against  " + name, isTaken))}};
        if (isTaken) {
            const auto arriving = upstream.toData().at(0);
            term["product"] =
                toQt(numberText(arriving, figureDigits) + " × " + numberText(section.slope(), figureDigits));
            term["result"] = toQt(numberText(arriving * section.slope() + 0.0, figureDigits));
        }
        if (isTaken && wave.sums[value] && wave.isComplete(value)
            && passes.backward.position() == wave.record.steps.size() && passes.forward.setup() == snapshot.setup) {
            const auto slope = passes.backward.check(value, 0, host);
            term["agrees"] = slope.verdict == Slope::Verdict::Agrees;
            term["check"] = toQt(slope.verdict == Slope::Verdict::Kink
                    ? fmt::format(
                          "a kink: {} on the left, {} on the right", numberText(slope.left), numberText(slope.right))
                    : fmt::format("(L(+h) − L(−h)) / 2h = {}{}", numberText(slope.central(), figureDigits),
                          wave.plan.uses[value] > 1 ? ", over all its uses" : ""));
        }
        terms.push_back(term);
    }
    return terms;
}

} // namespace

ScalarStep::ScalarStep(Jobs& jobs, Document& document, Debugger& debugger, CardState& card)
    : m_jobs(jobs), m_document(document), m_debugger(debugger), m_card(card)
{
    connect(&card, &CardState::asked, this, &ScalarStep::refresh);
}

void ScalarStep::refresh()
{
    const auto show = [this](const QVariantList& terms) {
        if (!std::exchange(m_terms, terms).isEmpty() || !terms.isEmpty())
            Q_EMIT changed();
    };
    m_jobs.drop(this);
    if (m_card.layer() == noLayer || !m_document.study()->isOfProgram()) {
        show({});
        return;
    }
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Reading the step", [show](const QString&) { show({}); }},
        [passes = m_debugger.passes(), snapshot = m_debugger.snapshot(), layer = m_card.layer(),
            host = m_document.scratch()](Ticket&) { return termsOf(*passes, *snapshot, layer, host); },
        show);
}

} // namespace tensorscope
