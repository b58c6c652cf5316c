#include "core/diagnose/Comparison.h"

#include "core/debug/Inputs.h"
#include "core/diagnose/comparing/Costs.h"
#include "core/diagnose/comparing/Faults.h"
#include "core/diagnose/comparing/Gradients.h"
#include "core/formats/Text.h"
#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tensorscope {
namespace {

using namespace comparing;

/// However well rounding explains each layer, outputs that are further apart than this do not agree.
constexpr double widestAgreement = 0.25;
/// The same for a language model, in nats.
constexpr double widestDivergence = 1;

using Names = std::unordered_map<std::string_view, ValueId>;

Names tensorsByName(const Counterparts& theirs)
{
    Names names;
    const auto& graph = theirs.reference().graph();
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (theirs.has(id))
            names.emplace(graph.value(id).name, id);
    }
    return names;
}

std::map<ValueId, ValueId> pairInputs(const Graph& graph, const Feeds& feeds, const Counterparts& theirs)
{
    const auto& other = theirs.reference().graph();
    auto pairs = other.layers.empty() ? std::map<ValueId, ValueId>() : inputsInOther(graph, feeds, other);
    const auto names = other.layers.empty() ? tensorsByName(theirs) : Names();
    for (const auto id : other.layers.empty() ? graph.inputs : std::vector<ValueId>()) {
        const auto found = names.find(
            names.contains(graph.value(id).name) || graph.inputs.size() > 1 ? graph.value(id).name : "input");
        if (found != names.end() && feeds.contains(id))
            pairs[id] = found->second;
    }
    std::erase_if(pairs, [&](const auto& pair) { return !theirs.has(pair.second); });
    return pairs;
}

std::vector<ValueId> outputsOf(const Graph& graph, const Graph& other)
{
    auto outputs = graph.outputs;
    if (other.loss == noValue)
        std::erase(outputs, graph.loss);
    return outputs;
}

/// By values, by name, and at last by position. A dump does not say which of its arrays are outputs.
std::map<ValueId, ValueId> pairOutputs(const Sweep& sweep)
{
    const auto& [graph, theirs] = std::tie(sweep.graph(), sweep.theirs());
    const auto& other = theirs.reference().graph();
    const auto names = tensorsByName(theirs);
    auto ours = outputsOf(graph, other);
    std::erase_if(ours, [&](ValueId id) { return !sweep[id].exists; });
    std::set<ValueId> offered;
    std::multimap<ValueId, ValueId> byOriginal;
    auto rest = outputsOf(other, graph);
    std::erase_if(rest, [&](ValueId id) { return !theirs.has(id); });
    for (const auto id : rest) {
        offered.insert(id);
        byOriginal.emplace(theirs[id].original, id);
    }
    std::map<ValueId, ValueId> pairs;
    const auto take = [&](ValueId id, ValueId their) {
        if (!pairs.contains(id) && (other.layers.empty() || offered.erase(their) > 0))
            pairs[id] = their;
    };
    for (const auto id : ours) {
        if (const auto found = names.find(graph.value(id).name); found != names.end())
            take(id, found->second);
        else if (const auto whole = names.find("output");
            other.layers.empty() && ours.size() == 1 && whole != names.end())
            take(id, whole->second);
    }
    for (const auto id : ours) {
        const auto& pairing = sweep[id].pairing;
        if (pairing && other.layers.empty())
            take(id, pairing->match.reference);
        for (auto each = pairing ? byOriginal.find(theirs[pairing->match.reference].original) : byOriginal.end();
            each != byOriginal.end() && each->first == theirs[pairing->match.reference].original && !pairs.contains(id);
            each = byOriginal.erase(each))
            take(id, each->second);
    }
    std::erase_if(rest, [&](ValueId id) { return !offered.contains(id); });
    std::erase_if(ours, [&](ValueId id) { return pairs.contains(id); });
    for (std::size_t i = 0; i < ours.size() && rest.size() == ours.size(); ++i)
        take(ours[i], rest[i]);
    return pairs;
}

std::vector<std::string> differencesOfInputs(const Sweep& sweep, const Feeds& feeds)
{
    std::vector<std::string> sentences;
    for (const auto& [id, tensor] : feeds) {
        const auto& pairing = sweep[id].pairing;
        // Another model was given these very values, in its own type.
        if (!pairing || pairing->agrees || (sweep.theirs().reference().program && !sweep.isSameModel()))
            continue;
        const auto& name = sweep.graph().value(id).name;
        const auto& expected = pairing->match.expected;
        const auto relation = relationBetween(realValuesOf(tensor, pairing->match.encoding), expected);
        sentences.push_back(expected.shape() != tensor.shape()
                ? fmt::format("The input {} is {}, and the reference's is {}.", name, shapeText(tensor.shape()),
                      shapeText(expected.shape()))
                : !relation.empty()
                ? fmt::format("The input {} is the reference's {}.", name, relation)
                : fmt::format("The input {} is not the reference's: {} of its cells differ, by up to {}.", name,
                      shareText(pairing->own.share), numberText(pairing->own.maxAbsolute)));
    }
    return sentences;
}

