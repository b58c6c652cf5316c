#include "core/diagnose/Problems.h"

#include "core/debug/NonFinite.h"
#include "core/diagnose/Causes.h"
#include "core/diagnose/Discrepancy.h"
#include "core/inspect/Figures.h"
#include "core/inspect/GraphAxes.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

constexpr double largestHalf = 65504;
constexpr std::size_t mostNotesOfAKind = 8;

double magnitudeOf(const Statistics& statistics)
{
    return std::max(-statistics.minimum, statistics.maximum);
}

class Examiner {
public:
    Examiner(const Model& model, const RunRecord& record, const TensorSource& tensorOf)
        : m_graph(model.graph), m_record(record), m_tensorOf(tensorOf)
    {
    }

    std::vector<Problem> problems(const EarlierProblems& earlier)
    {
        for (auto& trail : nonFiniteTrailsIn(m_graph, m_record)) {
            const auto cause = causeOf(m_graph, trail, m_tensorOf);
            const auto later = plural(std::ssize(trail.path), "more layer");
            add({Problem::Kind::NonFinite, trail.reachesOutput ? Problem::Severity::Error : Problem::Severity::Warning,
                trail.value, cause.cell,
                m_record.values[trail.value].statistics->nans > 0 ? "NaN begins here" : "Infinity begins here",
                fmt::format("{}It spreads through {}, and reaches {} output.", cause.text, later,
                    trail.reachesOutput ? "an" : "no"),
                std::move(trail.path)});
        }
        for (const auto input : m_graph.inputs)
            checkRange(input);
        for (const auto output : m_graph.outputs)
            checkVariety(output);
        // These three depend on a layer and those before it alone.
        for (const auto& known : earlier.problems) {
            using enum Problem::Kind;
            if ((known.kind == DeadChannels || known.kind == Saturation || known.kind == HalfOverflow)
                && known.layerIn(m_graph) < earlier.changedFrom)
                add(known);
        }
        for (const auto& layer : std::span(m_graph.layers).subspan(earlier.changedFrom)) {
            if (layer.outputs.empty() || healthy(layer.outputs[0]) == nullptr)
                continue;
            const auto activation = traitsOf(layer).activation;
            if (activation == Activation::Rectifier)
                checkChannels(layer.outputs[0]);
            checkSaturation(layer.outputs[0], activation);
            checkHalfRange(layer);
        }
        std::ranges::stable_sort(m_problems, {}, &Problem::severity);
        return std::move(m_problems);
    }

private:
    /// Null unless the value has been summarised, is floating, and is finite throughout.
    const Statistics* healthy(ValueId value) const
    {
        if (value == noValue)
            return nullptr;
        const auto& [type, statistics] = m_record.values[value];
        return type && isFloating(type->dtype) && statistics && statistics->count > 0 && statistics->allFinite()
            ? &*statistics
            : nullptr;
    }

    const Shape& shapeOf(ValueId value) const { return m_record.values[value].type->shape; }

    bool isFull(Problem::Kind kind) const
    {
        return std::cmp_greater_equal(std::ranges::count(m_problems, kind, &Problem::kind), mostNotesOfAKind);
    }

    void add(Problem problem) { m_problems.push_back(std::move(problem)); }

