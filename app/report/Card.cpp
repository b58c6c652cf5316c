#include "app/report/Card.h"

#include "app/report/NamedCard.h"
#include "core/autodiff/Rules.h"
#include "core/backward/LayerFormulas.h"
#include "core/inspect/Figures.h"
#include "core/inspect/Planes.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

constexpr std::int64_t mostCellsInTerm = 4;
/// A card has no room for more of a layer's inputs, of which there may be thousands.
constexpr std::size_t mostInputsOnCard = 64;
constexpr FormulaRow ownRule{"Own rule", "x_#", "f(x_1, …)", R"(\rule(@y, y, x_#))",
    "This function has a gradient rule of its own, in place of its primitives'."};

/// A single number keeps its sign, which a norm would lose.
std::string gradientText(const std::optional<Statistics>& statistics)
{
    if (statistics && statistics->count == 1 && statistics->allFinite())
        return "∇ " + numberText(statistics->mean + 0.0, 4);
    return statistics ? "‖∇‖ " + numberText(statistics->norm()) : "none";
}

/// A term of a sum: its values if they are few, so that a reader can add them up.
std::string termText(const LayerContribution& term)
{
    return term.gradient && term.gradient.size() <= mostCellsInTerm ? cellsText(term.gradient.toData())
                                                                    : gradientText(term.ofGradient);
}

/// The step that undoes the broadcasting of a leaf, which may have been reshaped first; null if there is none.
const Step* broadcastOf(const std::vector<Step>& steps, const Tensor& leaf)
{
    for (const auto& step : steps) {
        const auto* source = &step.node->inputs.front();
        while (
            source->node() && source->node()->primitive && !std::holds_alternative<Kernel>(*source->node()->primitive))
            source = &source->node()->inputs.front();
        if (std::holds_alternative<primitive::Broadcast>(*step.node->primitive) && source->node() == leaf.node()
            && step.upstream.size() > step.node->inputs.front().size())
            return &step;
    }
    return nullptr;
}

class CardWriter {
    using enum LayerParts::Role;

public:
    CardWriter(const Analysis& analysis, Run& run, BackwardRun& pass, Card& card)
        : m_analysis(analysis), m_run(run), m_pass(pass), m_record(pass.record()), m_card(card),
          m_layer(analysis.graph().layer(card.layer))
    {
    }

    void writeLayer(const BackwardRun::Inside& inside)
    {
        m_card.formula = formulaOf(m_layer);
        const auto& symbols = m_card.formula.symbols;
        CardSection in{"Comes in"};
        for (std::size_t i = 0; i < m_layer.outputs.size(); ++i) {
            const auto output = m_layer.outputs[i];
            if (output == noValue || !m_pass.sumSoFar(output))
                continue;
            if (in.tiles.empty())
                chooseChannel(m_pass.sumSoFar(output));
            const auto symbol = resultSymbol(m_layer, i);
            add(in, m_pass.sumSoFar(output), '@' + symbol, gradientText(m_record.gradients[output]), output,
                PartName{Upstream, i});
            if (m_card.formula.saves("y"))
                add(in, m_run.tensor(output), symbol, "saved", output, PartName{Result, i});
        }
        const bool isReached = !in.tiles.empty();
        const bool savesAll = m_card.formula.forward.starts_with("f(");
        for (std::size_t slot = 0; slot < std::min(m_operands.size(), mostInputsOnCard); ++slot) {
            if (const auto input = m_operands[slot];
                input != noValue && (savesAll || m_card.formula.saves(symbols[slot])))
                add(in, m_run.tensor(input), symbols[slot], "saved", input, PartName{Operand, slot});
        }
        if (!isReached)
            in.text = m_card.taken ? "No gradient reached this layer." : "No gradient has reached this layer yet.";
        m_card.sections.push_back(std::move(in));
        if (m_card.taken)
            writeContributions(inside);
        for (const auto output : m_layer.outputs) {
            if (output != noValue && m_pass.plan().uses[output] > 1)
                writeSum("What came in is a sum", output, nullptr);
        }
    }

    void writePrimitive(const Step& step)
    {
        const auto& node = *step.node;
        m_card.formula =
            (node.rule ? ownRule : *primitiveFormula(nameOf(*node.primitive))).forInputs(node.inputs.size());
        const auto& symbols = m_card.formula.symbols;
        chooseChannel(step.upstream);
        CardSection in{"Comes in"};
        add(in, step.upstream, "@y", shapeText(step.upstream.shape()));
        if (m_card.formula.saves("y"))
            add(in, node.value, "y", "saved");
        for (std::size_t slot = 0; slot < std::min(node.inputs.size(), mostInputsOnCard); ++slot) {
            if (m_card.formula.saves(symbols[slot]))
                add(in, node.inputs[slot], symbols[slot], "saved");
        }
        CardSection out{"Goes out"};
        for (const auto& each : step.contributions) {
            const auto& symbol = symbols[each.slot];
            if (!each.gradient) {
                say(out, fmt::format("{} gets no gradient, because {}.", plainText(symbol), each.stop));
                continue;
            }
            add(out, each.gradient, '@' + symbol, shapeText(each.gradient.shape()));
            if (each.remaining > 0 || each.sum.buffer() != each.gradient.buffer()) {
                add(out, each.sum, "∑ @" + symbol, each.remaining > 0 ? "sum so far" : "whole sum");
                if (each.remaining > 0)
                    say(out,
                        fmt::format("{} awaits {}.", plainText(symbol), plural(each.remaining, "more contribution")));
            }
        }
        if (std::holds_alternative<primitive::Broadcast>(*node.primitive))
            say(out, broadcastText("x", step));
        m_card.sections = {std::move(in), std::move(out)};
    }

private:
    static void say(CardSection& section, const std::string& sentence)
    {
        section.text += (section.text.empty() ? "" : " ") + sentence;
    }

