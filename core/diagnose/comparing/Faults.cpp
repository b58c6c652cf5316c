#include "core/diagnose/comparing/Faults.h"

#include "core/debug/Stopwatch.h"

#include <algorithm>
#include <numeric>

namespace tensorscope::comparing {
namespace {

/// The first fault is the verdict, and the later ones are looked for only so long.
constexpr std::size_t mostFaults = 16;
constexpr double patienceMilliseconds = 10'000;
constexpr int mostTrials = 200;

bool onlyRecodes(const Layer& layer)
{
    const auto traits = traitsOf(layer);
    return traits.passesValues() || traits.isAnyOf({OpKind::Detach, OpKind::Dequantisation});
}

class Search {
public:
    Search(Sweep& sweep, const std::map<ValueId, ValueId>& outputs)
        : m_sweep(sweep), m_graph(sweep.graph()), m_theirs(sweep.theirs()), m_outputs(outputs)
    {
    }

    std::vector<Fault> faults()
    {
        if (m_sweep.isSameModel())
            return faultsOfKnownPairs();
        for (std::size_t round = 0; round < 4 * mostFaults && m_faults.size() < mostFaults && hasTime(); ++round) {
            findVouchedFor();
            auto pairing = firstConfirmed();
            pairing = pairing ? pairing : firstNamedApart();
            const bool isDoubtful = pairing.has_value();
            pairing = pairing ? pairing : firstHiddenByNoise();
            if (!pairing)
                break;
            if (!isDoubtful || !mends(*pairing))
                record(*pairing);
        }
        for (const auto& [value, theirs] : m_outputs)
            checkOutput(value, theirs);
        std::ranges::stable_sort(
            m_faults, {}, [&](const Fault& each) { return m_graph.value(each.pairing.match.value).producer; });
        return std::move(m_faults);
    }

private:
    bool hasTime() const
    {
        return !m_sweep.isCancelled() && (m_faults.empty() || m_sinceFirst.milliseconds() < patienceMilliseconds);
    }

    std::vector<Fault> faultsOfKnownPairs()
    {
        m_isVouchedFor.assign(m_graph.values.size(), false);
        for (const auto& layer : m_graph.layers) {
            for (const auto value : layer.writes()) {
                if (const auto& pairing = m_sweep[value].pairing; pairing && !pairing->agrees && !m_sweep.isFed(value))
                    m_faults.push_back(faultAt(*pairing));
            }
        }
        return std::move(m_faults);
    }

    /// A tensor that is found in the reference vouches for the unpaired ones that it was made of.
    void findVouchedFor()
    {
        m_isVouchedFor.assign(m_graph.values.size(), false);
        for (const auto& layer : m_graph.layers | std::views::reverse) {
            const bool vouches = std::ranges::any_of(layer.writes(), [&](ValueId id) {
                const auto& cell = m_sweep[id];
                return cell.pairing ? cell.isTelling || !cell.pairing->agrees : bool(m_isVouchedFor[id]);
            });
            if (!vouches || traitsOf(layer).kind == OpKind::ShapeQuery)
                continue;
            for (const auto id : layer.reads())
                m_isVouchedFor[id] = true;
        }
    }

    bool isOpen(ValueId value) const
    {
        const auto& cell = m_sweep[value];
        return cell.exists && !cell.pairing && cell.isTelling && !m_sweep.isFed(value);
    }