    /// A batch normalisation remembers the data that it was trained on, and so is the best witness.
    void checkRange(ValueId input)
    {
        const auto* given = healthy(input);
        if (given == nullptr)
            return;
        const auto range = fmt::format("Its values run from {:.3g} to {:.3g}", given->minimum, given->maximum);
        const Layer* weighted = nullptr;
        for (auto value = input; m_graph.value(value).consumers.size() == 1;) {
            const auto& layer = m_graph.layer(m_graph.value(value).consumers.front());
            const auto traits = traitsOf(layer);
            if (traits.isBatchNormalisation() && healthy(value) != nullptr)
                return checkAgainstTraining(input, range, layer, *healthy(value));
            const bool hasWeights = traits.isAnyOf({OpKind::Convolution, OpKind::MatrixProduct});
            if (layer.outputs.empty() || healthy(layer.outputs[0]) == nullptr || (weighted != nullptr && hasWeights))
                break;
            weighted = hasWeights ? &layer : weighted;
            value = layer.outputs[0];
        }
        if (weighted != nullptr && given->minimum >= 0 && given->maximum > 32 && given->maximum <= 255
            && healthy(weighted->outputs[0])->deviation > 20) {
            add({Problem::Kind::InputRange, Problem::Severity::Note, input, -1, "The input may be unscaled",
                fmt::format("{}, like a picture's bytes, and {} makes values of up to {:.3g} of them. Most models want "
                            "0…1 or −1…1.",
                    range, weighted->name, magnitudeOf(*healthy(weighted->outputs[0])))});
        }
    }

    void checkAgainstTraining(ValueId input, const std::string& range, const Layer& norm, const Statistics& seen)
    {
        constexpr double farthest = 20;
        const auto stored = [&](std::size_t statistic) {
            const auto slot = traitsOf(norm).statistics[statistic];
            return slot < norm.inputs.size() && norm.inputs[slot] != noValue ? m_graph.value(norm.inputs[slot]).constant
                                                                             : std::nullopt;
        };
        const auto mean = stored(0);
        const auto variance = stored(1);
        if (!mean || !variance || mean->shape != variance->shape)
            return;
        const auto means = mean->load().toDoubles();
        const auto variances = variance->load().toDoubles();
        double square = 0;
        for (std::size_t i = 0; i < means.size(); ++i)
            square += (means[i] * means[i] + variances[i]) / static_cast<double>(means.size());
        const auto ratio = std::sqrt((seen.mean * seen.mean + seen.deviation * seen.deviation) / square);
        if (std::isfinite(ratio) && (ratio > farthest || ratio < 1 / (3 * farthest))) {
            add({Problem::Kind::InputRange, Problem::Severity::Warning, input, -1,
                "The input's range does not fit the model",
                fmt::format(
                    "{}. What reaches {} is {:.3g} times as large as it was in training.", range, norm.name, ratio)});
        }
    }

    void checkVariety(ValueId output)
    {
        const auto* statistics = healthy(output);
        if (statistics == nullptr || statistics->count < 2 || statistics->minimum != statistics->maximum)
            return;
        // Back to where the variety was lost.
        auto first = output;
        const auto isFlat = [&](ValueId id) {
            return healthy(id) != nullptr && healthy(id)->count > 1 && healthy(id)->minimum == healthy(id)->maximum;
        };
        while (m_graph.value(first).producer != noLayer) {
            const auto reads = m_graph.layer(m_graph.value(first).producer).reads();
            const auto earlier = std::ranges::find_if(reads, isFlat);
            if (earlier == reads.end())
                break;
            first = *earlier;
        }
        // A detector that has found nothing gives zeros.
        add({Problem::Kind::ConstantOutput,
            m_graph.outputs.size() == 1 ? Problem::Severity::Warning : Problem::Severity::Note, first, -1,
            "An output is constant",
            fmt::format("Every value of {} is {:.4g}. The values have been all alike from here on.",
                m_graph.value(output).name, statistics->maximum)});
    }