std::string doubtAbout(const Sweep& sweep, const Reference& subject, const std::map<ValueId, ValueId>& outputs)
{
    const auto& [graph, other] = std::tie(sweep.graph(), sweep.theirs().reference().graph());
    std::vector<std::string> ours;
    std::set<ValueId> taken;
    for (const auto id : outputsOf(graph, other)) {
        const auto& tensor = subject.tensors[id];
        if (tensor && !tensor.container() && isFloating(tensor.dtype())) {
            const auto found = tensor.backend().statistics({&tensor, 1}).front();
            if (found.nans > 0 || (found.infinities > 0 && found.infinities == found.count))
                return fmt::format("{} is not finite on either side, so their agreement proves nothing.",
                    graph.outputs.size() == 1 ? "The output" : "The output " + graph.value(id).name);
        }
        if (outputs.contains(id))
            taken.insert(outputs.at(id));
        else if (!graph.value(id).constant)
            ours.push_back(graph.value(id).name);
    }
    if (!ours.empty())
        return fmt::format("The reference has nothing that matches the output {}.", firstFew(ours));
    std::vector<std::string> theirs;
    for (const auto id : outputsOf(other, graph)) {
        if (!taken.contains(id) && !other.value(id).constant && !(sweep.theirs().has(id) && sweep.isUsed(id)))
            theirs.push_back(other.value(id).name);
    }
    return theirs.empty()
        ? ""
        : fmt::format("The model has nothing that matches the reference's output {}.", firstFew(theirs));
}

Finding findingOf(const Pairing& pairing, const Reference& subject)
{
    const auto& match = pairing.match;
    Finding finding{match, subject.tensors[match.value], pairing.own, pairing.own,
        pairing.own.length > 0 ? pairing.allowed / pairing.own.length : 0};
    if (finding.actual && finding.actual.shape() == match.expected.shape()) {
        const auto expected = match.expected.toData();
        finding.total =
            discrepancyOf(realValuesOf(finding.actual, match.encoding).toData(), expected, maskFloorOf(expected));
    }
    return finding;
}

void addFindings(Comparison& result, const Sweep& sweep, const Reference& subject, std::vector<Fault> faults)
{
    const auto& [graph, other] = std::tie(sweep.graph(), sweep.theirs().reference().graph());
    std::map<ValueId, Fault*> byValue;
    for (auto& fault : faults)
        byValue[fault.pairing.match.value] = &fault;
    for (const auto& layer : graph.layers) {
        for (const auto id : layer.writes()) {
            if (const auto fault = byValue.find(id); fault != byValue.end()) {
                auto& finding = result.findings.emplace_back(findingOf(fault->second->pairing, subject));
                finding.differs = true;
                finding.match.layer = fault->second->layer;
                std::tie(finding.suspects, finding.cause, finding.fix) =
                    std::tie(fault->second->suspects, fault->second->cause, fault->second->fix);
            } else if (sweep[id].pairing && !sweep.isFed(id)) {
                result.findings.push_back(findingOf(*sweep[id].pairing, subject));
            } else if (subject.tensors[id] && !sweep.isFed(id)) {
                result.unmatched.push_back(graph.value(id).name);
            }
        }
    }
    for (ValueId id = 0; id < std::ssize(other.values); ++id) {
        if (sweep.theirs().has(id) && !sweep.isUsed(id) && !other.value(id).name.ends_with(gradientEnding))
            result.unmatchedInReference.push_back(other.value(id).name);
    }
}

/// Of an output with a score for every row of the embedding at every position.
std::optional<TokenAgreement> agreementOfTokens(const Graph& graph, const std::vector<Finding>& findings)
{
    for (const auto& finding : findings) {
        const auto& ours = finding.actual;
        const auto scoresRows = [&](ValueId input) { return tableRows(graph, input) == ours.size(2); };
        if (std::ranges::count(graph.outputs, finding.match.value) == 0 || ours.rank() != 3 || ours.size() == 0
            || !isFloating(ours.dtype()) || ours.shape() != finding.match.expected.shape()
            || std::ranges::none_of(graph.inputs, scoresRows))
            continue;
        const auto logarithmsOf = [&](const Tensor& x) {
            return logSoftmax(cast(x.to(ours.backend().host()), DType::Float64), 2);
        };
        const auto [own, theirs] = std::pair(logarithmsOf(ours), logarithmsOf(finding.match.expected));
        const auto terms = where(equal(theirs, -HUGE_VAL), 0, exp(theirs) * (theirs - own));
        const auto isSame = cast(equal(argMaximum(own, 2), argMaximum(theirs, 2)), DType::Float64);
        return TokenAgreement{mean(sum(terms, {2}), {0, 1}).toData().at(0), mean(isSame, {0, 1}).toData().at(0)};
    }
    return {};
}