    /// What an unpaired value might be meant to be, the likeliest first. The unlikely have nothing for them but their
    /// place.
    std::vector<Pairing> guessesFor(ValueId value, bool areLikely)
    {
        const auto& cell = m_sweep[value];
        const auto size = elementCount(cell.type.shape);
        const auto isFree = [&](ValueId id) { return m_theirs[id].isTelling && !m_sweep.isUsed(id); };
        const auto hasItsRank = [&](ValueId id) { return m_theirs[id].real.rank() == cell.type.shape.size(); };
        std::vector<std::pair<ValueId, Match::Basis>> candidates;
        for (const auto& [id, basis] : m_sweep.hintsFor(value, {})) {
            if (isFree(id) && (m_theirs[id].real.size() == size || (hasItsRank(id) && !m_isVouchedFor[value])))
                candidates.emplace_back(id, basis);
        }
        const auto hinted = candidates.size();
        const auto add = [&](const std::vector<ValueId>& ids) {
            for (const auto id : ids) {
                const auto isIt = [&](const auto& each) {
                    return m_theirs[each.first].original == m_theirs[id].original;
                };
                if (std::ranges::none_of(candidates, isIt))
                    candidates.emplace_back(id, Match::Basis::Values);
            }
        };
        if (!m_isVouchedFor[value] && m_sweep.varies(value)) {
            add(m_theirs.around(cell.position, size, isFree));
            // A layer that the reference lacks should have left its input as it was.
            for (const auto id : frontierOf(m_sweep, regionBefore(m_sweep, value))) {
                if (const auto theirs = m_sweep[id].pairing->match.reference; m_theirs[theirs].real.size() == size)
                    add({theirs});
            }
            if (!areLikely) {
                auto others = m_theirs.around(cell.position, -1,
                    [&](ValueId id) { return isFree(id) && hasItsRank(id) && m_theirs[id].position > cell.position; });
                others.resize(std::min<std::size_t>(others.size(), 3));
                add(others);
            }
        }
        const auto own = candidates.empty() ? Rounded() : m_sweep.own(value);
        std::vector<Pairing> guesses;
        for (std::size_t i = 0; i < candidates.size(); ++i) {
            auto pairing = m_sweep.pair(value, own, candidates[i].first, candidates[i].second);
            const bool isLikely = i < hinted || pairing.own.cosine > 0.7;
            if (isLikely == areLikely && !pairing.agrees && !m_refuted.contains({value, candidates[i].first}))
                guesses.push_back(std::move(pairing));
        }
        if (areLikely)
            std::ranges::stable_sort(guesses, std::greater(), [](const Pairing& each) {
                return each.own.cosine + (each.match.basis == Match::Basis::Values ? 0 : 1);
            });
        guesses.resize(std::min<std::size_t>(guesses.size(), areLikely ? 3 : 6));
        return guesses;
    }

    /// A guess is confirmed if, with the reference's tensor in the value's place, later layers give the reference's
    /// too.
    std::optional<Pairing> firstConfirmedAmong(const std::vector<LayerId>& layers, bool areLikely)
    {
        int trials = 0;
        for (const auto id : layers) {
            const auto& layer = m_graph.layer(id);
            const auto reads = layer.reads();
            const bool repeats =
                traitsOf(layer).isAnyOf({OpKind::Identity, OpKind::Reshape}) && !reads.empty() && isOpen(reads.front());
            for (const auto value : layer.writes()) {
                if (!isOpen(value) || (repeats && !m_isVouchedFor[value]) || (m_isVouchedFor[value] && !areLikely)
                    || !hasTime() || trials >= mostTrials)
                    continue;
                trials += m_isVouchedFor[value] ? 0 : 1;
                for (auto& guess : guessesFor(value, areLikely)) {
                    if (const auto trial = m_sweep.tryOut(guess); trial.gains && !trial.loses)
                        return std::move(guess);
                    if (m_isVouchedFor[value])
                        m_refuted.emplace(value, guess.match.reference);
                }
            }
        }
        return {};
    }

    std::optional<Pairing> firstConfirmed()
    {
        std::vector<LayerId> layers(m_graph.layers.size());
        std::iota(layers.begin(), layers.end(), 0);
        auto likely = firstConfirmedAmong(layers, true);
        if (likely) {
            layers = regionBefore(m_sweep, likely->match.value);
            layers.pop_back();
        }
        auto earlier = firstConfirmedAmong(layers, false);
        return earlier ? earlier : likely;
    }

