#include "core/arithmetic/LayerArithmetic.h"

#include "core/autodiff/Formula.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

// Beyond these a tensor stands for itself, which also bounds the recursion.
constexpr int mostDepth = 12;
constexpr int mostAdditions = 64;
constexpr std::size_t mostFactors = 5;
constexpr std::size_t mostDistributedTerms = 4;

} // namespace

/// Unfolds one cell's history into terms. Their values are read afterwards, all of a tensor at once.
class LayerArithmetic::Expansion {
public:
    Expansion(LayerParts& parts, CellReader& reader) : m_parts(parts), m_reader(reader) {}

    Equation of(PartCell cell)
    {
        Equation equation{cell};
        const auto top = source({&m_parts[cell.part].tensor, cell.position}, true);
        const auto* node = m_parts.isNumber(*top.tensor) ? nullptr : top.tensor->node().get();
        auto terms = node != nullptr && node->primitive ? unfolded(*node, top, Reach::Sums, 0) : Terms{{{atom(top)}}};
        if (!terms)
            std::tie(equation.function, terms) = applied(*node, top.position);
        equation.terms = std::move(*terms);
        return equation;
    }

    void readValues(Equation& equation)
    {
        std::map<int, std::vector<std::pair<std::int64_t, double*>>> wanted;
        wanted[equation.cell.part].emplace_back(equation.cell.position, &equation.value);
        forEachFactor(equation, [&](Factor& factor) {
            if (!factor.isNumber())
                wanted[factor.cell.part].emplace_back(factor.cell.position, &factor.argument);
            if (const auto result = m_results.find({factor.function, factor.cell}); result != m_results.end())
                wanted[result->second.part].emplace_back(result->second.position, &factor.value);
        });
        for (const auto& [part, cells] : wanted) {
            std::vector<std::int64_t> positions(cells.size());
            std::ranges::transform(cells, positions.begin(), [](const auto& each) { return each.first; });
            for (std::size_t i = 0; const auto value : m_reader.at(m_parts[part].tensor, positions))
                *cells[i++].second = value;
        }
        forEachFactor(equation, [&](Factor& factor) {
            factor.value = std::pow(factor.function.empty() ? factor.argument : factor.value, factor.power);
            if (!factor.isNumber() && m_parts[factor.cell.part].role == LayerParts::Role::Number)
                factor.cell = {};
            if (!factor.isNumber())
                m_parts.giveLetter(factor.cell.part);
        });
    }

private:
    /// How much may be written out in place: one product, a few of them, or a long sum too.
    enum class Reach : std::uint8_t { Product, Products, Sums };
    using Terms = std::vector<Term>;

    struct Place {
        const Tensor* tensor;
        std::int64_t position;
    };

    static void forEachFactor(Equation& equation, const std::function<void(Factor&)>& visit)
    {
        for (auto& term : equation.terms)
            std::ranges::for_each(term.factors, visit);
    }
    static Place inputOf(const Node& node, InputCell cell) { return {&node.inputs[cell.slot], cell.position}; }
    static Factor number(double value, std::string label = {}, bool divides = false)
    {
        return {.argument = value, .divides = divides, .label = std::move(label)};
    }

    /// Where a cell was moved from. That of the cell at the top is looked for behind names too.
    Place source(Place place, bool isTop = false)
    {
        while (!m_parts.isNumber(*place.tensor) && (isTop || !m_parts.isNamed(*place.tensor))) {
            const auto& node = *place.tensor->node();
            if (const auto* spelled = isTop ? m_parts.spelledOut(node) : nullptr)
                place.tensor = spelled;
            else if (const auto moved = movedFrom(node, place.position, m_reader))
                place = inputOf(node, *moved);
            else
                break;
        }
        return place;
    }

    Factor atom(Place place) { return {{m_parts.partOf(*place.tensor), place.position}}; }

    Terms terms(Place place, Reach reach, int depth)
    {
        place = source(place);
        const auto& tensor = *place.tensor;
        if (!m_parts.isNumber(tensor) && !m_parts.isNamed(tensor) && depth < mostDepth) {
            const auto isLong = [](const Term& term) { return term.factors.size() > mostFactors; };
            if (auto found = unfolded(*tensor.node(), place, reach, depth + 1); found
                && (reach == Reach::Sums
                    || (found->size() <= mostDistributedTerms && std::ranges::none_of(*found, isLong))))
                return std::move(*found);
        }
        return {{{atom(place)}}};
    }

