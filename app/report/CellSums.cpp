#include "app/report/CellSums.h"

#include "core/inspect/Figures.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

using Role = LayerParts::Role;

constexpr std::size_t mostWholeTerms = 10;
constexpr std::size_t largestTermsShown = 6;
constexpr std::size_t mostLines = 5;

std::string figureOf(double value)
{
    return numberText(value + 0.0, 4);
}

LayerParts partsOf(Session& session, const Card& card)
{
    const auto& graph = session.model().graph;
    const auto& layer = graph.layer(card.layer);
    std::vector<std::string> operands;
    for (const auto value : layer.operands()) {
        const bool isNamed = value != noValue && !isLiteral(graph.value(value));
        operands.push_back(isNamed ? plainText(card.formula.symbols[operands.size()]) : "");
    }
    std::vector<std::string> results;
    std::vector<Tensor> upstream;
    for (const auto value : layer.outputs) {
        results.push_back(plainText(layer.outputs.size() == 1 ? card.result : resultSymbol(layer, results.size())));
        if (card.isForward)
            continue;
        auto& pass = session.backward();
        const bool isReached = value != noValue && (pass.sumSoFar(value) || pass.record().gradients[value]);
        upstream.push_back(isReached ? pass.gradient(value) : Tensor());
    }
    return {session.forward().trace(card.layer), operands, results, upstream};
}

std::string applied(const Factor& factor, std::string text)
{
    const bool isNegative = text.starts_with('-');
    if (factor.function == "sqrt")
        text = "√" + text;
    else if (!factor.function.empty())
        text = fmt::format("{}({})", factor.function, text);
    else if (factor.power != 1 && isNegative)
        text = '(' + text + ')';
    return factor.power == 1 ? text
        : factor.power == 2  ? text + "²"
                             : fmt::format("{}^{}", text, numberText(factor.power));
}

/// The inner cells that an equation is hard to read without: all of a short one's, or those that its terms share.
std::vector<PartCell> neededBy(const Equation& equation, const LayerParts& parts)
{
    constexpr std::size_t mostTermsOfShort = 3;
    std::vector<PartCell> cells;
    for (const auto& term : std::span(equation.terms).first(std::min(equation.terms.size(), mostTermsOfShort))) {
        for (const auto& factor : term.factors) {
            const auto hasIt = [&](const Term& other) {
                return std::ranges::count(other.factors, factor.cell, &Factor::cell) > 0;
            };
            if (!factor.isNumber() && parts[factor.cell.part].role == Role::Inner
                && (equation.terms.size() <= mostTermsOfShort || std::ranges::all_of(equation.terms, hasIt)))
                cells.push_back(factor.cell);
        }
    }
    return cells;
}

std::string rightSideOf(const SumLine& line, bool usesNames)
{
    std::vector<std::string> terms;
    for (const auto& term : line.terms) {
        std::vector<std::string> words;
        for (const auto& factor : term.factors) {
            const auto& text = usesNames && !factor.name.empty() ? factor.name : factor.figure;
            words.push_back(
                factor.joint.empty() ? text : factor.joint + (text.starts_with('-') ? " (" + text + ')' : ' ' + text));
        }
        terms.push_back(fmt::format("{}", fmt::join(words, " ")));
    }
    if (!line.function.empty())
        return fmt::format("{}({}{})", line.function, fmt::join(terms, ", "), line.rest.empty() ? "" : ", …");
    if (!line.rest.empty())
        terms.push_back(usesNames ? "+ …" : fmt::format("+ ({} from {})", line.restFigure, line.rest));
    return terms.empty() ? "0" : fmt::format("{}", fmt::join(terms, " "));
}

bool hasTakenStep(const BackwardPlan& plan, const BackwardRecord& record, LayerId layer)
{
    return plan.stepOf[layer] >= 0 && std::cmp_less(plan.stepOf[layer], record.steps.size());
}

/// The contributions that have come to a value's gradient, in the order of the layers that made them.
std::vector<std::pair<LayerId, const LayerContribution*>> sharesOf(
    const Graph& graph, const BackwardPlan& plan, const BackwardRecord& record, ValueId value)
{
    std::vector<std::pair<LayerId, const LayerContribution*>> shares;
    for (const auto reader : std::set(graph.value(value).consumers.begin(), graph.value(value).consumers.end())) {
        if (!hasTakenStep(plan, record, reader))
            continue;
        for (const auto& each : record.steps[plan.stepOf[reader]].contributions) {
            if (each.value == value && (each.gradient || each.ofGradient))
                shares.emplace_back(reader, &each);
        }
    }
    return shares;
}

} // namespace

