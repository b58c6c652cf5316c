#include "core/diagnose/Comparison.h"

#include "core/edit/AttributeText.h"
#include "core/graph/Edits.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace tensorscope {

namespace {

/// The coarsest numbers that a side computes with.
enum class Grain : std::uint8_t { Full, Half, Integers };

Grain grainOf(const Reference& side)
{
    const auto isHalf = [](const Tensor& x) {
        return x && (x.dtype() == DType::Float16 || x.dtype() == DType::BFloat16);
    };
    if (std::ranges::any_of(side.graph().layers, [](const Layer& layer) { return traitsOf(layer).quantises; }))
        return Grain::Integers;
    return std::ranges::any_of(side.tensors, isHalf) ? Grain::Half : Grain::Full;
}

void measureOwnErrors(const std::shared_ptr<Program>& program, Feeds feeds, const std::map<ValueId, Match>& matches,
    std::vector<Finding>& findings, const std::function<bool()>& isCancelled)
{
    std::map<ValueId, Finding*> byValue;
    for (auto& finding : findings)
        byValue[finding.match.value] = &finding;
    for (auto& [id, tensor] : feeds)
        tensor = matches.contains(id) ? matches.at(id).expected.to(program->backend()) : tensor;
    Run run(program, feeds);
    run.cancelWhen(isCancelled);
    run.addHook({[&](ValueId id, Tensor& tensor) {
        const auto found = byValue.find(id);
        if (found == byValue.end() || tensor.shape() != found->second->match.expected.shape())
            return;
        const auto& match = found->second->match;
        found->second->own = discrepancyOf(match.real(tensor), match.real(match.expected));
        tensor = match.expected.to(tensor.backend());
    }});
    run.advance([&](LayerId) { return isCancelled && isCancelled(); });
}

void judge(std::vector<Finding>& findings, const Reference& subject, const Reference& reference,
    const ComparisonOptions& options)
{
    const auto ours = grainOf(subject);
    const auto theirs = grainOf(reference);
    const bool isOneDevice = subject.device == reference.device;
    auto coarsest = ours != theirs || (ours == Grain::Half && !isOneDevice) ? std::max(ours, theirs) : Grain::Full;
    // Even in one precision, two devices sum in different orders, and some of their roundings to float16 differ.
    if (subject.precision != reference.precision || (subject.precision == Precision::Half && !isOneDevice))
        coarsest = std::max(coarsest, Grain::Half);
    std::vector<double> errors;
    for (const auto& finding : findings) {
        if (finding.own && finding.own->ofNorm > 0)
            errors.push_back(finding.own->ofNorm);
    }
    std::ranges::sort(errors);
    // Between precisions every layer errs, and the one to blame stands out from the rest.
    const auto outlier =
        std::max(coarsest == Grain::Half ? 0.02 : 0.25, errors.size() < 5 ? 0 : 6 * errors[errors.size() / 2]);

    for (auto& finding : findings) {
        const auto error = finding.own.value_or(Discrepancy());
        const auto dtype = finding.actual.dtype();
        const bool isGiven = options.relative || options.absolute;
        if (!isGiven && coarsest != Grain::Full)
            finding.differs = error.ofNorm > outlier;
        else if (!isGiven && !isOneDevice && isInteger(dtype) && sizeOf(dtype) == 1)
            finding.differs = error.maxAbsolute > 1 || error.share > 0.01; // a few roundings fall the other way
        else if (!isGiven && !isFloating(dtype))
            finding.differs = error.maxAbsolute > 0;
        else
            finding.differs = error.maxAbsolute > options.absolute.value_or(isOneDevice ? 1e-9 : 1e-6)
                    + options.relative.value_or(1e-4) * error.largest;
    }
}

/// As hasAttribute(), with tensors compared too.
bool hasAlike(const Layer& layer, const std::string& name, const Attribute& value)
{
    const auto* tensor = std::get_if<Constant>(&value);
    return hasAttribute(layer, name, value)
        && (tensor == nullptr || tensor->load() == std::get<Constant>(layer.attributes.at(name)).load());
}

bool areEqualWithAxesSwapped(const Data& ours, const Data& theirs, std::size_t first, std::size_t second)
{
    auto shape = theirs.shape();
    auto strides = contiguousStrides(shape);
    std::swap(shape[first], shape[second]);
    std::swap(strides[first], strides[second]);
    for (std::int64_t cell = 0; shape == ours.shape() && cell < ours.size(); ++cell) {
        const auto index = indexOf(cell, shape);
        if (ours.at(cell)
            != theirs.at(std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0})))
            return false;
    }
    return shape == ours.shape();
}