    static std::string broadcastText(const std::string& name, const Step& step)
    {
        const auto& small = step.node->inputs.front().shape();
        const auto axes = repeatedAxes(small, step.upstream.shape());
        if (axes.empty())
            return fmt::format("{} only gained axes of size 1, so there is nothing to add up.", name);
        return fmt::format("{} ({}) was repeated to {}, so its gradient is the sum over {} {}.", name, shapeText(small),
            shapeText(step.upstream.shape()), axes.size() > 1 ? "axes" : "axis", fmt::join(axes, ", "));
    }

    /// Nobody expects a gradient for the 1 in p[1].
    bool isIndexOfScript(ValueId value) const
    {
        const auto& constant = m_analysis.graph().value(value).constant;
        return m_analysis.presentation.usesOwnNames && constant && !isFloating(constant->dtype);
    }

    std::string nameOfValue(ValueId value) const
    {
        const auto source = m_analysis.outline->sourceOf(value);
        return source == noEntry ? m_analysis.graph().value(value).name : m_analysis.outline->path(source);
    }

    /// A tile of no value is like the layer's result. A primitive may see that in another order.
    const AxisList& axesOfTile(ValueId value) const
    {
        const auto like = value != noValue || m_layer.outputs.empty() ? value : m_layer.outputs.front();
        return m_analysis.axes.of(m_card.primitive >= 0 ? noValue : like);
    }

    void chooseChannel(const Tensor& upstream) { m_card.chooseChannel(upstream, axesOfTile(noValue)); }

    void add(CardSection& section, const Tensor& tensor, std::string symbol, std::string caption,
        ValueId value = noValue, std::optional<PartName> part = {}) const
    {
        if (section.tiles.size() < mostTilesInSection) {
            section.tiles.push_back(
                {.plane = planeOf(tensor, std::max<std::int64_t>(m_card.channel, 0), axesOfTile(value)),
                    .symbol = std::move(symbol),
                    .caption = tensor.size() == 1 && caption.starts_with("∇") ? "" : std::move(caption),
                    .value = value,
                    .part = part,
                    .isMade = part && part->role == Contribution});
        }
    }

    void writeContributions(const BackwardRun::Inside& inside)
    {
        const auto& step = m_record.steps[m_card.step];
        const auto& symbols = m_card.formula.symbols;
        const auto isOwn = [&](const LayerContribution& each) { return each.value == m_operands[each.slot]; };
        const auto shown = std::span(step.contributions).first(std::min(step.contributions.size(), mostInputsOnCard));
        CardSection out{"Goes out"};
        for (const auto& each : shown) {
            if (each.gradient && isOwn(each))
                add(out, each.gradient, '@' + symbols[each.slot], gradientText(each.ofGradient), each.value,
                    PartName{Contribution, each.slot});
            else if (isOwn(each) && step.reached && !isIndexOfScript(each.value))
                say(out,
                    fmt::format("{} gets no gradient{}, because {}.", nameOfValue(each.value),
                        m_pass.plan().uses[each.value] > 1 ? " along this path" : "", each.stop));
        }
        if (step.reached)
            m_card.sections.push_back(std::move(out));
        for (const auto& each : shown) {
            if (!each.gradient || !isOwn(each) || m_card.sections.size() > mostTilesInSection)
                continue;
            if (const auto* undone = broadcastOf(inside.steps, inside.trace.inputs[each.slot])) {
                auto& section = m_card.sections.emplace_back(
                    CardSection{"Undoing a broadcast", broadcastText(plainText(symbols[each.slot]), *undone)});
                add(section, undone->upstream, R"(\copies)", shapeText(undone->upstream.shape()));
                add(section, each.gradient, '@' + symbols[each.slot], shapeText(each.gradient.shape()), each.value);
                section.tiles.back().joint = "∑ →";
            }
            const auto isLater = [&](const LayerContribution& other) {
                return other.value == each.value && other.slot > each.slot;
            };
            if (m_pass.plan().uses[each.value] > 1 && std::ranges::none_of(step.contributions, isLater))
                writeSum(each.remaining > 0 ? "Waiting for more" : "The sum is complete", each.value, &each);
        }
    }