    /// Where nothing later can confirm it, a name must do, unless a folded normalisation or activation would explain
    /// it.
    std::optional<Pairing> firstNamedApart()
    {
        for (const auto& layer : m_graph.layers) {
            for (const auto value : layer.writes()) {
                if (!isOpen(value) || m_isVouchedFor[value] || m_outputs.contains(value)
                    || !m_theirs.reference().graph().layers.empty())
                    continue;
                for (const auto id : m_theirs.namedAs(value)) {
                    if (m_sweep.isUsed(id) || m_theirs[id].real.size() != elementCount(m_sweep[value].type.shape))
                        continue;
                    const auto own = m_sweep.own(value);
                    auto pairing = m_sweep.pair(value, own, id, Match::Basis::Name);
                    const bool mayBeFolded = traitsOf(layer).activation != Activation::None
                        || (traitsOf(layer).kind == OpKind::Convolution
                            && !relationBetween(
                                realValuesOf(own.tensor, pairing.match.encoding), pairing.match.expected)
                                .empty());
                    if (!pairing.agrees && !mayBeFolded && !m_sweep.tryOut(pairing).loses)
                        return pairing;
                }
            }
        }
        return {};
    }

    /// The noise of a quantised layer can swallow a small fault just before it, which nothing then confirms. So a
    /// normalisation must agree with its namesake on the same input, unless later layers make up for the difference.
    std::optional<Pairing> firstHiddenByNoise()
    {
        for (const auto& layer : m_graph.layers) {
            if (traitsOf(layer).kind != OpKind::Normalisation)
                continue;
            for (const auto value : layer.writes()) {
                if (!isOpen(value) || !m_isVouchedFor[value])
                    continue;
                for (const auto id : m_theirs.namedAs(value)) {
                    if (m_sweep.isUsed(id) || m_theirs[id].real.shape() != m_sweep[value].type.shape
                        || !normalisesTheSame(layer, id))
                        continue;
                    auto pairing = m_sweep.pair(value, m_sweep.own(value), id, Match::Basis::Name);
                    if (!pairing.agrees && !m_sweep.tryOut(pairing).loses)
                        return pairing;
                }
            }
        }
        return {};
    }

    /// Whether a tensor of the reference is a normalisation of just what the layer is given.
    bool normalisesTheSame(const Layer& layer, ValueId theirs) const
    {
        const auto& other = m_theirs.reference().graph();
        const auto twin = other.value(theirs).producer;
        if (twin == noLayer || traitsOf(other.layer(twin)).kind != OpKind::Normalisation)
            return false;
        return std::ranges::all_of(layer.reads(), [&](ValueId value) {
            const auto& pairing = m_sweep[value].pairing;
            return !m_sweep.varies(value)
                || (pairing && std::ranges::count(other.layer(twin).reads(), pairing->match.reference) > 0);
        });
    }

    /// Within coarse rounding, a tensor can be taken for its neighbour, as a product for that with its bias. What then
    /// differs is no fault of the model's.
    bool mends(const Pairing& pairing)
    {
        auto doubtful = frontierOf(m_sweep, regionBefore(m_sweep, pairing.match.value));
        std::erase_if(doubtful, [&](ValueId id) {
            const auto& earlier = *m_sweep[id].pairing;
            return m_sweep.isFed(id) || !earlier.agrees
                || earlier.own.distance * 4 < std::min(pairing.own.ofNorm, 1.0) * earlier.own.length;
        });
        if (doubtful.empty())
            return false;
        const auto trial = m_sweep.tryWithout(doubtful);
        const auto found = trial.cells.find(pairing.match.value);
        if (found == trial.cells.end() || !found->second.exists
            || !m_sweep.pair(pairing.match.value, found->second.own, pairing.match.reference).agrees)
            return false;
        m_sweep.release(doubtful);
        return true;
    }

    Fault faultAt(const Pairing& pairing) const
    {
        Fault fault{pairing, regionBefore(m_sweep, pairing.match.value)};
        // Sizes are seldom at fault, and would crowd out what is.
        std::ranges::copy_if(fault.region, std::back_inserter(fault.suspects), [&](LayerId id) {
            return std::ranges::any_of(m_graph.layer(id).writes(), [&](ValueId value) {
                const auto& type = m_sweep[value].type;
                const bool isSizes = !m_sweep.varies(value) && elementCount(type.shape) <= 8;
                return value == pairing.match.value
                    || (!isSizes && (!m_isVouchedFor[value] || m_isVouchedFor[pairing.match.value]));
            });
        });
        fault.layer = principalOf(m_graph, fault.suspects);
        return fault;
    }

    void record(const Pairing& pairing)
    {
        auto fault = faultAt(pairing);
        explain(fault, m_sweep);
        m_sinceFirst = m_faults.empty() ? Stopwatch() : m_sinceFirst;
        m_faults.push_back(std::move(fault));
        m_sweep.force(pairing);
    }

