#include "core/train/Criterion.h"

#include "core/inspect/GraphAxes.h"
#include "core/tensor/Data.h"
#include "core/tensor/Error.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tensorscope {
namespace {

/// A target that does not count, as in PyTorch.
constexpr double ignoredTarget = -100;

/// How the targets of a cross-entropy stand to the scores.
struct TargetLayout {
    /// Whether there is a target for each score, and not a class number for each line of them.
    bool isDense = false;
    std::size_t classAxis = 0;
    std::int64_t classes = 0; ///< 1 for a score that is a yes or no
};

/// The classes lie along the stated axis, or else the second or the last. Fails if the shapes do not fit.
TargetLayout layoutOf(const Shape& scores, const Shape& targets, std::optional<std::int64_t> statedAxis)
{
    const auto wanted = withoutOnes(targets);
    if (withoutOnes(scores) == wanted) {
        if (elementCount(scores) == scores[0])
            return {true, scores.size() - 1, 1};
        const auto axis = resolveAxis(statedAxis.value_or(1), scores.size());
        return {true, axis, scores[axis]};
    }
    for (const auto candidate : {statedAxis.value_or(1), statedAxis.value_or(-1)}) {
        if (scores.size() < 2)
            break;
        const auto axis = resolveAxis(candidate, scores.size());
        auto rest = scores;
        rest.erase(rest.begin() + static_cast<std::int64_t>(axis));
        if (withoutOnes(rest) == wanted)
            return {false, axis, scores[axis]};
    }
    fail("the scores are {} and the targets {}; cross-entropy needs a class number for each example, or a probability "
         "for each score",
        shapeText(scores), shapeText(targets));
}

/// Fails for a target that is no class of the layout, or no probability if it is dense.
void checkTargets(const Data& targets, const TargetLayout& layout)
{
    const auto last = std::max<std::int64_t>(layout.classes, 2) - 1;
    for (std::int64_t cell = 0; cell < targets.size(); ++cell) {
        const auto target = targets.at(cell);
        const bool fits = layout.isDense
            ? target >= 0 && target <= 1
            : target >= 0 && target <= static_cast<double>(last) && target == std::floor(target);
        if (fits || target == ignoredTarget)
            continue;
        if (layout.isDense && layout.classes > 1)
            fail("a target is {}, which is no probability; to fit numbers, choose the mean squared error", target);
        fail("a target is {}, but the model's {} classes are numbered from 0 to {}", target, last + 1, last);
    }
}

/// Whether the targets add up to 1 along an axis. With `orZero`, a line may be all zeros, as padding is.
bool addUpToOne(const Data& targets, std::size_t axis, bool orZero)
{
    // Probabilities are often stored in half precision, or with two decimals.
    constexpr double tolerance = 0.02;
    const auto length = targets.shape()[axis];
    const auto stride = contiguousStrides(targets.shape())[axis];
    for (std::int64_t line = 0; line * length < targets.size(); ++line) {
        double total = 0;
        for (std::int64_t i = 0; i < length; ++i)
            total += targets.at((line / stride * length + i) * stride + line % stride);
        if (std::abs(total - 1) > tolerance && !(orZero && total == 0))
            return false;
    }
    return true;
}

Tensor targetsFor(const Tensor& x, const Tensor& target)
{
    return cast(target.to(x.backend()), x.dtype());
}

Tensor squaredError(const Tensor& x, const Tensor& target)
{
    if (withoutOnes(x.shape()) != withoutOnes(target.shape())) {
        fail("it is {} and the targets are {}; the mean squared error needs the same shape", shapeText(x.shape()),
            shapeText(target.shape()));
    }
    const auto error = x - reshape(targetsFor(x, target), x.shape());
    return mean(error * error, allAxes(x));
}

/// The mean of the values that count; 0 if none does.
Tensor meanWhere(const Tensor& counts, const Tensor& values)
{
    const auto weights = broadcastTo(cast(counts, values.dtype()), values.shape());
    return sum(where(counts, values, 0), {0, 1}) / maximum(sum(weights, {0, 1}), 1);
}

} // namespace

/// Scores and targets with one row for each thing that is classified.
struct Criterion::Rows {
    Tensor scores;
    Tensor target; ///< a class number for each row, or a probability for each score; 0 where it does not count
    Tensor counts; ///< whether each target does
    bool isDense = false;
};

Criterion::Criterion(const Graph& graph, Loss loss, const std::string& output) : m_loss(loss)
{
    if (output.empty() && graph.outputs.empty())
        fail("the model has no output to train");
    m_scores = output.empty() ? graph.outputs.front() : tensorNamed(graph, output);
    m_name = graph.value(m_scores).name;
    if (loss != Loss::CrossEntropy)
        return;
    m_activation = finalActivationOf(graph, m_scores);
    m_isBinary = m_activation.kind == Activation::Sigmoid;
    const auto axes = GraphAxes(graph, {}).of(m_scores);
    const auto places = std::max(findAxis(axes, AxisRole::Width), findAxis(axes, AxisRole::Time));
    if (!m_activation.axis && places >= 0 && findAxis(axes, AxisRole::Channel) > places)
        m_activation.axis = -1;
    // The logits give the same loss, and a gradient even where a probability is rounded to 0.
    if (m_activation.logits != noValue)
        m_scores = m_activation.logits;
    else
        m_areProbabilities = m_activation.givesProbabilities();
}