std::optional<CardCell> originOfValue(const Analysis& analysis, ValueId value, std::int64_t position)
{
    const auto producer = analysis.graph().value(value).producer;
    if (producer == noLayer || analysis.outline->entryOf(producer) == noEntry)
        return {};
    const auto& outputs = analysis.graph().layer(producer).outputs;
    return CardCell{producer,
        {Role::Result, static_cast<std::size_t>(std::ranges::find(outputs, value) - outputs.begin())}, position};
}

std::optional<CardCell> originOfGradient(const Analysis& analysis, const BackwardPlan& plan,
    const BackwardRecord& record, ValueId value, std::int64_t position)
{
    const auto shares = sharesOf(analysis.graph(), plan, record, value);
    if (!shares.empty() && plan.uses[value] == 1)
        return CardCell{shares[0].first, {Role::Contribution, shares[0].second->slot}, position};
    if (const auto made = originOfValue(analysis, value, position); made && hasTakenStep(plan, record, made->layer))
        return CardCell{made->layer, {Role::Upstream, made->part.index}, position};
    // With no step of its own to stand on, the sum goes on the card of the use that came last.
    if (!shares.empty())
        return CardCell{shares[0].first, {Role::Total, shares[0].second->slot}, position};
    return {};
}

std::string SumLine::text() const
{
    const auto worked = rightSideOf(*this, false);
    return name + (worked == figure ? "" : " = " + worked) + " = " + figure;
}

std::string SumLine::inSymbols() const
{
    return name + " = " + rightSideOf(*this, true);
}

CellSums::CellSums(Session& session, const Card& card)
    : m_session(session), m_layer(card.layer), m_arithmetic(partsOf(session, card))
{
}

int CellSums::partOf(PartName name) const
{
    if (name.role == Role::Inner)
        return static_cast<int>(name.index);
    // A total has the symbol and the shape of this layer's share of it.
    return m_arithmetic.parts().find(name.role == Role::Total ? Role::Contribution : name.role, name.index);
}

std::string CellSums::nameOf(PartCell cell) const
{
    const auto& part = m_arithmetic.parts()[cell.part];
    auto index = indexOf(cell.position, part.tensor.shape());
    // An inner tensor's axes are of the engine's choosing, and those of size 1 tell nothing.
    for (auto axis = index.size(); part.role == Role::Inner && axis-- > 0;) {
        if (part.tensor.shape()[axis] == 1)
            index.erase(index.begin() + static_cast<std::ptrdiff_t>(axis));
    }
    return (part.isGradient ? "∇" : "") + part.symbol
        + (index.empty() ? "" : fmt::format("[{}]", fmt::join(index, ",")));
}

ValueId CellSums::valueOf(const CardCell& cell) const
{
    const auto& layer = m_session.model().graph.layer(m_layer);
    const bool isResult = cell.part.role == Role::Result || cell.part.role == Role::Upstream;
    return isResult ? layer.outputs[cell.part.index] : layer.operands()[cell.part.index];
}

std::optional<CardCell> CellSums::originOf(const CardCell& cell) const
{
    const auto& analysis = m_session.analysis();
    if (cell.part.role == Role::Operand)
        return m_session.forward().isFed(valueOf(cell)) ? std::nullopt
                                                        : originOfValue(analysis, valueOf(cell), cell.position);
    if (cell.part.role != Role::Upstream)
        return cell;
    auto& pass = m_session.backward();
    if (sharesOf(analysis.graph(), pass.plan(), pass.record(), valueOf(cell)).empty())
        return {};
    return originOfGradient(analysis, pass.plan(), pass.record(), valueOf(cell), cell.position);
}

FactorText CellSums::textOf(const Factor& factor) const
{
    FactorText text{factor.divides ? "÷" : "×", factor.label, applied(factor, figureOf(factor.argument))};
    if (factor.isNumber())
        return text;
    const auto& part = m_arithmetic.parts()[factor.cell.part];
    text.name = applied(factor, nameOf(factor.cell));
    text.isGradient = part.isGradient;
    text.cell = {m_layer,
        {part.role, part.role == Role::Inner ? static_cast<std::size_t>(factor.cell.part) : part.index},
        factor.cell.position};
    text.origin = originOf(*text.cell);
    return text;
}

SumLine CellSums::lineOf(const Equation& equation) const
{
    SumLine line{nameOf(equation.cell), figureOf(equation.value), m_arithmetic.parts()[equation.cell.part].isGradient,
        equation.function};
    const auto shown = equation.largest(equation.terms.size() <= mostWholeTerms ? mostWholeTerms : largestTermsShown);
    for (const auto index : shown) {
        const auto& term = equation.terms[index];
        auto& text = line.terms.emplace_back(TermText{.figure = figureOf(term.value())});
        if (term.factors.front().divides)
            text.factors.push_back({.figure = "1"});
        for (const auto& factor : term.factors)
            text.factors.push_back(textOf(factor));
        text.factors.front().joint = term.isNegated ? "−" : line.terms.size() > 1 && line.function.empty() ? "+" : "";
    }
    if (const auto hidden = std::ssize(equation.terms) - std::ssize(shown); hidden > 0) {
        double rest = 0;
        for (std::size_t index = 0; index < equation.terms.size(); ++index)
            rest += std::ranges::binary_search(shown, index) ? 0 : equation.terms[index].value();
        line.rest = plural(hidden, line.function.empty() ? "smaller term" : "other");
        line.restFigure = line.function.empty() ? figureOf(rest) : "";
    }
    return line;
}

