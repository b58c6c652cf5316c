#include "app/media/ChainRule.h"

#include "app/report/NamedCard.h"
#include "core/inspect/Figures.h"
#include "core/operators/Traits.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

namespace tensorscope {

namespace {

constexpr int figureDigits = 4;

/// A layer as a function of one value, which may stand in several of its slots, on the host.
class Section {
public:
    Section(const Layer& layer, const Operator& entry, std::vector<Tensor> inputs, ValueId value)
        : m_layer(layer), m_entry(entry), m_inputs(std::move(inputs))
    {
        for (std::size_t slot = 0; slot < m_inputs.size(); ++slot) {
            if (layer.inputs[slot] == value)
                m_slots.push_back(slot);
        }
    }

    double here() const { return m_inputs[m_slots.front()].toData().at(0); }
    double valueAt(double x) const { return apply(m_slots, fullLike(m_inputs[m_slots.front()], x)).toData().at(0); }
    double slope() const { return slopeThrough(m_slots); }

    /// "6", or with a term for each slot, "(3 + 3)".
    std::string slopeText() const
    {
        std::string text;
        for (const auto slot : m_slots) {
            const auto term = slopeThrough({slot}) + 0.0;
            text += text.empty() ? numberText(term, figureDigits)
                                 : (term < 0 ? " − " : " + ") + numberText(std::abs(term), figureDigits);
        }
        return m_slots.size() > 1 ? '(' + text + ')' : text;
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
    Tensor apply(const std::vector<std::size_t>& places, const Tensor& x) const
    {
        auto inputs = m_inputs;
        for (const auto slot : places)
            inputs[slot] = x;
        return m_entry.compute(Call(m_layer, inputs, x.backend())).at(0);
    }

    double slopeThrough(const std::vector<std::size_t>& places) const
    {
        const auto x = m_inputs[places.front()].requiringGradient();
        return backward(apply(places, x)).wrt(x).toData().at(0);
    }

    const Layer& m_layer;
    const Operator& m_entry;
    std::vector<Tensor> m_inputs;
    std::vector<std::size_t> m_slots;
};

/// Nothing unless the layer makes one number of single numbers, and hands on a gradient by its slope.
std::vector<Tensor> scalarInputs(const Snapshot& snapshot, const Layer& layer, Backend& host)
{
    const auto& graph = snapshot.setup.analysis->graph();
    if (traitsOf(layer).kind == OpKind::Detach || layer.outputs.size() != 1 || !layer.bodyNames().empty()
        || !snapshot.tensors[layer.outputs[0]] || snapshot.tensors[layer.outputs[0]].rank() > 0
        || !isFloating(snapshot.tensors[layer.outputs[0]].dtype()))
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
    // A NaN has no place on a curve.
    const auto isFinite = [](const Tensor& input) { return std::isfinite(input.toData().at(0)); };
    return std::ranges::all_of(inputs, isFinite) ? inputs : std::vector<Tensor>();
}

/// "z  against  w, with x fixed".
std::string sectionTitle(const Graph& graph, const Layer& layer, ValueId value, const BackwardPlan& plan)
{
    std::vector<std::string> others;
    for (const auto other : layer.inputs) {
        if (other != value && plan.varies[other])
            others.push_back(graph.value(other).name);
    }
    return layer.name + "  against  " + graph.value(value).name
        + (others.empty() ? "" : fmt::format(", with {} fixed", fmt::join(others, " and ")));
}

/// Whether some path from a value is cut on purpose.
bool reachesDetach(const Graph& graph, ValueId value)
{
    std::vector<bool> isReached(graph.values.size());
    isReached[value] = true;
    for (const auto& layer : graph.layers) {
        if (std::ranges::none_of(layer.reads(), [&](ValueId input) { return isReached[input]; }))
            continue;
        if (traitsOf(layer).kind == OpKind::Detach)
            return true;
        for (const auto output : layer.outputs) {
            if (output != noValue)
                isReached[output] = true;
        }
    }
    return false;
}

std::string checkText(const Slope& slope, const Analysis& analysis, const BackwardSnapshot& backprop, ValueId value)
{
    if (slope.verdict == Slope::Verdict::Kink)
        return fmt::format("A kink: {} on the left, {} on the right", numberText(slope.left), numberText(slope.right));
    // What rounding leaves of a difference of zero.
    constexpr double noise = 1e-8;
    const auto central = std::abs(slope.central()) < noise && slope.computed == 0 ? 0 : slope.central();
    const auto* scope = reachesDetach(analysis.graph(), value) ? ", with what is detached fixed"
        : backprop.plan.uses[value] > 1                        ? ", over all its uses"
                                                               : "";
    return fmt::format("({0}(+h) − {0}(−h)) / 2h = {1}{2}", letterOf(*backprop.objective, analysis),
        numberText(central, figureDigits), scope);
}

} // namespace

std::vector<ScalarTerm> chainRuleOf(Session& session, const Snapshot& snapshot, LayerId id, const Analyser& analyser)
{
    const auto& host = analyser.host;
    const auto& graph = snapshot.setup.analysis->graph();
    const auto& layer = graph.layer(id);
    const auto& backprop = *snapshot.backprop;
    const auto inputs = scalarInputs(snapshot, layer, *host);
    const auto* entry = analyser.registry->find(layer);
    std::vector<ScalarTerm> terms;
    for (std::size_t slot = 0; slot < inputs.size() && entry != nullptr; ++slot) {
        const auto value = layer.inputs[slot];
        if (!backprop.plan.varies[value] || std::ranges::count(std::span(layer.inputs).first(slot), value) > 0)
            continue;
        const auto& name = graph.value(value).name;
        const auto& upstream = backprop.sums[layer.outputs[0]];
        const bool isTaken = backprop.stepAt(id) != nullptr && upstream;
        const Section section(layer, *entry, inputs, value);
        ScalarTerm term{name, section.plot(sectionTitle(graph, layer, value, backprop.plan), isTaken)};
        if (isTaken) {
            const auto arriving = upstream.toData().at(0);
            term.product = numberText(arriving, figureDigits) + " × " + section.slopeText();
            term.result = numberText(arriving * section.slope() + 0.0, figureDigits);
        }
        if (isTaken && backprop.sums[value] && backprop.isComplete(value) && session.goesBackward()
            && session.backward().position() == backprop.record.steps.size() && session.setup() == snapshot.setup
            && snapshot.setup.backend->precision() == Precision::Full) {
            using enum Slope::Verdict;
            const auto slope = session.checkGradient(value, 0);
            term.check = checkText(slope, *snapshot.setup.analysis, backprop, value);
            term.agrees = slope.verdict == Agrees;
            term.differs = !term.agrees && slope.verdict != Kink && slope.verdict != Faint;
        }
        terms.push_back(term);
    }
    return terms;
}

} // namespace tensorscope