/// " (4 times the reference's)" if one array is a multiple of the other, and likewise for a transpose; else empty.
std::string relationOf(const Data& ours, const Data& theirs)
{
    for (std::size_t second = 1; second < theirs.shape().size(); ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            if (areEqualWithAxesSwapped(ours, theirs, first, second))
                return fmt::format(" (the reference's, with axes {} and {} swapped)", first, second);
        }
    }
    if (ours.shape() != theirs.shape() || ours.size() == 0)
        return {};
    const auto gap = discrepancyOf(ours, theirs);
    const auto factor = ours.at(gap.worstCell) / theirs.at(gap.worstCell);
    const bool isMultiple = std::abs(gap.cosine) > 1 - 1e-9 && std::isnormal(factor) && std::abs(factor - 1) > 1e-3;
    return isMultiple ? fmt::format(" ({:.4g} times the reference's)", factor) : "";
}

/// " (0.1 against the reference's 0.75)", unless they are long or no text.
std::string bothValuesOf(const std::string& attribute, const Layer& layer, const Layer& twin)
{
    constexpr std::size_t longest = 40;
    const auto textIn = [&](const Layer& each) -> std::optional<std::string> {
        const auto found = each.attributes.find(attribute);
        return found == each.attributes.end() ? "default" : editableText(found->second);
    };
    const auto ours = textIn(layer);
    const auto theirs = textIn(twin);
    const bool fit = ours && theirs && std::max(ours->size(), theirs->size()) <= longest;
    return fit ? fmt::format(" ({} against the reference's {})", *ours, *theirs) : "";
}

std::string changesBetween(const Graph& graph, const Layer& layer, const Graph& other, const Layer& twin)
{
    if (layer.op != twin.op)
        return {};
    std::set<std::string> attributes;
    for (const auto& [one, another] : {std::pair(&layer, &twin), std::pair(&twin, &layer)}) {
        for (const auto& [name, attribute] : one->attributes) {
            if (!hasAlike(*another, name, attribute))
                attributes.insert("the attribute " + name + bothValuesOf(name, layer, twin));
        }
    }
    std::vector changes(attributes.begin(), attributes.end());
    for (std::size_t i = 0; i < std::min(layer.inputs.size(), twin.inputs.size()); ++i) {
        if (layer.inputs[i] == noValue || twin.inputs[i] == noValue)
            continue;
        const auto& ours = graph.value(layer.inputs[i]);
        const auto& theirs = other.value(twin.inputs[i]).constant;
        if (ours.constant && theirs && ours.constant->load() != theirs->load())
            changes.push_back("the weight " + ours.name + relationOf(ours.constant->load(), theirs->load()));
    }
    return fmt::format("{}", fmt::join(changes, " and "));
}

int unmatchedLayersBefore(const Graph& graph, LayerId last, const std::map<ValueId, Match>& matches)
{
    std::set<LayerId> seen;
    for (auto left = graph.layer(last).reads(); !left.empty();) {
        const auto& value = graph.value(left.back());
        const bool isMatched = matches.contains(left.back());
        left.pop_back();
        if (!isMatched && !value.constant && value.producer != noLayer && seen.insert(value.producer).second)
            std::ranges::copy(graph.layer(value.producer).reads(), std::back_inserter(left));
    }
    return static_cast<int>(seen.size());
}

Fix fixOf(const Graph& graph, const Layer& layer, const Graph& other, const Layer& twin)
{
    for (const auto& [name, theirs] : twin.attributes) {
        const auto text = editableText(theirs);
        if (text && (!layer.attributes.contains(name) || editableText(layer.attributes.at(name)) != text))
            return {name, *text};
    }
    for (std::size_t i = 0; i < std::min(layer.inputs.size(), twin.inputs.size()); ++i) {
        if (layer.inputs[i] == noValue || twin.inputs[i] == noValue)
            continue;
        const auto& ours = graph.value(layer.inputs[i]);
        const auto& theirs = other.value(twin.inputs[i]);
        if (ours.name == theirs.name && ours.constant && theirs.constant
            && ours.constant->shape == theirs.constant->shape && ours.constant->dtype == theirs.constant->dtype
            && ours.constant->load() != theirs.constant->load())
            return {.weight = ours.name};
    }
    return {};
}

} // namespace

