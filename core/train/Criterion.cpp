#include "core/train/Criterion.h"

#include "core/debug/AxisOrder.h"
#include "core/graph/Meanings.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

/// Keras's bound, which keeps the logarithm of a probability finite.
constexpr double leastProbability = 1e-7;

/// Scores and targets with one row for each thing that is classified.
struct Rows {
    Tensor scores;
    Data target; ///< a class number for each row, or probabilities in the shape of the scores
    bool isSoft = false;
};

Data classNumbers(const Data& target, std::int64_t classes)
{
    for (const auto label : target.toDoubles()) {
        if (!(label >= 0 && label < static_cast<double>(classes)) || label != std::floor(label))
            fail("a target is {}, but the model's {} classes are numbered from 0 to {}", label, classes, classes - 1);
    }
    return target.converted(DType::Int64).reshaped({target.size(), 1});
}

Rows rowsToClassify(Tensor scores, const Data& target, std::optional<std::int64_t> statedAxis, bool areProbabilities)
{
    const auto wanted = withoutOnes(target.shape());
    const auto items = scores.size(0);
    const bool isSameShape = withoutOnes(scores.shape()) == wanted;
    const bool hasOneScore = scores.size() == items || (scores.rank() > 2 && scores.size(statedAxis.value_or(1)) == 1);
    if (isSameShape && hasOneScore) {
        const auto yes = reshape(scores, {-1, 1});
        scores = concat({areProbabilities ? 1 - yes : fullLike(yes, 0), yes}, 1);
        return {scores, classNumbers(target, 2)};
    }
    if (isSameShape) {
        const auto axis = statedAxis.value_or(scores.size(1) > 1 ? 1 : -1);
        const auto soft =
            Tensor::from(target.converted(scores.dtype()).reshaped(scores.shape()), scores.backend().host());
        const Shape shape{-1, scores.size(axis)};
        return {reshape(moveAxis(scores, axis, -1), shape), reshape(moveAxis(soft, axis, -1), shape).toData(), true};
    }
    for (const auto axis : {statedAxis.value_or(1), std::int64_t{-1}}) {
        if (scores.rank() < 2)
            break;
        auto rest = scores.shape();
        rest.erase(rest.begin() + static_cast<std::int64_t>(resolveAxis(axis, scores.rank())));
        if (withoutOnes(rest) == wanted) {
            return {
                reshape(moveAxis(scores, axis, -1), {-1, scores.size(axis)}), classNumbers(target, scores.size(axis))};
        }
    }
    fail("the scores are {} and the targets {}; cross-entropy needs a class number for each example, or a probability "
         "for each score",
        shapeText(scores.shape()), shapeText(target.shape()));
}

/// The scores of the examples that have targets, in a type that is wide enough for a sum.
Tensor scoresFor(const Tensor& scores, const Data& target)
{
    const auto items = target.shape().front();
    const auto wide = cast(scores, promote(scores.dtype(), DType::Float32));
    // A model for one example may leave out its axis.
    if (items == 1 && (wide.rank() == 0 || (wide.rank() == 1 && wide.size() > 1)))
        return unsqueeze(wide, {0});
    if (wide.rank() == 0 || wide.size(0) < items)
        fail("it is {}, which is no answer to each of {} examples", shapeText(scores.shape()), items);
    return wide.size(0) == items ? wide : narrow(wide, 0, 0, items);
}

Tensor squaredError(const Tensor& x, const Data& target)
{
    if (withoutOnes(x.shape()) != withoutOnes(target.shape())) {
        fail("it is {} and the targets are {}; the mean squared error needs the same shape", shapeText(x.shape()),
            shapeText(target.shape()));
    }
    const auto error = x - Tensor::from(target.converted(x.dtype()).reshaped(x.shape()), x.backend());
    return mean(error * error, allAxes(x));
}

Tensor negativeLogLikelihood(const Rows& rows, bool areProbabilities)
{
    const auto logs = areProbabilities ? log(maximum(rows.scores, leastProbability)) : logSoftmax(rows.scores, 1);
    const auto target = Tensor::from(rows.target, logs.backend());
    return -mean(rows.isSoft ? sum(logs * target, {1}, true) : gather(logs, target, 1), {0, 1});
}

} // namespace

Criterion::Criterion(const Graph& graph, Loss loss, const std::string& output) : m_loss(loss)
{
    if (output.empty() && graph.outputs.empty())
        fail("the model has no output to train");
    m_scores = output.empty() ? graph.outputs.front() : tensorNamed(graph, output);
    m_name = graph.value(m_scores).name;
    if (loss != Loss::CrossEntropy)
        return;
    constexpr std::string_view handingOn[]{
        "Identity", "Reshape", "Flatten", "Squeeze", "Cast", "Sequential", "Functional", "Model"};
    auto last = graph.value(m_scores).producer;
    bool isDirect = true;
    while (last != noLayer && std::ranges::count(handingOn, graph.layer(last).op) > 0
        && !graph.layer(last).reads().empty()) {
        isDirect = isDirect && graph.layer(last).op == "Identity";
        last = graph.value(graph.layer(last).reads().front()).producer;
    }
    if (last == noLayer)
        return;
    const auto& layer = graph.layer(last);
    m_areProbabilities = !finalSquashOf(layer).empty();
    if (isDirect && (finalSquashOf(layer) == "softmax" || layer.op == "LogSoftmax"))
        m_classAxis = attributeIn<std::int64_t>(layer.attributes, "axis").value_or(-1);
    else if (axisOrderOf(graph, m_scores) == AxisOrder::ChannelsLast)
        m_classAxis = -1;
    // The softmax's own input gives the same loss, and a gradient even where a probability is rounded to 0.
    if (isDirect && layer.op == "Softmax" && !layer.reads().empty()) {
        m_scores = layer.reads().front();
        m_areProbabilities = false;
    }
}

Objective Criterion::objective(const Data& target, double share) const
{
    const auto score = [*this, target, share](const Tensor& all) {
        const auto x = scoresFor(all, target);
        const auto loss = m_loss == Loss::MeanSquaredError
            ? squaredError(x, target)
            : negativeLogLikelihood(rowsToClassify(x, target, m_classAxis, m_areProbabilities), m_areProbabilities);
        return share == 1 ? loss : loss * share;
    };
    return {
        {{m_scores, score}}, (m_loss == Loss::CrossEntropy ? "cross-entropy of " : "mean squared error of ") + m_name};
}

std::optional<double> Criterion::accuracy(const Tensor& scores, const Data& target) const
{
    if (m_loss != Loss::CrossEntropy)
        return {};
    const auto rows = rowsToClassify(scoresFor(scores, target), target, m_classAxis, m_areProbabilities);
    const auto given = Tensor::from(rows.target, scores.backend());
    const auto right = equal(argMaximum(rows.scores, 1, true), rows.isSoft ? argMaximum(given, 1, true) : given);
    return mean(cast(right, DType::Float32), {0, 1}).toData().at(0);
}

} // namespace tensorscope
