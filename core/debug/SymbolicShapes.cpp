#include "core/debug/SymbolicShapes.h"

#include "core/graph/Spelling.h"

#include <algorithm>
#include <numeric>

namespace tensorscope {
namespace {

/// A multiple of any usual stride, so that rounding does not show.
constexpr std::int64_t enlargement = 64;
constexpr std::size_t mostSymbols = 12;
constexpr std::size_t mostInferredLayers = 200'000;

struct Symbol {
    std::string name;
    std::int64_t size = 0;
    std::vector<std::pair<ValueId, std::size_t>> axes;
};

std::vector<Symbol> symbolsOf(const Graph& graph, const InputShapes& shapes)
{
    std::vector<Symbol> symbols;
    for (const auto& [id, shape] : shapes) {
        const auto& declared = graph.value(id).shape;
        for (std::size_t axis = 0; declared && declared->size() == shape.size() && axis < shape.size(); ++axis) {
            const auto& [size, name] = (*declared)[axis];
            if (size >= 0)
                continue;
            auto found = name.empty() ? symbols.end() : std::ranges::find(symbols, name, &Symbol::name);
            if (found == symbols.end())
                found = symbols.insert(found, {name, shape[axis]});
            found->axes.emplace_back(id, axis);
        }
    }
    // torch.export numbers its symbols, as "s72".
    for (auto& [name, size, axes] : symbols) {
        if (name.size() < 2 || name[0] != 's' || !spelledNumber<int>(name.substr(1)))
            continue;
        const auto [id, axis] = axes.front();
        const auto* usual = axis == 0               ? "batch"
            : shapes.at(id).size() == 4 && axis > 1 ? (axis == 2 ? "height" : "width")
                                                    : "length";
        auto readable = std::string(usual);
        while (std::ranges::count(symbols, readable, &Symbol::name) > 0)
            readable += "′";
        name = readable;
    }
    return symbols;
}

/// How much the last inference enlarges a symbol: each by another amount, so that they cannot stand in for each other.
std::int64_t trialGrowth(std::size_t symbol)
{
    return enlargement * static_cast<std::int64_t>(2 + symbol % 3);
}

std::string scaled(const std::string& name, std::int64_t numerator, std::int64_t denominator)
{
    const auto common = std::gcd(numerator, denominator);
    return (numerator == common ? "" : fmt::format("{}·", numerator / common)) + name
        + (denominator == common ? "" : fmt::format("/{}", denominator / common));
}

/// `growths` has what a size gains as each symbol is enlarged, and `trial` is the size when all are.
std::string formulaFor(
    const std::vector<Symbol>& symbols, std::int64_t size, const std::vector<std::int64_t>& growths, std::int64_t trial)
{
    std::string terms;
    std::string factors;
    auto predicted = size;
    auto rest = size * enlargement;
    double product = 1;
    double trialProduct = 1;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        if (growths[i] == 0)
            continue;
        if (symbols[i].name.empty())
            return {};
        terms += (growths[i] < 0         ? "−"
                         : terms.empty() ? ""
                                         : "+")
            + scaled(symbols[i].name, std::abs(growths[i]), enlargement);
        factors += (factors.empty() ? "" : "·") + symbols[i].name;
        predicted += growths[i] * (trialGrowth(i) / enlargement);
        rest -= growths[i] * symbols[i].size;
        product *= static_cast<double>(symbols[i].size);
        trialProduct *= static_cast<double>(symbols[i].size + trialGrowth(i));
    }
    if (predicted == trial && rest % enlargement == 0)
        return rest == 0 ? terms : fmt::format("{}{}{}", terms, rest > 0 ? "+" : "−", std::abs(rest) / enlargement);
    const bool isProduct =
        size > 0 && product < 1e15 && static_cast<double>(trial) * product == static_cast<double>(size) * trialProduct;
    return isProduct ? scaled(factors, size, static_cast<std::int64_t>(product)) : "";
}

} // namespace

SymbolicShapes symbolicShapes(const std::shared_ptr<const Model>& model,
    const std::shared_ptr<const Registry>& registry, const std::shared_ptr<Backend>& host, const InputShapes& shapes,
    const ShapeInference& base)
{
    const auto& graph = model->graph;
    const auto symbols = symbolsOf(graph, shapes);
    SymbolicShapes result(graph.values.size());
    const bool gaveUp = std::ranges::count(base.record.layers, LayerState::Pending, &LayerRecord::state) > 0;
    if (gaveUp || symbols.empty() || symbols.size() > mostSymbols
        || (symbols.size() + 1) * graph.layers.size() > mostInferredLayers)
        return result;

    std::vector<SharedVector<ValueRecord>> probes;
    for (std::size_t probe = 0; probe <= symbols.size(); ++probe) {
        auto enlarged = shapes;
        for (std::size_t i = 0; i < symbols.size(); ++i) {
            for (const auto& [id, axis] : symbols[i].axes)
                enlarged[id][axis] += probe == symbols.size() ? trialGrowth(i) : probe == i ? enlargement : 0;
        }
        try {
            probes.push_back(inferShapes(model, registry, host, enlarged).record.values);
        } catch (const Error&) {
            return result; // The enlarged inputs are beyond the limits of a tensor.
        }
    }
    for (std::size_t id = 0; id < result.size(); ++id) {
        const auto& type = base.record.values[id].type;
        const auto hasSameRank = [&](const auto& probe) {
            return probe[id].type && probe[id].type->shape.size() == type->shape.size();
        };
        const auto differs = [&](const auto& probe) { return probe[id].type->shape != type->shape; };
        if (!type || !std::ranges::all_of(probes, hasSameRank) || std::ranges::none_of(probes, differs))
            continue;
        for (std::size_t axis = 0; axis < type->shape.size(); ++axis) {
            const auto size = type->shape[axis];
            std::vector<std::int64_t> growths;
            for (const auto& probe : probes)
                growths.push_back(probe[id].type->shape[axis] - size);
            const bool isStatic = std::ranges::count(growths, 0) == std::ssize(growths);
            result[id].push_back(
                isStatic ? Dimension{size} : Dimension{-1, formulaFor(symbols, size, growths, size + growths.back())});
        }
    }
    return result;
}

} // namespace tensorscope
