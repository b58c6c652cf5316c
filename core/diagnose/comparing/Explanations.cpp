// A cause is named only after the change that it suggests has been tried, and has removed the difference.

#include "core/debug/Stopwatch.h"
#include "core/diagnose/comparing/Faults.h"
#include "core/edit/AttributeText.h"
#include "core/graph/Edits.h"
#include "core/graph/Spelling.h"
#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tensorscope::comparing {
namespace {

constexpr std::size_t mostTwins = 48;
constexpr double longestExplanationMilliseconds = 5000;

struct Suggestion {
    Sweep::Edit edit;
    std::string what; ///< that the models differ in
    Fix fix;
};

/// The base of rotary frequencies, if they are 1, base^(−1/n), base^(−2/n) and so on.
std::optional<double> ropeBaseOf(const Data& frequencies)
{
    if (frequencies.shape().size() != 1 || frequencies.size() < 3 || frequencies.at(0) != 1)
        return {};
    const auto last = static_cast<double>(frequencies.size() - 1);
    const auto ratio = std::pow(frequencies.at(frequencies.size() - 1), 1 / last);
    const bool fits = ratio < 1 && std::abs(frequencies.at(1) / ratio - 1) < 1e-5;
    return fits ? std::optional(std::pow(ratio, -(last + 1))) : std::nullopt;
}

/// Whether rows lie side by side in one array that lie half a head apart in the other, for any size of head.
bool areRotaryRowsReordered(const Tensor& ours, const Data& theirs)
{
    constexpr double withinQuantising = 0.5;
    const auto rows = ours.rank() > 0 && ours.shape() == theirs.shape() ? ours.size(0) : 0;
    for (std::int64_t half = 2; half <= std::min<std::int64_t>(rows / 2, 256); ++half) {
        for (const auto& [outer, inner] : {std::pair<std::int64_t, std::int64_t>(half, 2), {2, half}}) {
            if (rows % (2 * half) != 0)
                continue;
            const auto reordered = transpose(reshape(narrow(ours, 0, 0, 2 * half), {outer, inner, -1}), 0, 1).toData();
            const Data firstHead(theirs.dtype(), reordered.shape(), theirs.storage());
            if (discrepancyOf(reordered, firstHead).ofNorm < std::min(withinQuantising,
                    discrepancyOf(narrow(ours, 0, 0, 2 * half).toData().reshaped(reordered.shape()), firstHead).ofNorm
                        / 3))
                return true;
        }
    }
    return false;
}

/// " (4 times the reference's)" if one array is a multiple of the other, and likewise for a transpose; else empty.
std::string relationOfWeights(const Tensor& ours, const Tensor& theirs)
{
    const auto [own, other] = std::pair(ours.toData(), theirs.toData());
    if (own.size() == 1)
        return fmt::format(" ({} against the reference's {})", numberText(own.at(0), 6), numberText(other.at(0), 6));
    if (const auto [base, theirBase] = std::pair(ropeBaseOf(own), ropeBaseOf(other)); base && theirBase)
        return fmt::format(" (a rope base of {:.6g} against the reference's {:.6g})", *base, *theirBase);
    if (areRotaryRowsReordered(ours, other))
        return " (the reference's with each head's rows in another order: Q and K were not permuted as rope needs "
               "them)";
    for (std::int64_t second = 1; second < std::ssize(other.shape()); ++second) {
        for (std::int64_t first = 0; first < second; ++first) {
            auto order = allAxes(theirs);
            std::swap(order[first], order[second]);
            if (const auto turned = permute(theirs, order).toData();
                turned.shape() == own.shape() && discrepancyOf(own, turned).ofNorm < 1e-3)
                return fmt::format(" (the reference's, with axes {} and {} swapped)", first, second);
        }
    }
    const auto gap = discrepancyOf(own, other);
    const auto factor = own.size() == 0 ? 1 : own.at(gap.worstCell) / other.at(gap.worstCell);
    const bool isMultiple = std::abs(gap.cosine) > 1 - 1e-9 && std::isnormal(factor) && std::abs(factor - 1) > 1e-3;
    return isMultiple ? fmt::format(" ({:.4g} times the reference's)", factor) : "";
}

/// An exporter's counter says nothing.
std::string wordsForWeight(const std::string& name)
{
    return name.starts_with("onnx::") || name.starts_with("val_") ? "its weight" : "the weight " + name;
}

std::string attributeWords(const Layer& layer, const std::string& name, const Attribute* theirs)
{
    constexpr std::size_t longest = 40;
    const auto own = layer.attributes.find(name);
    const auto ours = own == layer.attributes.end() ? "default" : editableText(own->second);
    const auto other = theirs == nullptr ? "default" : editableText(*theirs);
    const bool fit = ours && other && std::max(ours->size(), other->size()) <= longest;
    return "the attribute " + name + (fit ? fmt::format(" ({} against the reference's {})", *ours, *other) : "");
}

class Explainer {
public:
    Explainer(Fault& fault, Sweep& sweep)
        : m_fault(fault), m_sweep(sweep), m_graph(sweep.graph()), m_reference(sweep.theirs().reference()),
          m_other(m_reference.graph()), m_value(fault.pairing.match.value), m_theirs(fault.pairing.match.reference)
    {
        std::set<LayerId> seen;
        for (std::vector waiting{m_theirs}; !waiting.empty() && m_twins.size() < mostTwins;) {
            const auto producer = m_other.value(waiting.front()).producer;
            waiting.erase(waiting.begin());
            if (producer == noLayer || !seen.insert(producer).second)
                continue;
            m_twins.push_back(&m_other.layer(producer));
            std::ranges::copy_if(m_twins.back()->reads(), std::back_inserter(waiting), [&](ValueId id) {
                return sweep.theirs().has(id)
                    && (!sweep.isUsed(id) || traitsOf(*m_twins.back()).kind == OpKind::Dequantisation);
            });
        }
    }

