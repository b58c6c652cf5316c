#include "core/session/Facts.h"

#include "core/inspect/Figures.h"
#include "core/operators/Traits.h"
#include "core/tensor/Overloaded.h"
#include "core/trace/Words.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

/// "× 0.1", for arithmetic with a number; else empty.
std::string literalText(const Graph& graph, const Layer& layer)
{
    const std::map<std::optional<BinaryOp>, std::string> signs{{BinaryOp::Add, "+"}, {BinaryOp::Subtract, "−"},
        {BinaryOp::Multiply, "×"}, {BinaryOp::Divide, "÷"}, {BinaryOp::Power, "^"}};
    const auto sign = signs.find(traitsOf(layer).arithmetic);
    if (sign == signs.end() || layer.reads().size() != 2)
        return {};
    const auto& second = graph.value(layer.reads()[1]);
    const bool isLiteral = second.constant && second.constant->shape.empty() && second.dtype;
    return isLiteral ? sign->second + ' ' + numberText(second.constant->load().at(0), 4) : "";
}

} // namespace

void Facts::add(const Facts& part)
{
    milliseconds += part.milliseconds;
    flops += part.flops;
    bytes += part.bytes;
    parameters += part.parameters;
    activationBytes += part.activationBytes;
    layersDone += part.layersDone;
    fails = fails || part.fails;
    unsupported = unsupported || part.unsupported;
    hasNan = hasNan || part.hasNan;
    hasInfinity = hasInfinity || part.hasInfinity;
    startsNonFinite = startsNonFinite || part.startsNonFinite;
    backwardMilliseconds += part.backwardMilliseconds;
    stepsTaken += part.stepsTaken;
    startsNonFiniteGradient = startsNonFiniteGradient || part.startsNonFiniteGradient;
}

double Facts::of(Metric metric) const
{
    return std::array{
        milliseconds, flops, parameters, activationBytes, gradientNorm.value_or(0)}[static_cast<std::size_t>(metric)];
}

const TensorType* typeOf(const Analysis& analysis, const RunRecord* run, ValueId value)
{
    const auto& type = (run != nullptr && run->values[value].type ? *run : analysis.inferred.record).values[value].type;
    return type ? &*type : nullptr;
}

std::string shapeTextOf(const Analysis& analysis, const RunRecord* run, ValueId value)
{
    if ((run == nullptr || !run->values[value].type) && !analysis.symbols.empty() && !analysis.symbols[value].empty())
        return declaredShapeText({.shape = analysis.symbols[value]});
    if (const auto* type = typeOf(analysis, run, value))
        return shapeText(type->shape);
    return analysis.graph().value(value).shape ? declaredShapeText(analysis.graph().value(value)) : "";
}

bool hasBody(const Analysis& analysis, EntryId entry)
{
    const auto& shown = (*analysis.outline)[entry];
    return shown.kind == Outline::Kind::Layer && !analysis.graph().layer(shown.layer).bodyNames().empty();
}

std::string describe(const Analysis& analysis, EntryId entry)
{
    const auto& described = (*analysis.outline)[entry];
    if (described.kind == Outline::Kind::Group)
        return plural(described.layerCount, "layer");
    if (described.kind != Outline::Kind::Layer)
        return described.kind == Outline::Kind::Output ? "Output"
            : analysis.presentation.usesOwnNames       ? "Variable"
                                                       : "Input";
    const auto& layer = analysis.graph().layer(described.layer);
    if (const auto withLiteral = analysis.presentation.usesOwnNames ? literalText(analysis.graph(), layer) : "";
        !withLiteral.empty())
        return withLiteral;
    if (const auto name = layer.attributes.find("name"); layer.body("rule") && name != layer.attributes.end())
        return attributeText(name->second);
    const auto word = analysis.presentation.usesOwnNames ? wordFor(layer) : layer.op;
    if (const auto bodies = layer.bodyNames(); !bodies.empty()) {
        std::int64_t layers = 0;
        for (const auto& name : bodies)
            layers += std::ranges::count(layer.body(name)->layers, false, &Layer::isConstant);
        return fmt::format("{} of {}", word, layers);
    }
    auto kernel = attributeIn<Shape>(layer.attributes, "kernel_shape");
    kernel = kernel ? kernel : attributeIn<Shape>(layer.attributes, "kernel_size");
    // Where arguments have names, a convolution's size is its weight's.
    if (!layer.parameters.empty() && traitsOf(layer).kind == OpKind::Convolution && layer.reads().size() > 1) {
        if (const auto& weight = analysis.graph().value(layer.reads()[1]).constant; weight && weight->shape.size() > 2)
            kernel.emplace(weight->shape.begin() + 2, weight->shape.end());
    }
    return kernel && !kernel->empty() ? word + " " + shapeText(*kernel) : word;
}

std::string shortPath(const Outline& outline, EntryId entry)
{
    constexpr std::size_t longest = 24;
    auto path = outline.path(entry);
    const auto digit = path.find_first_of("0123456789");
    if (path.size() <= longest || digit == std::string::npos || digit > path.rfind(" / "))
        return path;
    const auto word = path.find_last_not_of("0123456789./ ", digit);
    const auto gap = word == std::string::npos ? word : path.find_last_of(". ", word);
    return gap == std::string::npos ? path : "…" + path.substr(gap + 1);
}

std::string metricText(Metric metric, double value)
{
    if (metric == Metric::Gradient)
        return "‖∇‖ " + numberText(value);
    return std::array{timeText, flopsText, countText, bytesText}[static_cast<std::size_t>(metric)](value);
}

std::string attributeText(const Attribute& attribute)
{
    constexpr std::size_t longestList = 64;
    return std::visit(
        Overloaded{[](std::int64_t value) { return std::to_string(value); },
            [](double value) { return numberText(value, 6); }, [](const std::string& text) { return text; },
            [](const Constant& constant) { return typeText({constant.dtype, constant.shape}); },
            [](const std::shared_ptr<const Graph>& graph) {
                return "graph of " + plural(std::ssize(graph->layers), "layer");
            },
            [&]<typename T>(const std::vector<T>& list) {
                std::vector<std::string> items;
                for (const auto& item : std::span(list).first(std::min(list.size(), longestList)))
                    items.push_back(attributeText(item));
                return fmt::format("[{}{}]", fmt::join(items, ", "), list.size() > longestList ? ", …" : "");
            }},
        attribute);
}

} // namespace tensorscope
