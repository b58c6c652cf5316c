// A comparison in words.

#include "core/diagnose/Comparison.h"
#include "core/inspect/Figures.h"
#include "core/layout/Outline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

class Wording {
public:
    Wording(const Comparison& comparison, const Graph& graph, const Outline& outline)
        : m_comparison(comparison), m_graph(graph), m_outline(outline)
    {
    }

    std::string verdict() const
    {
        std::vector<std::string> sentences = m_comparison.inputDifferences;
        const auto* culprit = m_comparison.culprit();
        if (!sentences.empty())
            sentences.push_back(culprit != nullptr
                    ? "Even with the reference's input, " + nameOf(culprit->match.layer) + " differs."
                    : "With the reference's input, no layer differs.");
        else if (culprit != nullptr)
            sentences = {
                differenceOf(*culprit), culprit->cause.empty() ? regionOf(*culprit) : culprit->cause, laterOnes()};
        else if (!m_comparison.failure.empty())
            sentences = {"It is undecided, as a run stopped at " + m_comparison.failure};
        else if (!m_comparison.doubt.empty())
            sentences = {"It is undecided.", m_comparison.doubt};
        else
            sentences = {agreement(), gradients()};
        sentences.insert(sentences.end(), {tokens(), quantisation(), m_comparison.inputRemark});
        std::erase(sentences, "");
        return fmt::format("{}", fmt::join(sentences, " "));
    }

private:
    std::string nameOf(LayerId layer) const
    {
        const auto entry = m_outline.entryOf(layer);
        return entry == noEntry ? m_graph.layer(layer).name : m_outline.path(entry);
    }

    const char* standard() const { return m_comparison.hasTolerance ? "the tolerance allows" : "rounding explains"; }

    std::string differenceOf(const Finding& finding) const
    {
        const auto name = nameOf(finding.match.layer);
        const auto& op = m_graph.layer(finding.match.layer).op;
        const auto start = name + (name.ends_with(op) ? "" : " (" + op + ')') + " is the first to differ by itself: ";
        const auto& own = finding.own;
        if (finding.actual && finding.actual.shape() != finding.match.expected.shape())
            return start
                + fmt::format("it gives {}, and the reference {}.", shapeText(finding.actual.shape()),
                    shapeText(finding.match.expected.shape()));
        if (std::isinf(own.maxAbsolute))
            return start + "on the same inputs, only one side is finite."
                + (m_comparison.acrossPrecisions ? " float16 overflows past 65,504." : "");
        if (own.distance == 0)
            return start + "it gives the reference's values in another shape.";
        const auto times = own.ofNorm / finding.allowed;
        return start
            + fmt::format("on the same inputs, it is off by up to {}, where values reach {}{}.",
                numberText(own.maxAbsolute), numberText(own.largest),
                std::isfinite(times) && times >= 1.5
                    ? fmt::format(", which is {} times what {}",
                          times < 1000 ? numberText(std::round(times)) : "over 1,000", standard())
                    : "");
    }

    std::string regionOf(const Finding& finding) const
    {
        const auto& suspects = finding.suspects;
        return suspects.size() < 2 ? ""
                                   : fmt::format("The fault may lie in any of {} there, as the reference has nothing "
                                                 "to match what passes between them.",
                                         plural(std::ssize(suspects), "layer"));
    }

    std::string laterOnes() const
    {
        const auto others = std::ranges::count(m_comparison.findings, true, &Finding::differs) - 1;
        return others == 0 ? "" : fmt::format("Later, at least {} more {} too.", others, others == 1 ? "does" : "do");
    }

    std::string agreement() const
    {
        const auto error = m_comparison.outputError;
        return fmt::format("No layer differs by more than {}, in {}. The outputs are {}.", standard(),
            plural(std::ssize(m_comparison.findings), "matched tensor"),
            error == 0 ? "identical" : fmt::format("off by {} of their largest value", numberText(error, 2)));
    }

    std::string tokens() const
    {
        const auto& found = m_comparison.tokens;
        return !found || m_comparison.outputError == 0
            ? ""
            : fmt::format("The KL divergence is {} nats, and {} of the best tokens agree.",
                  numberText(found->divergence, 2), shareText(found->sameBest));
    }

    std::string gradients() const
    {
        const auto& all = m_comparison.gradients;
        const auto first = std::ranges::find(all, true, &GradientFinding::differs);
        if (first == all.end())
            return all.empty() ? "" : fmt::format("The gradients agree too, in {}.", plural(std::ssize(all), "tensor"));
        return fmt::format("But the gradients part at the step of {}: that of {} is off by {} of its length.",
            nameOf(first->step), m_graph.value(first->value).name,
            std::isfinite(first->error.ofNorm) ? shareText(first->error.ofNorm) : "all");
    }

    std::string quantisation() const
    {
        constexpr std::size_t mostNamed = 3;
        std::vector<std::string> dearest;
        for (const auto& cost : m_comparison.costs | std::views::take(mostNamed))
            dearest.push_back(
                fmt::format("{} ({})", nameOf(cost.layer), shareText(cost.atOutput.value_or(cost.ownError))));
        if (dearest.empty() || m_comparison.outcome() != Comparison::Outcome::Same)
            return {};
        auto text = fmt::format("{} {}.",
            m_comparison.costs.front().atOutput ? "Quantising costs most at the output in" : "Quantising errs most in",
            fmt::join(dearest, ", "));
        if (const auto& clippings = m_comparison.clippings; !clippings.empty() && clippings.front().share >= 1e-3)
            text += fmt::format(
                " {} cuts off {} of its values.", nameOf(clippings.front().layer), shareText(clippings.front().share));
        return text;
    }

    const Comparison& m_comparison;
    const Graph& m_graph;
    const Outline& m_outline;
};

} // namespace

std::string verdictOf(const Comparison& comparison, const Graph& graph, const Outline& outline)
{
    return Wording(comparison, graph, outline).verdict();
}

} // namespace tensorscope