/// Roundings that each pass can still add up to another answer.
void judgeOutputs(Comparison& result, const std::map<ValueId, ValueId>& outputs, const ComparisonOptions& options)
{
    double apart = 0;
    for (const auto& finding : result.findings) {
        if (outputs.contains(finding.match.value)) {
            result.outputError = std::max(result.outputError, finding.total.maxRelative());
            apart = std::max(apart, finding.total.ofNorm);
            if (const auto cells = finding.total.doubtfulMasks; cells > 0 && result.doubt.empty()) {
                result.doubt = fmt::format("An output differs in {} below {}, which is harmless only in a mask.",
                    plural(cells, "value"), numberText(mildlyMaskedBelow));
            }
        }
    }
    // Logits may all move together, and it changes nothing.
    const bool agree = result.tokens ? result.tokens->divergence <= widestDivergence : apart <= widestAgreement;
    if (agree || result.outcome() != Comparison::Outcome::Same || options.hasTolerance())
        return;
    const auto dearest = result.costs.empty() ? noLayer : result.costs.front().layer;
    auto& finding = *std::ranges::max_element(result.findings, {},
        [&](const Finding& each) { return std::pair(each.match.layer == dearest, each.own.ofNorm); });
    finding.differs = true;
    finding.suspects = {finding.match.layer};
    finding.cause =
        fmt::format("Rounding explains each layer's error, but together they move {}, and this one's counts most.",
            result.tokens ? "the next tokens too far" : fmt::format("an output by {} of its length", shareText(apart)));
}

} // namespace

std::pair<double, double> Encoding::rangeOf(DType integers) const
{
    const auto end = [&](double side) { return (Data::scalar(side, integers).at(0) - zeroPoint) * scale; };
    return {end(-HUGE_VAL), end(HUGE_VAL)};
}

Tensor realValuesOf(const Tensor& tensor, const std::optional<Encoding>& encoding)
{
    if (encoding)
        return (cast(tensor, DType::Float32) - encoding->zeroPoint) * encoding->scale;
    return tensor.dtype() == DType::Float16 || tensor.dtype() == DType::BFloat16 ? cast(tensor, DType::Float32)
                                                                                 : tensor;
}

std::string_view nameOf(Match::Basis basis)
{
    return std::array{"name", "structure", "values"}[static_cast<std::size_t>(basis)];
}

std::string_view nameOf(Comparison::Outcome outcome)
{
    return std::array{"same", "differs", "undecided"}[static_cast<std::size_t>(outcome)];
}

const Finding* Comparison::culprit() const
{
    const auto found = std::ranges::find(findings, true, &Finding::differs);
    return found == findings.end() ? nullptr : &*found;
}

LayerId Comparison::firstDifference() const
{
    const auto gradient = std::ranges::find(gradients, true, &GradientFinding::differs);
    return !inputDifferences.empty()  ? noLayer
        : culprit() != nullptr        ? culprit()->match.layer
        : gradient != gradients.end() ? gradient->step
                                      : noLayer;
}

std::vector<LayerId> Comparison::suspects() const
{
    if (firstDifference() == noLayer)
        return {};
    return culprit() != nullptr ? culprit()->suspects : std::vector{firstDifference()};
}

Comparison::Outcome Comparison::outcome() const
{
    if (!inputDifferences.empty() || firstDifference() != noLayer)
        return Outcome::Differs;
    return doubt.empty() && failure.empty() ? Outcome::Same : Outcome::Undecided;
}

Comparison compare(const std::shared_ptr<Program>& program, const Feeds& feeds, const Reference& reference,
    const ComparisonOptions& options)
{
    const auto subject = Reference::ofRun(program, feeds, options.isCancelled);
    const auto& graph = program->graph();
    Comparison result{.failure = subject.failure.empty() ? reference.failure : subject.failure};
    result.acrossPrecisions = subject.precision != reference.precision;
    result.hasTolerance = options.hasTolerance();

    const Counterparts theirs(graph, reference, options.isCancelled);
    Sweep sweep(*program, feeds, pairInputs(graph, feeds, theirs), theirs, options);
    result.inputDifferences = differencesOfInputs(sweep, feeds);
    const auto outputs = pairOutputs(sweep);
    addFindings(result, sweep, subject, findFaults(sweep, outputs));
    result.doubt = sweep.isCancelled() ? "It was cancelled." : doubtAbout(sweep, subject, outputs);
    if (isQuantised(graph) && !sweep.isSameModel()) {
        result.costs = costsOf(sweep, result.findings);
        result.clippings = clippingsOf(sweep);
    }
    result.tokens = agreementOfTokens(graph, result.findings);
    judgeOutputs(result, outputs, options);

    const bool haveLosses = graph.loss != noValue && reference.graph().loss != noValue;
    if (result.outcome() == Comparison::Outcome::Same
        && (options.gradients || haveLosses || reference.graph().layers.empty())) {
        std::vector<Match> pairs;
        for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
            if (sweep[id].pairing && sweep.varies(id)
                && (sweep[id].isTelling || sweep.isFed(id) || outputs.contains(id))
                && (isFloating(sweep[id].type.dtype)))
                pairs.push_back(sweep[id].pairing->match);
        }
        result.gradients = compareGradients(program, feeds, reference, pairs, outputs, result.outputError);
        if (options.gradients && result.gradients.empty())
            result.doubt = "No gradient could be compared, as no output can start a backward pass on both sides.";
    }
    return result;
}

} // namespace tensorscope