    void explain()
    {
        if (findsClipping() || findsAMissingLayer())
            return;
        for (const auto id : m_fault.suspects | std::views::reverse) {
            for (const auto& [edit, what, fix] : isLate() ? std::vector<Suggestion>() : suggestionsFor(id)) {
                if (!isLate() && removesTheDifference(edit)) {
                    conclude({id}, what);
                    m_fault.fix = fix;
                    return;
                }
            }
        }
    }

private:
    bool isLate() const { return m_sweep.isCancelled() || m_stopwatch.milliseconds() > longestExplanationMilliseconds; }

    void conclude(std::vector<LayerId> suspects, std::string cause)
    {
        m_fault.layer = suspects.front();
        m_fault.suspects = std::move(suspects);
        m_fault.cause = std::move(cause);
    }

    bool removesTheDifference(const Sweep::Edit& edit, const std::map<ValueId, Rounded>& given = {})
    try {
        const auto result = m_sweep.rerun(m_fault.region, m_value, edit, given);
        return result && m_sweep.pair(m_value, result, m_theirs).agrees;
    } catch (const Error&) {
        return false;
    }

    /// A quantiser whose range cuts off what the reference has.
    bool findsClipping()
    {
        const auto& expected = m_fault.pairing.match.expected;
        if (elementCount(m_sweep[m_value].type.shape) != expected.size())
            return false;
        for (const auto id : m_fault.suspects | std::views::reverse) {
            const auto integers = m_graph.layer(id).outputs.front();
            const auto own = integers == noValue ? Tensor() : m_sweep.own(integers).tensor;
            const auto encoding = encodingOf(m_graph, integers, own);
            if (!encoding || own.size() != expected.size())
                continue;
            const auto [least, greatest] = encoding->rangeOf(own.dtype());
            const auto clipped = clip(expected, least, greatest).toData();
            const auto result = realValuesOf(m_sweep.own(m_value).tensor, m_fault.pairing.match.encoding).toData();
            if (discrepancyOf(result, clipped).distance > m_fault.pairing.allowed)
                return false;
            conclude({id},
                fmt::format("Its range of {} to {} cuts off {} of the values; calibrate it on inputs like these.",
                    numberText(least), numberText(greatest),
                    shareText(discrepancyOf(clipped, expected.toData()).share)));
            return true;
        }
        return false;
    }

    std::string wordsFor(ValueId theirs) const
    {
        const auto producer = m_other.value(theirs).producer;
        return producer == noLayer ? m_other.value(theirs).name : m_other.layer(producer).op;
    }