    Term product(Place place, int depth)
    {
        auto found = terms(place, Reach::Product, depth);
        return found.size() == 1 ? std::move(found.front()) : Term{{atom(source(place))}};
    }

    static Terms times(Terms terms, const Term& other, bool comesFirst = false)
    {
        for (auto& term : terms) {
            term.isNegated = term.isNegated != other.isNegated;
            if (term.factors.size() == 1 && other.factors.size() == 1 && isSquare(term.factors[0], other.factors[0]))
                term.factors[0].power = 2;
            else
                term.factors.insert(
                    comesFirst ? term.factors.begin() : term.factors.end(), other.factors.begin(), other.factors.end());
        }
        return terms;
    }

    static bool isSquare(const Factor& a, const Factor& b)
    {
        const auto isPlain = [](const Factor& each) {
            return !each.isNumber() && each.function.empty() && each.power == 1 && !each.divides;
        };
        return isPlain(a) && isPlain(b) && a.cell == b.cell;
    }

    static Term inverse(Term term)
    {
        for (auto& factor : term.factors)
            factor.divides = !factor.divides;
        return term;
    }

    static Terms plus(Terms terms, Terms more, bool subtracts = false)
    {
        std::ranges::move(times(std::move(more), {.isNegated = subtracts}), std::back_inserter(terms));
        return terms;
    }

    /// A long sum is multiplied out by a plain number alone.
    Reach reachBeside(Place other, Reach reach)
    {
        return m_parts.isNumber(*source(other).tensor) ? reach : std::min(reach, Reach::Products);
    }

    Terms multiplied(Place a, Place b, Reach reach, int depth)
    {
        auto first = terms(a, reachBeside(b, reach), depth);
        if (first.size() != 1)
            return times(std::move(first), product(b, depth));
        return times(terms(b, reachBeside(a, reach), depth), first.front(), true);
    }

    bool mayAdd(Reach reach) { return reach != Reach::Product && ++m_additions <= mostAdditions; }

    /// Nothing if the node cannot be written as terms within the reach.
    std::optional<Terms> unfolded(const Node& node, Place place, Reach reach, int depth)
    {
        const auto* kernel = node.rule ? nullptr : std::get_if<Kernel>(&*node.primitive);
        const auto in = [&](std::size_t slot) { return inputOf(node, {slot, place.position}); };
        if (const auto* function = std::get_if<primitive::Unary>(kernel)) {
            if (function->op == UnaryOp::Negate)
                return plus({}, terms(in(0), reach, depth), true);
            if (function->op == UnaryOp::Reciprocal)
                return Terms{inverse(product(in(0), depth))};
            auto factor = atom(source(in(0)));
            factor.function = lowerCased(nameOf(*node.primitive));
            m_results[{factor.function, factor.cell}] = atom(place).cell;
            return Terms{{{factor}}};
        }
        if (const auto* function = std::get_if<primitive::Binary>(kernel))
            return unfolded(function->op, in(0), in(1), reach, depth);
        if (const auto* function = std::get_if<primitive::Ternary>(kernel)) {
            if (function->op == TernaryOp::MultiplyAdd && mayAdd(reach))
                return plus(multiplied(in(0), in(1), reach, depth), terms(in(2), reach, depth));
            if (function->op != TernaryOp::Gate)
                return {};
            const bool isShut =
                m_reader.at(node.inputs[1], place.position) <= m_reader.at(node.inputs[2], place.position);
            return times(terms(in(0), reach, depth), {{number(isShut ? 0 : 1, "slope")}});
        }
        return kernel != nullptr && gathers(node) ? summed(node, place.position, reach, depth) : std::nullopt;
    }

    std::optional<Terms> unfolded(BinaryOp op, Place a, Place b, Reach reach, int depth)
    {
        if ((op == BinaryOp::Add || op == BinaryOp::Subtract) && mayAdd(reach))
            return plus(terms(a, reach, depth), terms(b, reach, depth), op == BinaryOp::Subtract);
        if (op == BinaryOp::Multiply)
            return multiplied(a, b, reach, depth);
        if (op == BinaryOp::Divide)
            return times(terms(a, reachBeside(b, reach), depth), inverse(product(b, depth)));
        if (op != BinaryOp::Power || !m_parts.isNumber(*source(b).tensor))
            return {};
        auto base = atom(source(a));
        base.power = m_reader.at(*b.tensor, b.position);
        return Terms{{{base}}};
    }