const Finding* Comparison::culprit() const
{
    const auto found = std::ranges::find(findings, true, &Finding::differs);
    return found == findings.end() ? nullptr : &*found;
}

Comparison compare(const std::shared_ptr<Program>& program, const Feeds& feeds, const Reference& reference,
    const ComparisonOptions& options)
{
    const auto subject = Reference::ofRun(program, feeds, options.isCancelled);
    const auto& graph = program->graph();
    const auto matches = matchTensors(subject, reference);
    Comparison result{.failure = subject.failure.empty() ? reference.failure : subject.failure};
    result.acrossPrecisions = subject.precision != reference.precision;
    std::set<ValueId> taken;
    for (const auto& [value, match] : matches) {
        taken.insert(match.reference);
        if (match.layer != noLayer && !feeds.contains(value))
            result.findings.push_back({match, subject.tensors[value],
                discrepancyOf(match.real(subject.tensors[value]), match.real(match.expected))});
    }
    if (result.findings.empty())
        fail("{}: none of its tensors matches one of {} in name and shape, in its place, or in its values",
            reference.model->name, subject.model->name);
    std::ranges::stable_sort(result.findings, {}, [](const Finding& finding) { return finding.match.layer; });
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (subject.tensors[id] && !matches.contains(id) && !feeds.contains(id))
            result.unmatched.push_back(graph.value(id).name);
    }
    for (ValueId id = 0; id < std::ssize(reference.tensors); ++id) {
        if (reference.tensors[id] && !taken.contains(id))
            result.unmatchedInReference.push_back(reference.graph().value(id).name);
    }

    measureOwnErrors(program, feeds, matches, result.findings, options.isCancelled);
    judge(result.findings, subject, reference, options);
    for (auto& finding : result.findings) {
        if (!finding.differs)
            continue;
        finding.unmatchedBefore = unmatchedLayersBefore(graph, finding.match.layer, matches);
        if (const auto twin = reference.graph().value(finding.match.reference).producer; twin != noLayer)
            finding.cause = changesBetween(
                graph, graph.layer(finding.match.layer), reference.graph(), reference.graph().layer(twin));
    }
    return result;
}

std::string verdictOf(const Comparison& comparison, const Graph& graph)
{
    const auto* culprit = comparison.culprit();
    if (culprit == nullptr) {
        const auto error = comparison.findings.back().total.maxRelative();
        return fmt::format("No layer differs by itself. The last of {} is {}.",
            plural(std::ssize(comparison.findings), "matched tensor"),
            error == 0 ? "identical" : fmt::format("off by {} of its largest value", numberText(error, 2)));
    }
    const auto& layer = graph.layer(culprit->match.layer);
    const auto error = culprit->own.value_or(Discrepancy());
    auto text = fmt::format("{} ({}) is the first to differ by itself: ", layer.name, layer.op);
    text += std::isinf(error.maxAbsolute)
        ? "on the same inputs, only one side is finite."
        : fmt::format("on the same inputs, it is off by up to {}, where values reach {}.",
              numberText(error.maxAbsolute), numberText(error.largest));
    if (std::isinf(error.maxAbsolute) && comparison.acrossPrecisions)
        text += " float16 overflows past 65,504.";
    if (!culprit->cause.empty())
        text += fmt::format(" The models differ there in {}.", culprit->cause);
    else if (culprit->unmatchedBefore > 0)
        text += fmt::format(
            " The fault may also lie in {} before it.", plural(culprit->unmatchedBefore, "unmatched layer"));
    if (const auto others = std::ranges::count(comparison.findings, true, &Finding::differs) - 1; others > 0)
        text += fmt::format(" Later, {} more {} too.", others, others == 1 ? "does" : "do");
    return text;
}

std::map<LayerId, Fix> fixesOf(const Comparison& comparison, const Graph& graph, const Graph& other)
{
    std::map<LayerId, Fix> fixes;
    for (const auto& finding : comparison.findings) {
        // Only a layer with a twin of the same operator has a cause.
        if (const auto& match = finding.match; !finding.cause.empty())
            fixes[match.layer] =
                fixOf(graph, graph.layer(match.layer), other, other.layer(other.value(match.reference).producer));
    }
    return fixes;
}

} // namespace tensorscope
