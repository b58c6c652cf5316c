#include "app/report/Card.h"

#include "app/report/CellSums.h"
#include "app/report/NamedCard.h"
#include "core/backward/LayerFormulas.h"
#include "core/operators/Traits.h"

namespace tensorscope {
namespace {

/// What a layer does going forward, in a sentence; empty where its formula says it all.
std::string_view forwardWords(const Traits& traits)
{
    // clang-format off
    switch (traits.kind) {
    case OpKind::MatrixProduct: return "Each cell is a row of one factor times a column of the other, added up.";
    case OpKind::Convolution: return "Each cell is a window of the input times a filter, added up over the channels.";
    case OpKind::Pooling: return "Each cell stands for one window of one channel.";
    case OpKind::Softmax: return "Each score is raised to a power of e, and divided by the sum of those powers.";
    case OpKind::Normalisation: return "The values are brought to a common scale, and then given a learnt one.";
    case OpKind::Attention: return "Each query scores the keys, and takes a mix of the values by the softmax of its scores.";
    case OpKind::Lookup: return "Each index picks its row of the table.";
    case OpKind::Reshape: return "The same numbers in the same order, in another shape.";
    case OpKind::Transposition: return "The same numbers, with their axes in another order.";
    case OpKind::Concatenation: return "The inputs are joined end to end.";
    default: return {};
    }
    // clang-format on
}

} // namespace

std::optional<Card> forwardCardOf(Session& session, LayerId layer, std::int64_t channel)
{
    if (!session.isStarted() || layer >= std::ssize(session.model().graph.layers)
        || session.forward().recordSoFar().layers[layer].state != LayerState::Done)
        return std::nullopt;
    const auto& analysis = session.analysis();
    const auto& graph = analysis.graph();
    const auto& made = graph.layer(layer);
    auto& run = session.forward();
    Card card{.layer = layer, .isForward = true, .taken = true, .formula = formulaOf(made), .channel = channel};
    card.milliseconds = run.recordSoFar().layers[layer].milliseconds;
    const auto traits = traitsOf(made);
    card.formula.words = forwardWords(traits);

    const auto add = [&](CardSection& section, ValueId value, const std::string& symbol, PartName part) {
        const auto tensor =
            value == noValue || section.tiles.size() == mostTilesInSection ? Tensor() : run.tensor(value);
        if (!tensor || tensor.container())
            return;
        const bool isResult = part.role == LayerParts::Role::Result;
        if (isResult && section.tiles.empty())
            card.chooseChannel(tensor, analysis.axes.of(value));
        section.tiles.push_back(
            {.plane = planeOf(tensor, std::max<std::int64_t>(card.channel, 0), analysis.axes.of(value)),
                .symbol = symbol,
                .caption = shapeText(tensor.shape()),
                .value = value,
                .part = part,
                .isMade = isResult});
    };
    CardSection out{"Goes out"};
    for (std::size_t i = 0; i < made.outputs.size(); ++i)
        add(out, made.outputs[i], resultSymbol(made, i), {LayerParts::Role::Result, i});
    CardSection in{"Comes in"};
    for (std::size_t slot = 0; const auto value : made.operands()) {
        if (value != noValue && !isLiteral(graph.value(value)) && std::ranges::count(traits.hostInputs, slot) == 0)
            add(in, value, card.formula.symbols[slot], {LayerParts::Role::Operand, slot});
        ++slot;
    }
    card.sections = {std::move(in), std::move(out)};
    std::erase_if(card.sections, [](const CardSection& section) { return section.tiles.empty(); });
    card.channel = std::max<std::int64_t>(card.channel, 0);
    if (analysis.presentation.usesOwnNames)
        useScriptsNames(card, analysis, {});
    card.formula.backward.clear();

    // Arithmetic on single numbers needs no pointing.
    const auto isScalar = [&](const CardSection& section) {
        return std::ranges::all_of(section.tiles, [](const Tile& tile) { return tile.plane.shape.empty(); });
    };
    if (card.sections.size() == 2 && std::ranges::all_of(card.sections, isScalar)) {
        const auto sum = CellSums(session, card).of({layer, {LayerParts::Role::Result, 0}, 0});
        card.sections.back().text = sum.lines.size() == 1 ? sum.lines.front().text() : "";
    }
    return card;
}

} // namespace tensorscope