    Term termOf(const Node& node, const Summand& summand, int depth)
    {
        // Deep products in each of many terms would take long, and say little.
        const auto shallow = std::max(depth, mostDepth - 3);
        Terms term{product(inputOf(node, summand.first), shallow)};
        if (summand.second)
            term = times(std::move(term), product(inputOf(node, *summand.second), shallow));
        if (summand.won)
            term = times(std::move(term), {{number(*summand.won ? 1 : 0, *summand.won ? "won" : "lost")}});
        return std::move(term.front());
    }

    std::optional<Terms> summed(const Node& node, std::int64_t position, Reach reach, int depth)
    {
        if (reach != Reach::Sums)
            return {};
        const auto [op, summands] = gatheringOf(node, position, m_reader);
        if (op != ReduceOp::Sum && op != ReduceOp::Mean)
            return {};
        Terms all;
        for (const auto& summand : summands)
            all.push_back(termOf(node, summand, depth));
        const auto count = number(static_cast<double>(all.size()), "n", true);
        return op == ReduceOp::Mean ? times(std::move(all), {{count}}) : all;
    }

    /// The function and the arguments of a node that is no sum.
    std::pair<std::string, Terms> applied(const Node& node, std::int64_t position)
    {
        Terms arguments;
        if (!node.rule && gathers(node)) {
            const auto [op, summands] = gatheringOf(node, position, m_reader);
            for (const auto& summand : summands)
                arguments.push_back(termOf(node, summand, 0));
            return {op == ReduceOp::Maximum ? "max" : op == ReduceOp::Minimum ? "min" : "product", arguments};
        }
        for (const auto& input : node.inputs) {
            if (input.shape() != node.value.shape())
                fail("it comes from a function with a gradient rule of its own, which is computed in one piece");
            arguments.push_back(product({&input, position}, 0));
        }
        return {node.rule ? "f" : lowerCased(nameOf(*node.primitive)), arguments};
    }

    LayerParts& m_parts;
    CellReader& m_reader;
    std::map<std::pair<std::string, PartCell>, PartCell> m_results; ///< of a function of a cell
    int m_additions = 0;
};

Equation LayerArithmetic::equationOf(PartCell cell)
{
    Expansion expansion(m_parts, m_reader);
    auto equation = expansion.of(cell);
    expansion.readValues(equation);

    // What the operator's code multiplies by or adds for other cases' sake is no part of this one.
    const auto isNumber = [](const Factor& factor, double value) {
        return factor.isNumber() && factor.label.empty() && factor.function.empty() && factor.value == value;
    };
    const auto isZero = [&](const Term& term) { return term.factors.size() == 1 && isNumber(term.factors[0], 0); };
    for (auto& term : equation.terms) {
        if (!std::ranges::all_of(term.factors, &Factor::isNumber))
            std::erase_if(term.factors, [&](const Factor& factor) { return isNumber(factor, 1); });
    }
    if (equation.function.empty() && !std::ranges::all_of(equation.terms, isZero))
        std::erase_if(equation.terms, isZero);
    return equation;
}

std::map<int, std::set<std::int64_t>> LayerArithmetic::readBy(const Equation& equation)
{
    constexpr std::size_t mostTerms = 300'000;
    std::map<int, std::set<std::int64_t>> read;
    std::deque<PartCell> inner;
    std::size_t count = 0;
    const auto note = [&](const Equation& each) {
        count += each.terms.size() + 1;
        for (const auto& term : each.terms) {
            for (const auto& factor : term.factors) {
                if (!factor.isNumber() && read[factor.cell.part].insert(factor.cell.position).second
                    && m_parts[factor.cell.part].role == LayerParts::Role::Inner)
                    inner.push_back(factor.cell);
            }
        }
    };
    for (note(equation); !inner.empty() && count < mostTerms; inner.pop_front()) {
        try {
            note(Expansion(m_parts, m_reader).of(inner.front()));
        } catch (const Error&) {
            // Such a cell says why when it is asked for itself.
            ++count;
        }
    }
    return read;
}

} // namespace tensorscope