SumLine CellSums::lineOfShares(const CardCell& cell) const
{
    const auto& outline = *m_session.analysis().outline;
    const auto value = valueOf(cell);
    auto& pass = m_session.backward();
    const auto total = pass.gradient(value);
    CellReader reader;
    SumLine line{nameOf({partOf(cell.part), cell.position}), figureOf(reader.at(total, cell.position)), true};
    const auto add = [&](const std::string& from, const Tensor& gradient, std::optional<CardCell> origin) {
        if (!gradient)
            fail("the memory budget has no room for its terms");
        const auto figure = figureOf(reader.at(gradient, cell.position));
        line.terms.push_back({{{line.terms.empty() ? "" : "+", "from " + from, figure, true, {}, origin}}, figure});
    };
    const auto seeds = pass.objective().seedsIn(m_session.forward());
    if (const auto seed = seeds.find(value); seed != seeds.end())
        add("L", seed->second, {});
    for (const auto& [layer, share] : sharesOf(m_session.model().graph, pass.plan(), pass.record(), value))
        add(outline[outline.entryOf(layer)].label, share->gradient,
            CardCell{layer, {Role::Contribution, share->slot}, cell.position});
    return line;
}

CellSum CellSums::of(const CardCell& cell)
{
    CellSum sum{cell};
    try {
        const auto part = partOf(cell.part);
        if (part == PartCell::none)
            fail("it is computed with whole numbers, or from constants alone");
        if (cell.position >= m_arithmetic.parts()[part].tensor.size())
            fail("its tensor has no such cell");
        if (cell.part.role == Role::Upstream || cell.part.role == Role::Total)
            return {cell, {lineOfShares(cell)}};
        std::vector<PartCell> cells{{part, cell.position}};
        for (std::size_t next = 0; next < std::min(cells.size(), mostLines); ++next) {
            const auto equation = m_arithmetic.equationOf(cells[next]);
            sum.lines.push_back(lineOf(equation));
            if (next == 0)
                sum.read = m_arithmetic.readBy(equation);
            for (const auto index : equation.largest(1)) {
                for (const auto& factor : equation.terms[index].factors)
                    sum.foremost.try_emplace(factor.cell.part, factor.cell.position);
            }
            std::ranges::copy_if(neededBy(equation, m_arithmetic.parts()), std::back_inserter(cells),
                [&](PartCell inner) { return std::ranges::count(cells, inner) == 0; });
        }
    } catch (const Error& error) {
        sum.refusal = sum.lines.empty() ? fmt::format("This cell has no sum to show: {}.", error.what()) : "";
    }
    return sum;
}

std::vector<bool> CellSums::litIn(const Tile& tile, const CellSum& sum) const
{
    std::vector<bool> lit(tile.plane.cells.size());
    const auto read = sum.read.find(tile.part ? partOf(*tile.part) : PartCell::none);
    for (std::int64_t cell = 0; read != sum.read.end() && cell < std::ssize(lit); ++cell)
        lit[cell] = read->second.contains(tile.plane.positionOf(cell));
    return lit;
}

void CellSums::mark(Card& card, const CellSum& sum) const
{
    // Gives the cell's number in the tile.
    const auto turnTo = [&](Tile& tile, int part, std::int64_t position) {
        if (tile.plane.cellOf(position) < 0)
            tile.plane =
                planeAround(m_arithmetic.parts()[part].tensor, position, m_session.analysis().axes.of(tile.value));
        return tile.plane.cellOf(position);
    };
    for (auto& section : card.sections) {
        for (auto& tile : section.tiles) {
            const auto part = tile.part && !sum.lines.empty() ? partOf(*tile.part) : PartCell::none;
            if (part != PartCell::none && tile.part == sum.cell.part) {
                tile.picked = turnTo(tile, part, sum.cell.position);
            } else if (part != PartCell::none && !tile.isMade) {
                if (sum.read.contains(part))
                    turnTo(
                        tile, part, sum.foremost.contains(part) ? sum.foremost.at(part) : *sum.read.at(part).begin());
                tile.lit = litIn(tile, sum);
            }
        }
    }
}

} // namespace tensorscope