    /// Lists a gradient's terms as they stood after this step.
    void writeSum(std::string title, ValueId value, const LayerContribution* latest)
    {
        const auto& plan = m_pass.plan();
        CardSection section{std::move(title),
            fmt::format("{} is used {} times, so its gradient is a sum.", nameOfValue(value), plan.uses[value])};
        if (const auto& whole = m_record.gradients[value]; whole && whole->count > mostCellsInTerm)
            say(section, "Its cells add up; the norms do not.");
        if (latest != nullptr && latest->remaining > 0)
            say(section, fmt::format("{} still to come.", plural(latest->remaining, "contribution")));
        const auto now = std::min<int>(m_card.step, static_cast<int>(m_pass.position()) - 1);
        const auto& consumers = m_analysis.graph().value(value).consumers;
        for (auto consumer = consumers.rbegin();
            consumer != consumers.rend() && section.shares.size() < mostTilesInSection; ++consumer) {
            const auto step = plan.stepOf[*consumer];
            if (step < 0)
                continue;
            const auto from = m_analysis.outline->path(m_analysis.outline->entryOf(*consumer));
            if (step > now) {
                section.shares.push_back({from, "in " + plural(step - now, "step")});
                continue;
            }
            for (const auto& each : m_record.steps[step].contributions) {
                if (each.value == value)
                    section.shares.push_back({from, termText(each), true});
            }
        }
        if (latest != nullptr)
            add(section, latest->sum, latest->remaining > 0 ? R"(\sum \so \far)" : R"(\sum)",
                gradientText(latest->ofSum), value);
        m_card.sections.push_back(std::move(section));
    }

    const Analysis& m_analysis;
    Run& m_run;
    const BackwardRun& m_pass;
    const BackwardRecord& m_record;
    Card& m_card;
    const Layer& m_layer;
    std::vector<ValueId> m_operands = m_layer.operands();
};

} // namespace

void Card::chooseChannel(const Tensor& tensor, const AxisList& axes)
{
    const auto series = guessAxes(tensor.shape(), axes).series;
    channels = series == PlaneAxes::none || tensor.size() == 0 ? 1 : tensor.size(series);
    if (channel < 0 && channels > 1) {
        auto others = allAxes(tensor);
        std::erase(others, series);
        channel = argMaximum(sum(abs(cast(tensor, DType::Float32)), others), 0).toData().toIntegers().front();
    }
    channel = std::clamp<std::int64_t>(channel, 0, channels - 1);
}

std::vector<std::pair<std::string, std::string>> Card::shownRules() const
{
    constexpr std::size_t mostRules = 5;
    std::vector<std::pair<std::string, std::string>> rules;
    for (std::size_t slot = 0; slot < formula.backward.size() && rules.size() < mostRules; ++slot) {
        if (!formula.backward[slot].empty())
            rules.emplace_back(gradientSign + formula.symbols[slot], formula.backward[slot]);
    }
    return rules;
}

std::string Card::position(const Analysis& analysis) const
{
    const auto what = operatorText(analysis, analysis.graph().layer(layer));
    return (isForward ? what + ", forward" : fmt::format("{}, step {} of {}", what, step + 1, steps))
        + (!taken                                 ? " · to come"
                : analysis.presentation.isNetwork ? " · " + timeText(milliseconds)
                                                  : "");
}

std::string resultSymbol(const Layer& layer, std::size_t output)
{
    return layer.outputs.size() > 1 ? fmt::format("y_{{{}}}", output + 1) : "y";
}

std::optional<Card> cardOf(Session& session, LayerId layer, int primitive, std::int64_t channel)
{
    if (!session.goesBackward() || layer >= std::ssize(session.model().graph.layers)
        || session.backward().plan().stepOf[layer] < 0)
        return std::nullopt;
    const auto& analysis = session.analysis();
    auto& run = session.forward();
    auto again =
        session.backward().hasDropped(layer) ? std::optional(session.backward().repeatedUpTo(layer)) : std::nullopt;
    auto& pass = again ? *again : session.backward();
    Card card{.layer = layer,
        .step = pass.plan().stepOf[layer],
        .steps = static_cast<int>(pass.plan().layers.size()),
        .channel = channel};
    card.taken = card.step < static_cast<int>(pass.position());
    CardWriter writer(analysis, run, pass, card);
    const auto inside = card.taken ? pass.inside(layer) : BackwardRun::Inside();
    card.milliseconds = card.taken ? pass.record().steps[card.step].milliseconds : 0;
    for (const auto& step : inside.steps)
        card.primitives.push_back(step.node->rule ? std::string(ownRule.title) : nameOf(*step.node->primitive));
    card.primitive = std::min(primitive, static_cast<int>(inside.steps.size()) - 1);
    if (card.primitive < 0)
        writer.writeLayer(inside);
    else
        writer.writePrimitive(inside.steps[card.primitive]);
    card.channel = std::max<std::int64_t>(card.channel, 0);
    if (analysis.presentation.usesOwnNames)
        useScriptsNames(card, analysis, pass.objective());
    if (card.primitive < 0)
        completeRules(card.formula, analysis, layer, run.recordSoFar(), pass.plan());
    return card;
}

} // namespace tensorscope