    void checkOutput(ValueId value, ValueId theirs)
    {
        const auto isKnown = [&](const Fault& each) { return each.pairing.match.value == value; };
        const auto& cell = m_sweep[value];
        if (!cell.exists || m_sweep.isFed(value) || m_sweep.isCancelled() || std::ranges::any_of(m_faults, isKnown))
            return;
        const auto& shape = m_theirs[theirs].real.shape();
        if (cell.pairing && cell.pairing->match.reference == theirs && shape == cell.type.shape
            && !cell.pairing->match.isRearranged)
            return;
        auto pairing = m_sweep.pair(value, m_sweep.own(value), theirs, Match::Basis::Structure);
        // Only between frameworks are channels expected elsewhere.
        const auto& other = *m_theirs.reference().model;
        const bool fits = pairing.match.isRearranged
            ? other.format != m_sweep.program().model().format || other.graph.layers.empty()
            : withoutOnes(shape) == withoutOnes(cell.type.shape);
        if (pairing.agrees && fits)
            return m_sweep.force(pairing);
        if (fits && mends(pairing))
            return m_sweep.force(m_sweep.pair(value, m_sweep.own(value), theirs, Match::Basis::Structure));
        pairing.agrees = false;
        findVouchedFor();
        m_isVouchedFor[value] = false;
        if (m_faults.size() < mostFaults && hasTime())
            return record(pairing);
        m_faults.push_back(faultAt(pairing));
    }

    Sweep& m_sweep;
    const Graph& m_graph;
    const Counterparts& m_theirs;
    const std::map<ValueId, ValueId>& m_outputs;
    std::vector<bool> m_isVouchedFor;
    std::set<std::pair<ValueId, ValueId>> m_refuted;
    std::vector<Fault> m_faults;
    Stopwatch m_sinceFirst;
};

} // namespace

std::vector<LayerId> regionBefore(const Sweep& sweep, ValueId value)
{
    const auto& graph = sweep.graph();
    std::set<LayerId> layers;
    for (std::vector waiting{value}; !waiting.empty();) {
        const auto producer = graph.value(waiting.back()).producer;
        waiting.pop_back();
        if (producer == noLayer || !layers.insert(producer).second
            || traitsOf(graph.layer(producer)).kind == OpKind::ShapeQuery)
            continue;
        std::ranges::copy_if(graph.layer(producer).reads(), std::back_inserter(waiting),
            [&](ValueId id) { return sweep[id].exists && !sweep[id].pairing && !sweep.isFed(id); });
    }
    return {layers.begin(), layers.end()};
}

std::vector<ValueId> frontierOf(const Sweep& sweep, const std::vector<LayerId>& region)
{
    std::set<ValueId> frontier;
    for (const auto id : region) {
        if (const auto& layer = sweep.graph().layer(id); traitsOf(layer).kind != OpKind::ShapeQuery) {
            std::ranges::copy_if(layer.reads(), std::inserter(frontier, frontier.end()),
                [&](ValueId value) { return sweep[value].pairing && sweep.varies(value); });
        }
    }
    std::vector ordered(frontier.begin(), frontier.end());
    std::ranges::stable_sort(ordered, {}, [&](ValueId id) { return sweep.graph().value(id).producer; });
    return ordered;
}

LayerId principalOf(const Graph& graph, const std::vector<LayerId>& layers)
{
    const auto rankOf = [&](LayerId id) {
        const auto traits = traitsOf(graph.layer(id));
        return traits.isAnyOf({OpKind::MatrixProduct, OpKind::Convolution, OpKind::Attention, OpKind::Recurrence,
                   OpKind::Normalisation})
            ? 3
            : onlyRecodes(graph.layer(id))        ? 0
            : traits.kind == OpKind::Quantisation ? 1
                                                  : 2;
    };
    return layers.empty() ? noLayer : std::ranges::max(layers | std::views::reverse, {}, rankOf);
}

std::vector<Fault> findFaults(Sweep& sweep, const std::map<ValueId, ValueId>& outputs)
{
    return Search(sweep, outputs).faults();
}

} // namespace tensorscope::comparing