    bool findsAMissingLayer()
    {
        const auto& theirs = m_sweep.theirs();
        const auto last = m_graph.value(m_value).producer;
        if (const auto& earlier = m_sweep[m_value].pairing; earlier && earlier->agrees
            && theirs[earlier->match.reference].original != theirs[m_theirs].original
            && theirs[earlier->match.reference].position < theirs[m_theirs].position) {
            conclude({last},
                fmt::format(
                    "The model ends too early: it gives what the reference has before its {}.", wordsFor(m_theirs)));
            return true;
        }
        for (const auto id : frontierOf(m_sweep, m_fault.region)) {
            const auto& cell = m_sweep[id];
            const auto isBetween = [&](ValueId each) {
                return !m_sweep.isUsed(each) && theirs[each].position > cell.position
                    && theirs[each].position < theirs[m_theirs].position
                    && theirs[each].original != theirs[m_theirs].original;
            };
            auto candidates = theirs.around(cell.position, elementCount(cell.type.shape), isBetween);
            candidates.resize(std::min<std::size_t>(candidates.size(), cell.pairing->match.encoding ? 0 : 3));
            for (const auto each : candidates) {
                const auto given = m_sweep.handedOn(id).tensor;
                const auto other = m_sweep.pair(id, {given}, each).match.expected.to(given.backend());
                if (!removesTheDifference({}, {{id, {cast(other, given.dtype())}}}))
                    continue;
                std::vector<LayerId> sides;
                if (m_graph.value(id).producer != noLayer)
                    sides.push_back(m_graph.value(id).producer);
                sides.push_back(*std::ranges::find_first_of(m_fault.region, m_graph.value(id).consumers));
                conclude(sides,
                    fmt::format("The reference has {} {} it, which the model lacks.", wordsFor(each),
                        sides.size() > 1 ? "after" : "before"));
                return true;
            }
        }
        return false;
    }

    std::vector<Suggestion> suggestionsFor(LayerId id)
    {
        const auto& layer = m_graph.layer(id);
        std::vector<Suggestion> list;
        for (const auto* twin : m_twins) {
            if (lowerCased(twin->op) == lowerCased(layer.op))
                suggestFromTwin(id, *twin, list);
        }
        suggestNumbers(id, list);
        for (const auto value : layer.reads()) {
            if (m_graph.value(value).constant && m_graph.value(value).constant->dtype != DType::Int64)
                suggestWeights(id, value, list);
        }
        for (auto& each : list)
            each.what = each.what.ends_with('.') ? each.what : "The models differ there in " + each.what + '.';
        return list;
    }

    Suggestion withAttribute(LayerId id, const std::string& name, const Attribute* theirs) const
    {
        auto changed = m_graph.layer(id);
        changed.attributes.erase(name);
        if (theirs != nullptr)
            changed.attributes[name] = *theirs;
        const auto text = theirs != nullptr ? editableText(*theirs) : std::nullopt;
        return {{id, changed}, attributeWords(m_graph.layer(id), name, theirs), text ? Fix{name, *text} : Fix()};
    }

    Suggestion withWeight(LayerId id, ValueId value, const Tensor& theirs, const std::string& itsName) const
    {
        const auto& own = m_sweep.program().constant(value);
        const auto& name = m_graph.value(value).name;
        return {{id, {}, {{value, cast(theirs.to(m_sweep.program().backend()), own.dtype())}}},
            (own.size() == 1 ? "a number" : wordsForWeight(name)) + relationOfWeights(own, theirs),
            {.weight = itsName == name && own.dtype() == theirs.dtype() ? name : ""}};
    }

