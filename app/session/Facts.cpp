#include "app/session/Facts.h"

#include "app/session/Figures.h"
#include "core/debug/NonFinite.h"
#include "core/tensor/Overloaded.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

void addValue(
    Facts& facts, const Study& study, const RunRecord* run, ValueId value, const std::vector<bool>& inOutbreak)
{
    if (const auto* type = typeOf(study, run, value))
        facts.activationBytes += static_cast<double>(type->byteCount());
    if (run != nullptr && run->values[value].statistics) {
        facts.hasNan = facts.hasNan || run->values[value].statistics->nans > 0;
        facts.hasInfinity = facts.hasInfinity || (inOutbreak[value] && run->values[value].statistics->infinities > 0);
    }
}

Facts layerFacts(const Study& study, const RunRecord* run, LayerId layer, const std::vector<bool>& inOutbreak)
{
    const bool done = run != nullptr && run->layers[layer].state == LayerState::Done;
    const auto& record = (done ? *run : study.survey.record).layers[layer];
    Facts facts{.milliseconds = record.milliseconds,
        .flops = record.flops,
        .bytes = record.bytes,
        .parameters = static_cast<double>(study.survey.layerParameters[layer]),
        .layersDone = done ? 1 : 0};
    for (const auto output : study.graph().layer(layer).outputs) {
        if (output != noValue)
            addValue(facts, study, run, output, inOutbreak);
    }
    return facts;
}

void accumulate(Facts& total, const Facts& part)
{
    total.milliseconds += part.milliseconds;
    total.flops += part.flops;
    total.bytes += part.bytes;
    total.parameters += part.parameters;
    total.activationBytes += part.activationBytes;
    total.layersDone += part.layersDone;
    total.fails = total.fails || part.fails;
    total.unsupported = total.unsupported || part.unsupported;
    total.hasNan = total.hasNan || part.hasNan;
    total.hasInfinity = total.hasInfinity || part.hasInfinity;
    total.startsNonFinite = total.startsNonFinite || part.startsNonFinite;
}

/// "× 0.1", for arithmetic with a number; else empty.
std::string literalText(const Graph& graph, const Layer& layer)
{
    const std::map<std::string_view, std::string> signs{
        {"Add", "+"}, {"Sub", "−"}, {"Mul", "×"}, {"Div", "÷"}, {"Pow", "^"}};
    if (layer.vocabulary != "onnx" || !signs.contains(layer.op) || layer.reads().size() != 2)
        return {};
    const auto& second = graph.value(layer.reads()[1]);
    const bool isLiteral = second.constant && second.constant->shape.empty() && second.dtype;
    return isLiteral ? signs.at(layer.op) + ' ' + numberText(second.constant->load().at(0), 4) : "";
}

} // namespace

double Facts::of(Metric metric) const
{
    return std::array{
        milliseconds, flops, parameters, activationBytes, gradientNorm.value_or(0)}[static_cast<std::size_t>(metric)];
}

std::vector<Facts> gatherFacts(const Study& study, const RunRecord* run)
{
    const auto& outline = *study.outline;
    std::vector<Facts> facts(outline.entries().size());
    const auto inOutbreak = run != nullptr ? valuesInOutbreaks(study.graph(), *run) : std::vector<bool>();
    for (EntryId id = 0; id < outline.size(); ++id) {
        if (outline[id].kind == Outline::Kind::Layer) {
            facts[id] = layerFacts(study, run, outline[id].layer, inOutbreak);
            facts[id].fails = facts[id].unsupported = study.survey.lacksOperator[outline[id].layer];
        } else if (outline[id].kind != Outline::Kind::Group) {
            addValue(facts[id], study, run, outline[id].value, inOutbreak);
        }
    }
    for (const auto* record : {&study.survey.record, run}) {
        for (const auto& failure : record != nullptr ? std::span(record->failures) : std::span<const Failure>()) {
            if (auto* failed = failure.layer == noLayer ? nullptr : &facts[outline.entryOf(failure.layer)];
                failed != nullptr && failed->layersDone == 0) {
                failed->fails = true;
                failed->unsupported = failure.kind == Failure::Kind::Unsupported;
            }
        }
    }
    if (const auto first = run != nullptr ? run->firstNonFinite(study.graph()) : noLayer; first != noLayer)
        facts[outline.entryOf(first)].startsNonFinite = true;
    for (auto id = outline.size() - 1; id > Outline::root; --id) {
        if (outline[id].kind != Outline::Kind::Output)
            accumulate(facts[outline[id].parent], facts[id]);
    }
    return facts;
}

void addBackwardFacts(std::vector<Facts>& facts, const Study& study, const Wave& wave)
{
    const auto& outline = *study.outline;
    for (EntryId id = 1; id < outline.size(); ++id) {
        if (const auto value = outline[id].value; value != noValue && wave.record.gradients[value])
            facts[id].gradientNorm = wave.record.gradients[value]->norm();
    }
    const auto* spoilt = wave.record.firstNonFinite();
    for (const auto& step : wave.record.steps) {
        for (auto id = outline.entryOf(step.layer); id != noEntry; id = outline[id].parent) {
            facts[id].backwardMilliseconds += step.milliseconds;
            facts[id].startsNonFiniteGradient |= &step == spoilt;
            ++facts[id].stepsTaken;
        }
    }
}

const TensorType* typeOf(const Study& study, const RunRecord* run, ValueId value)
{
    const auto& type = (run != nullptr && run->values[value].type ? *run : study.survey.record).values[value].type;
    return type ? &*type : nullptr;
}

std::string shapeTextOf(const Study& study, const RunRecord* run, ValueId value)
{
    if ((run == nullptr || !run->values[value].type) && !study.symbols.empty() && !study.symbols[value].empty())
        return declaredShapeText({.shape = study.symbols[value]});
    if (const auto* type = typeOf(study, run, value))
        return shapeText(type->shape);
    return study.graph().value(value).shape ? declaredShapeText(study.graph().value(value)) : "";
}

bool hasBody(const Study& study, EntryId entry)
{
    const auto& shown = (*study.outline)[entry];
    return shown.kind == Outline::Kind::Layer && !study.graph().layer(shown.layer).bodyNames().empty();
}

std::string describe(const Study& study, EntryId entry)
{
    const auto& described = (*study.outline)[entry];
    if (described.kind == Outline::Kind::Group)
        return plural(described.layerCount, "layer");
    if (described.kind != Outline::Kind::Layer)
        return described.kind == Outline::Kind::Output ? "Output" : study.isOfProgram() ? "Variable" : "Input";
    const auto& layer = study.graph().layer(described.layer);
    if (const auto withLiteral = study.isOfProgram() ? literalText(study.graph(), layer) : ""; !withLiteral.empty())
        return withLiteral;
    if (const auto name = layer.attributes.find("name"); layer.body("rule") && name != layer.attributes.end())
        return attributeText(name->second);
    if (const auto bodies = layer.bodyNames(); !bodies.empty()) {
        std::int64_t layers = 0;
        for (const auto& name : bodies)
            layers += std::ranges::count(layer.body(name)->layers, false, &Layer::isConstant);
        return fmt::format("{} of {}", layer.op, layers);
    }
    const auto kernel = layer.attributes.find("kernel_shape");
    const auto* sizes = kernel == layer.attributes.end() ? nullptr : std::get_if<Shape>(&kernel->second);
    return sizes != nullptr && !sizes->empty() ? layer.op + " " + shapeText(*sizes) : layer.op;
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