std::pair<Tensor, std::optional<std::int64_t>> Criterion::scoresFor(const Tensor& scores, std::int64_t examples) const
{
    auto x = cast(scores, promote(scores.dtype(), DType::Float32));
    // A model for one example may leave out its axis.
    if (examples == 1 && (x.rank() == 0 || (x.rank() == 1 && x.size() > 1)))
        return {unsqueeze(x, {0}), -1};
    if (x.rank() == 0 || x.size(0) < examples)
        fail("it is {}, which is no answer to each of {} examples", shapeText(scores.shape()), examples);
    x = x.size(0) == examples ? x : narrow(x, 0, 0, examples);
    if (!m_activation.coversLaterAxes || x.rank() == 1)
        return {x, m_activation.axis};
    auto shape = x.shape();
    shape.resize(resolveAxis(m_activation.axis.value_or(1), x.rank()));
    shape.push_back(-1);
    return {reshape(x, shape), -1};
}

void Criterion::fit(const Tensor& scores, const Data& targets)
{
    if (m_loss != Loss::CrossEntropy)
        return;
    const auto [first, axis] = scoresFor(scores, 1);
    auto shape = first.shape();
    shape[0] = targets.shape().front();
    const auto layout = layoutOf(shape, targets.shape(), axis);
    checkTargets(targets, layout);
    if (countIn(targets) == 0)
        fail("every target is {}, which does not count", ignoredTarget);
    m_classCount = std::max<std::int64_t>(layout.classes, 2);
    if (!layout.isDense || m_isBinary)
        return;
    const bool hasSoftmax = m_activation.kind != Activation::None;
    for (const auto candidate : {axis.value_or(1), axis.value_or(-1)}) {
        if (const auto along = shape.size() > 1 ? resolveAxis(candidate, shape.size()) : 0; shape[along] > 1
            && along > 0 && addUpToOne(targets.reshaped(shape), along, hasSoftmax || shape.size() > 2)) {
            m_activation.axis = m_activation.coversLaterAxes ? m_activation.axis : candidate;
            m_classCount = shape[along];
            return;
        }
    }
    if (hasSoftmax)
        fail("it comes from a softmax, so each example's targets must add up to 1; for several labels at once, train "
             "the logits before it");
    m_isBinary = true;
}

std::string_view Criterion::name() const
{
    return m_loss == Loss::MeanSquaredError ? "mean squared error"
        : m_isBinary                        ? "binary cross-entropy"
                                            : "cross-entropy";
}

double Criterion::countIn(const Data& target) const
{
    auto count = target.size();
    for (std::int64_t cell = 0; m_loss == Loss::CrossEntropy && cell < target.size(); ++cell)
        count -= target.at(cell) == ignoredTarget ? 1 : 0;
    return static_cast<double>(count);
}

void Criterion::check(const Tensor& scores, const Data& target) const
{
    if (m_loss != Loss::CrossEntropy)
        return;
    const auto [x, axis] = scoresFor(scores, target.shape().front());
    checkTargets(target, layoutOf(x.shape(), target.shape(), axis));
}

Criterion::Rows Criterion::rowsOf(const Tensor& scores, const Tensor& target) const
{
    const auto [x, axis] = scoresFor(scores, target.shape().front());
    const auto layout = layoutOf(x.shape(), target.shape(), axis);
    const auto asRows = [&](const Tensor& each) {
        return reshape(moveAxis(each, static_cast<std::int64_t>(layout.classAxis), -1), {-1, layout.classes});
    };
    const auto given = targetsFor(x, target);
    const auto wanted = layout.isDense ? asRows(reshape(given, x.shape())) : reshape(given, {-1, 1});
    const auto counts = greater(wanted, ignoredTarget);
    return {
        asRows(x), cast(where(counts, wanted, 0), layout.isDense ? x.dtype() : DType::Int32), counts, layout.isDense};
}

Tensor Criterion::crossEntropyOf(const Rows& rows) const
{
    const auto& x = rows.scores;
    if (m_isBinary || x.size(1) == 1) {
        const auto wanted = rows.isDense
            ? rows.target
            : cast(equal(rows.target, arange(x.size(1), DType::Int32, x.backend())), x.dtype());
        return meanWhere(rows.counts, binaryCrossEntropy(x, wanted, m_areProbabilities));
    }
    const auto logs = m_areProbabilities ? log(maximum(x, leastProbability)) : logSoftmax(x, 1);
    return rows.isDense ? -mean(sum(logs * rows.target, {1}), {0})
                        : meanWhere(rows.counts, -gather(logs, rows.target, 1));
}

Objective Criterion::objective(const Tensor& target, double share) const
{
    const auto score = [*this, target, share](const Tensor& all) {
        const auto loss = m_loss == Loss::MeanSquaredError
            ? squaredError(scoresFor(all, target.shape().front()).first, target)
            : crossEntropyOf(rowsOf(all, target));
        return share == 1 ? loss : loss * share;
    };
    return {{{m_scores, score}}, fmt::format("{} of {}", name(), m_name)};
}

Tensor Criterion::accuracy(const Tensor& scores, const Tensor& target) const
{
    if (m_loss != Loss::CrossEntropy)
        return {};
    const auto [x, wanted, counts, isDense] = rowsOf(scores, target);
    const auto shareOf = [](const Tensor& counted, const Tensor& isRight) {
        return meanWhere(counted, cast(isRight, DType::Float32));
    };
    if (!isDense)
        return shareOf(counts, equal(argMaximum(x, 1, true), wanted));
    if (m_isBinary || x.size(1) == 1)
        return shareOf(counts, equal(greater(x, m_areProbabilities ? 0.5 : 0), greater(wanted, 0.5)));
    return shareOf(greater(sum(wanted, {1}, true), 0), equal(argMaximum(x, 1, true), argMaximum(wanted, 1, true)));
}

} // namespace tensorscope