    /// Each of its differences, and then all at once.
    void suggestFromTwin(LayerId id, const Layer& twin, std::vector<Suggestion>& list) const
    {
        const auto& layer = m_graph.layer(id);
        const auto first = list.size();
        std::set<std::string> names;
        for (const auto& [one, another] : {std::pair(&layer, &twin), std::pair(&twin, &layer)}) {
            for (const auto& [name, attribute] : one->attributes) {
                if (!hasAttribute(*another, name, attribute) && (layer.vocabulary == twin.vocabulary || one == &layer))
                    names.insert(name);
            }
        }
        for (const auto& name : names)
            list.push_back(
                withAttribute(id, name, twin.attributes.contains(name) ? &twin.attributes.at(name) : nullptr));
        if (layer.vocabulary != twin.vocabulary)
            return;
        Suggestion all{{id, layer}};
        all.edit.layer->attributes = twin.attributes;
        for (std::size_t slot = 0; slot < std::min(layer.inputs.size(), twin.inputs.size()); ++slot) {
            const auto [ours, theirs] = std::pair(layer.inputs[slot], twin.inputs[slot]);
            if (ours == noValue || theirs == noValue || !m_graph.value(ours).constant
                || !m_other.value(theirs).constant)
                continue;
            const auto& [own, other] =
                std::tie(m_sweep.program().constant(ours), m_reference.program->constant(theirs));
            if (own.shape() == other.shape() && discrepancyOf(own.toData(), other.toData()).maxAbsolute > 0) {
                list.push_back(withWeight(id, ours, other, m_other.value(theirs).name));
                all.edit.constants.insert(*list.back().edit.constants.begin());
            }
        }
        for (auto each = first; each < list.size(); ++each)
            all.what += (all.what.empty() ? "" : " and ") + list[each].what;
        if (list.size() > first + 1) {
            all.fix = list[first].fix;
            list.push_back(std::move(all));
        }
    }

    /// An epsilon or a factor is an attribute in one vocabulary, and a constant in another.
    void suggestNumbers(LayerId id, std::vector<Suggestion>& list) const
    {
        std::set<double> numbers;
        for (const auto* twin : m_twins) {
            for (const auto& entry : twin->attributes) {
                if (const auto* number = std::get_if<double>(&entry.second))
                    numbers.insert(*number);
            }
            for (const auto value : twin->reads()) {
                if (const auto& constant = m_other.value(value).constant;
                    constant && isFloating(constant->dtype) && elementCount(constant->shape) == 1)
                    numbers.insert(m_reference.program->constant(value).toData().at(0));
            }
        }
        std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
        const auto& layer = m_graph.layer(id);
        for (const Attribute number : numbers) {
            for (const auto& [name, attribute] : layer.attributes) {
                if (std::holds_alternative<double>(attribute) && attribute.index() == number.index()
                    && std::get<double>(attribute) != std::get<double>(number))
                    list.push_back(withAttribute(id, name, &number));
            }
            for (const auto value : layer.reads()) {
                if (const auto& constant = m_graph.value(value).constant;
                    constant && isFloating(constant->dtype) && elementCount(constant->shape) == 1)
                    list.push_back(withWeight(id, value,
                        full(constant->shape, std::get<double>(number), constant->dtype, m_sweep.program().backend()),
                        ""));
            }
        }
    }

    void suggestWeights(LayerId id, ValueId value, std::vector<Suggestion>& list) const
    {
        const auto& own = m_sweep.program().constant(value);
        for (const auto* twin :
            own.size() > 1 && isFloating(own.dtype()) ? std::span(m_twins) : std::span<const Layer* const>()) {
            for (const auto theirs : twin->reads()) {
                const auto& constant = m_other.value(theirs).constant;
                if (!constant || !isFloating(constant->dtype) || elementCount(constant->shape) != own.size())
                    continue;
                const auto& other = m_reference.program->constant(theirs);
                if (other.shape() == own.shape())
                    list.push_back(withWeight(id, value, other, m_other.value(theirs).name));
                if (other.rank() == 2 && transpose(other).shape() == own.shape())
                    list.push_back(withWeight(id, value, transpose(other), ""));
            }
        }
        if (own.rank() >= 2 && own.size(-1) == own.size(-2) && own.size(-1) > 1) {
            list.push_back({{id, {}, {{value, contiguous(transpose(own))}}},
                fmt::format(
                    "It agrees once {} has its last two axes swapped.", wordsForWeight(m_graph.value(value).name))});
        }
    }

    Fault& m_fault;
    Sweep& m_sweep;
    const Graph& m_graph;
    const Reference& m_reference;
    const Graph& m_other;
    ValueId m_value;
    ValueId m_theirs;
    /// The reference's layers since its last paired tensors.
    std::vector<const Layer*> m_twins;
    Stopwatch m_stopwatch;
};

} // namespace

void explain(Fault& fault, Sweep& sweep)
{
    Explainer(fault, sweep).explain();
}

} // namespace tensorscope::comparing
