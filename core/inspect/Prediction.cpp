#include "core/inspect/Prediction.h"

#include "core/inspect/Quantisation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tensorscope {
namespace {

/// 0 unless the shape is [classes] or [batch, classes], perhaps with further axes of size 1.
std::int64_t classCount(const Shape& shape)
{
    const auto item = std::span(shape).subspan(shape.size() > 1 ? 1 : 0);
    const auto count = elementCount(item);
    return elementCount(shape) > 0 && count > 1 && std::ranges::count(item, count) == 1 ? count : 0;
}

/// Nothing unless a layer states one scale for it.
std::optional<Quantisation> scaleOfScores(const Graph& graph, ValueId output, DType dtype)
{
    const auto found = isInteger(dtype) && sizeOf(dtype) <= 2 ? findQuantisation(graph, output) : std::nullopt;
    return found && found->statedScales.size() == 1 ? found : std::nullopt;
}

} // namespace

Data realScores(const Graph& graph, ValueId output, const Data& scores)
{
    const auto found = scaleOfScores(graph, output, scores.dtype());
    if (!found)
        return scores;
    auto values = scores.toDoubles();
    for (auto& value : values)
        value = (value - static_cast<double>(found->statedZeroPoints[0])) * found->statedScales[0];
    return Data::of(values, scores.shape());
}

ValueId classifierOutput(const Graph& graph, const RunRecord& record, std::size_t namedClasses)
{
    const auto classesOf = [&](ValueId id) {
        const auto& type = record.values[id].type;
        return type && (isFloating(type->dtype) || scaleOfScores(graph, id, type->dtype))
            ? static_cast<std::size_t>(classCount(type->shape))
            : 0;
    };
    for (const auto id : graph.outputs) {
        if (namedClasses > 0 && classesOf(id) == namedClasses)
            return id;
    }
    return graph.outputs.size() == 1 && classesOf(graph.outputs[0]) > 0 ? graph.outputs[0] : noValue;
}

std::vector<ClassScore> topClasses(const Data& scores, std::size_t count, Activation madeBy)
{
    auto values = scores.toDoubles();
    values.resize(static_cast<std::size_t>(classCount(scores.shape())));
    if (values.empty() || std::ranges::any_of(values, [](double v) { return std::isnan(v); }))
        return {};
    const auto [least, most] = std::ranges::minmax(values);
    if (!std::isfinite(most))
        return {};
    // A quantised softmax rounds its smallest shares to nothing, so their sum falls short.
    auto total = madeBy == Activation::Sigmoid || madeBy == Activation::Softmax
        ? 1
        : std::accumulate(values.begin(), values.end(), 0.0);
    if (least < 0 || std::abs(total - 1) > 0.01) {
        for (auto& value : values)
            value = std::exp(value - most);
        total = std::accumulate(values.begin(), values.end(), 0.0);
    }
    std::vector<ClassScore> classes;
    classes.reserve(values.size());
    for (const auto value : values)
        classes.push_back({std::ssize(classes), value / total});
    const auto end = classes.begin() + static_cast<std::ptrdiff_t>(std::min(count, classes.size()));
    std::ranges::partial_sort(
        classes, end, {}, [](const ClassScore& each) { return std::pair(-each.probability, each.index); });
    classes.erase(end, classes.end());
    return classes;
}

} // namespace tensorscope