    void checkChannels(ValueId value)
    {
        const auto& statistics = *healthy(value);
        if (statistics.minimum != 0 || 2 * statistics.zeros < statistics.count || shapeOf(value).size() < 4)
            return;
        const bool isAllDead = statistics.zeros == statistics.count;
        const auto tensor = isAllDead || !isFull(Problem::Kind::DeadChannels) ? m_tensorOf(value) : Tensor();
        if (!m_axes)
            m_axes.emplace(m_graph, m_record);
        const auto axis = channelAxisOf(fitted(m_axes->of(value), shapeOf(value)));
        // A channel of a few cells is often all zeros by chance.
        if (!tensor || tensor.size() < 16 * tensor.size(axis))
            return;
        auto others = allAxes(tensor);
        std::erase(others, axis);
        const auto peaks = reduce(ReduceOp::Maximum, tensor, others).toData().toDoubles();
        const auto dead = std::ranges::count(peaks, 0.0);
        const bool inherits = std::ranges::any_of(m_problems, [](const Problem& each) {
            return each.kind == Problem::Kind::DeadChannels && each.severity != Problem::Severity::Note;
        });
        if (4 * dead >= std::ssize(peaks) && !inherits) {
            add({Problem::Kind::DeadChannels, isAllDead ? Problem::Severity::Warning : Problem::Severity::Note, value,
                (std::ranges::find(peaks, 0.0) - peaks.begin()) * contiguousStrides(tensor.shape())[axis],
                fmt::format("{} of {} channels are dead", dead, peaks.size()),
                "They are zero everywhere for this input, so no gradient passes through them."});
        }
    }

    void checkSaturation(ValueId value, Activation activation)
    {
        using enum Activation;
        constexpr double margin = 1e-3;
        const auto low = activation == Tanh ? -1.0 : 0.0;
        if ((activation != Tanh && activation != Sigmoid && activation != HardSigmoid) || healthy(value)->count < 8
            || isFull(Problem::Kind::Saturation))
            return;
        const auto tensor = m_tensorOf(value);
        if (!tensor)
            return;
        const auto flat =
            cast(greater(abs(cast(tensor, DType::Float32) - (1 + low) / 2), (1 - low) / 2 - margin), DType::Float32);
        if (const auto share = mean(flat, allAxes(flat)).toData().at(0); share >= 0.9) {
            add({Problem::Kind::Saturation, Problem::Severity::Note, value,
                argMaximum(reshape(flat, {-1}), 0).toData().toIntegers().front(),
                fmt::format("{:.0f}% of it is saturated", 100 * share),
                fmt::format("Those values are within {} of {} or 1, where the slope is nearly zero.", margin, low)});
        }
    }

    void checkHalfRange(const Layer& layer)
    {
        // A mask stands for minus infinity with a number such as -1e9, and loses nothing by becoming it.
        const auto overflows = [&](ValueId id) {
            const auto* statistics = healthy(id);
            return statistics != nullptr
                && (statistics->maximum > largestHalf
                    || (statistics->minimum < -largestHalf && statistics->minimum > maskedBelow));
        };
        const auto value = layer.outputs[0];
        if (!overflows(value) || std::ranges::any_of(layer.reads(), overflows) || isFull(Problem::Kind::HalfOverflow))
            return;
        const auto tensor = m_tensorOf(value);
        add({Problem::Kind::HalfOverflow, Problem::Severity::Note, value,
            tensor ? argMaximum(reshape(abs(tensor), {-1}), 0).toData().toIntegers().front() : -1,
            "It would overflow float16",
            fmt::format(
                "Its values reach {:.4g}, and float16 ends at {}.", magnitudeOf(*healthy(value)), largestHalf)});
    }

    const Graph& m_graph;
    const RunRecord& m_record;
    const TensorSource& m_tensorOf;
    std::optional<GraphAxes> m_axes; ///< once they are needed
    std::vector<Problem> m_problems;
};

} // namespace

std::string_view nameOf(Problem::Kind kind)
{
    return std::array{"non_finite", "input_range", "constant_output", "dead_channels", "saturation", "float16_overflow",
        "non_finite_gradient", "zero_gradient", "agreement", "disagreement"}[static_cast<std::size_t>(kind)];
}

std::string_view nameOf(Problem::Severity severity)
{
    return std::array{"error", "warning", "note"}[static_cast<std::size_t>(severity)];
}

std::vector<Problem> problemsOf(
    const Model& model, const RunRecord& record, const TensorSource& tensorOf, const EarlierProblems& earlier)
{
    return Examiner(model, record, tensorOf).problems(earlier);
}

} // namespace tensorscope
