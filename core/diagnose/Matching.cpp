#include "core/diagnose/Matching.h"

#include "core/diagnose/Discrepancy.h"
#include "core/inspect/Quantisation.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <set>
#include <unordered_map>

namespace tensorscope {

namespace {

bool isQuantised(const Graph& graph)
{
    return std::ranges::any_of(
        graph.layers, [](const Layer& layer) { return traitsOf(layer).kind == OpKind::Quantisation; });
}

/// A quantiser folds a ReLU into the rounding that follows, so the tensor that keeps the ReLU's name is not its result.
ValueId pastRounding(const Graph& graph, ValueId value)
{
    auto later = value;
    for (const auto kind : {OpKind::Quantisation, OpKind::Dequantisation}) {
        const auto& consumers = graph.value(later).consumers;
        if (consumers.size() != 1 || traitsOf(graph.layer(consumers.front())).kind != kind)
            return value;
        const auto& outputs = graph.layer(consumers.front()).outputs;
        if (outputs.empty() || outputs.front() == noValue)
            return value;
        later = outputs.front();
    }
    return later;
}

/// A name without the endings that quantisers and TensorFlow give it.
std::string stemOf(std::string name)
{
    for (const std::string_view ending : {":0", "_QuantizeLinear_Input", "_quantized"}) {
        if (name.ends_with(ending))
            name.resize(name.size() - ending.size());
    }
    return name;
}

/// The scale and the zero point of integers that have one of each.
std::optional<std::pair<double, double>> encodingOf(const Reference& side, ValueId value)
{
    const auto& graph = side.graph();
    const auto found = isFloating(side.tensors[value].dtype()) ? std::nullopt : findQuantisation(graph, value);
    const auto numberOf = [&](ValueId id) -> std::optional<double> {
        const auto data = id == noValue ? Data::scalar(0, DType::Float32)
            : graph.value(id).constant  ? graph.value(id).constant->load()
            : side.tensors[id]          ? side.tensors[id].toData()
                                        : Data();
        return data.size() == 1 ? std::optional(data.at(0)) : std::nullopt;
    };
    const auto scale = found ? numberOf(found->scale) : std::nullopt;
    const auto zero = found ? numberOf(found->zeroPoint) : std::nullopt;
    return scale && zero ? std::optional(std::pair(*scale, *zero)) : std::nullopt;
}

class Matcher {
public:
    Matcher(const Reference& subject, const Reference& reference)
        : m_subject(subject), m_reference(reference), m_graph(subject.graph()), m_other(reference.graph()),
          m_oneIsQuantised(isQuantised(m_graph) != isQuantised(m_other))
    {
    }

    std::map<ValueId, Match> matches()
    {
        byTensorNames();
        byLayerNames();
        for (const auto list : {&Graph::inputs, &Graph::outputs}) {
            if ((m_graph.*list).size() == (m_other.*list).size())
                byPosition(m_graph.*list, m_other.*list);
        }
        for (const auto& layer : m_graph.layers)
            byStructure(layer);
        byValues();
        return std::move(m_matches);
    }

private:
    /// How many tensors one is compared with at most, so that matching grows with the model and not with its square.
    static constexpr std::size_t mostCandidates = 16;
    /// Lengths are cheap, and the same in any layout.
    using ByLength = std::multimap<double, ValueId>;

    static double lengthOf(const Tensor& tensor) { return tensor.backend().statistics({&tensor, 1}).front().norm(); }

    /// Those that are still offered and nearest in length. Any others that it comes by are forgotten.
    std::vector<ValueId> nearestIn(ByLength& offered, double length, double within) const
    {
        std::vector<ValueId> nearest;
        for (auto above = offered.lower_bound(length);
            above != offered.end() && nearest.size() < mostCandidates / 2 && above->first <= length + within;) {
            if (isOffered(above->second))
                nearest.push_back((above++)->second);
            else
                above = offered.erase(above);
        }
        for (auto next = offered.lower_bound(length);
            next != offered.begin() && nearest.size() < mostCandidates && std::prev(next)->first >= length - within;) {
            if (isOffered(std::prev(next)->second))
                nearest.push_back((--next)->second);
            else
                offered.erase(std::prev(next));
        }
        return nearest;
    }

    /// For the inputs or the outputs, which another exporter may have put in another order.
    void byPosition(const std::vector<ValueId>& ours, const std::vector<ValueId>& theirs)
    {
        const bool areMany = theirs.size() > mostCandidates;
        ByLength offered;
        for (const auto id : areMany ? theirs : std::vector<ValueId>()) {
            if (const auto length = isOffered(id) ? lengthOf(m_reference.tensors[id]) : HUGE_VAL; std::isfinite(length))
                offered.emplace(length, id);
        }
        for (std::size_t i = 0; i < ours.size(); ++i) {
            if (!isFree(ours[i]))
                continue;
            auto candidates = areMany ? nearestIn(offered, lengthOf(m_subject.tensors[ours[i]]), HUGE_VAL) : theirs;
            candidates.insert(candidates.begin(), theirs[i]);
            pair(ours[i], closestOf(ours[i], candidates), Match::Basis::Structure);
        }
    }

    bool isFree(ValueId value) const
    {
        return value != noValue && m_subject.tensors[value] && !m_pairs.contains(value);
    }
    bool isOffered(ValueId theirs) const
    {
        return theirs != noValue && m_reference.tensors[theirs] && !m_taken.contains(theirs);
    }

    /// The reference's tensor as the value would hold it; empty if it cannot be the same thing.
    Tensor converted(ValueId value, ValueId theirs) const
    {
        const auto dtype = m_subject.tensors[value].dtype();
        auto tensor = m_reference.tensors[theirs];
        if (isFloating(dtype) == isFloating(tensor.dtype()))
            return cast(tensor, dtype);
        if (const auto encoding = encodingOf(m_reference, theirs))
            return cast((cast(tensor, DType::Float32) - encoding->second) * encoding->first, dtype);
        if (const auto encoding = encodingOf(m_subject, value)) {
            const auto steps = unary(UnaryOp::Round, tensor / encoding->first) + encoding->second;
            return cast(clip(steps, Data::scalar(-HUGE_VAL, dtype).at(0), Data::scalar(HUGE_VAL, dtype).at(0)), dtype);
        }
        return {};
    }

    /// The best of the ways to see it, with how far that lies from the value. Most tensors have only one way.
    std::pair<Tensor, double> bestView(ValueId value, ValueId theirs, bool measures) const
    {
        const auto& ours = m_subject.tensors[value];
        const auto tensor = ours.size() == m_reference.tensors[theirs].size() && !ours.container()
            ? converted(value, theirs)
            : Tensor();
        auto views = tensor ? viewsInShape(tensor, ours.shape()) : std::vector<Tensor>();
        if (!views.empty() && m_subject.model->format == m_reference.model->format && tensor.shape() == ours.shape())
            views.resize(1);
        std::pair<Tensor, double> best{{}, HUGE_VAL};
        for (const auto& view : views) {
            const auto distance = measures || views.size() > 1 ? discrepancyOf(ours.toData(), view.toData()).ofNorm : 0;
            if (!best.first || distance < best.second)
                best = {view, distance};
        }
        return best;
    }

    ValueId closestOf(ValueId value, const std::vector<ValueId>& candidates, double within = HUGE_VAL) const
    {
        auto closest = noValue;
        for (const auto theirs : candidates) {
            if (!isFree(value) || !isOffered(theirs) || within == 0)
                continue;
            if (const auto [view, distance] = bestView(value, theirs, true);
                view && (distance < within || (closest == noValue && std::isinf(within)))) {
                closest = theirs;
                within = distance;
            }
        }
        return closest;
    }

    void pair(ValueId value, ValueId theirs, Match::Basis basis)
    {
        if (!isFree(value) || !isOffered(theirs))
            return;
        const auto later = m_oneIsQuantised ? pastRounding(m_graph, value) : value;
        const auto theirLater = m_oneIsQuantised ? pastRounding(m_other, theirs) : theirs;
        if (!m_subject.tensors[later] || !m_reference.tensors[theirLater])
            return;
        const auto expected = bestView(later, theirLater, false).first;
        if (!expected)
            return;
        m_pairs[value] = theirs;
        m_pairs[later] = theirLater;
        m_taken.insert({theirs, theirLater});
        const auto& shape = m_reference.tensors[theirLater].shape();
        m_matches.try_emplace(later,
            Match{later, m_graph.value(value).producer, theirLater, basis,
                shape.size() == expected.rank() && shape != expected.shape(), expected,
                isFloating(m_reference.tensors[theirLater].dtype()) ? encodingOf(m_subject, later) : std::nullopt});
    }

    void byTensorNames()
    {
        for (const bool exact : {true, false}) {
            std::unordered_map<std::string, ValueId> theirs;
            for (ValueId id = 0; id < std::ssize(m_other.values); ++id) {
                if (isOffered(id))
                    theirs.try_emplace(exact ? m_other.value(id).name : stemOf(m_other.value(id).name), id);
            }
            for (const auto id : inOrder()) {
                const auto found = theirs.find(exact ? m_graph.value(id).name : stemOf(m_graph.value(id).name));
                if (found != theirs.end()
                    && (!isNumber(found->first) || operatorOf(m_graph, id) == operatorOf(m_other, found->second)))
                    pair(id, found->second, Match::Basis::Name);
            }
        }
    }

    /// Two exports number their tensors differently, so a bare number proves little.
    static bool isNumber(const std::string& name) { return name.find_first_not_of("0123456789") == std::string::npos; }

    std::string operatorOf(const Graph& graph, ValueId value) const
    {
        return m_other.layers.empty() || graph.value(value).producer == noLayer
            ? ""
            : graph.layer(graph.value(value).producer).op;
    }

    std::vector<ValueId> inOrder() const
    {
        auto values = m_graph.inputs;
        for (const auto& layer : m_graph.layers)
            std::ranges::copy(layer.writes(), std::back_inserter(values));
        return values;
    }

    /// For arrays from elsewhere. A module that is called twice has "relu" and "relu_1" here, and maybe one name there.
    void byLayerNames()
    {
        std::unordered_map<std::string, ValueId> results;
        for (const auto& layer : m_other.layers.empty() ? std::span(m_graph.layers) : std::span<const Layer>()) {
            if (layer.outputs.empty() || layer.isConstant)
                continue;
            results[layer.name] = layer.outputs.front();
            std::string path;
            for (const auto& part : layer.scope)
                results[path += (path.empty() ? "" : ".") + part] = layer.outputs.front();
        }
        for (ValueId theirs = 0; theirs < std::ssize(m_other.values) && !results.empty(); ++theirs) {
            const auto& name = m_other.value(theirs).name;
            std::pair<double, ValueId> best{HUGE_VAL, noValue};
            for (int call = 0; isOffered(theirs); ++call) {
                const auto found = results.find(call == 0 ? name : fmt::format("{}_{}", name, call));
                if (found == results.end())
                    break;
                if (const auto [view, distance] =
                        isFree(found->second) ? bestView(found->second, theirs, true) : std::pair(Tensor(), 0.0);
                    view && (best.second == noValue || distance < best.first))
                    best = {distance, found->second};
            }
            pair(best.second, theirs, Match::Basis::Name);
        }
    }

    std::vector<ValueId> activationsOf(const Graph& graph, const Layer& layer) const
    {
        auto reads = layer.reads();
        std::erase_if(reads, [&](ValueId id) { return graph.value(id).constant.has_value(); });
        return reads;
    }

    std::list<LayerId>& openLayersOf(ValueId theirs, const std::string& op)
    {
        const auto [place, isNew] = m_openLayers.try_emplace({theirs, op});
        if (isNew) {
            std::ranges::copy_if(m_other.value(theirs).consumers, std::back_inserter(place->second),
                [&](LayerId id) { return m_other.layer(id).op == op && !m_other.layer(id).outputs.empty(); });
        }
        return place->second;
    }

    void byStructure(const Layer& layer)
    {
        auto reads = activationsOf(m_graph, layer);
        if (reads.empty() || layer.outputs.empty() || !isFree(layer.outputs.front())
            || !std::ranges::all_of(reads, [&](ValueId id) { return m_pairs.contains(id); }))
            return;
        std::ranges::transform(reads, reads.begin(), [&](ValueId id) { return m_pairs.at(id); });
        // One side may have folded what follows into this layer, and its result is then another thing.
        const auto followers = [](const Graph& graph, const Layer& each) {
            return std::ranges::any_of(graph.value(each.outputs.front()).consumers,
                [&](LayerId id) { return traitsOf(graph.layer(id)).isBatchNormalisation(); });
        };
        std::vector<ValueId> candidates;
        std::ranges::sort(reads);
        auto& open = openLayersOf(
            std::ranges::min(reads, {}, [&](ValueId id) { return m_other.value(id).consumers.size(); }), layer.op);
        std::size_t tried = 0;
        for (auto each = open.begin();
            each != open.end() && candidates.size() < mostCandidates && tried < 16 * mostCandidates;) {
            const auto& twin = m_other.layer(*each);
            if (!isOffered(twin.outputs.front())) {
                each = open.erase(each);
                continue;
            }
            ++each;
            ++tried;
            auto theirReads = activationsOf(m_other, twin);
            std::ranges::sort(theirReads);
            if (twin.outputs.size() == layer.outputs.size() && theirReads == reads
                && followers(m_graph, layer) == followers(m_other, twin))
                candidates.push_back(twin.outputs.front());
        }
        const auto closest = closestOf(layer.outputs.front(), candidates);
        for (std::size_t i = 0; closest != noValue && i < layer.outputs.size(); ++i)
            pair(layer.outputs[i], m_other.layer(m_other.value(closest).producer).outputs[i], Match::Basis::Structure);
    }

    /// This can raise no alarm, but it narrows down where a difference begins.
    void byValues()
    {
        constexpr double within = 1e-4;
        const auto tellingLengthOf = [](const Tensor& tensor) {
            return isFloating(tensor.dtype()) && tensor.size() >= 8 ? lengthOf(tensor) : 0;
        };
        ByLength offered;
        for (ValueId theirs = 0; theirs < std::ssize(m_other.values); ++theirs) {
            if (const auto length = isOffered(theirs) ? tellingLengthOf(m_reference.tensors[theirs]) : 0;
                length > 0 && std::isfinite(length))
                offered.emplace(length, theirs);
        }
        for (const auto id : offered.empty() ? std::vector<ValueId>() : inOrder()) {
            const auto length = isFree(id) ? tellingLengthOf(m_subject.tensors[id]) : 0;
            if (length <= 0 || !std::isfinite(length))
                continue;
            pair(id, closestOf(id, nearestIn(offered, length, length * within), within / 10), Match::Basis::Values);
        }
    }

    const Reference& m_subject;
    const Reference& m_reference;
    const Graph& m_graph;
    const Graph& m_other;
    bool m_oneIsQuantised;
    std::map<ValueId, Match> m_matches;
    std::map<ValueId, ValueId> m_pairs;
    std::set<ValueId> m_taken;
    /// Of the reference's layers that read a tensor, those of one operator that may be unmatched yet.
    std::map<std::pair<ValueId, std::string>, std::list<LayerId>> m_openLayers;
};

} // namespace

Data Match::real(const Tensor& tensor) const
{
    return (encoding ? (cast(tensor, DType::Float32) - encoding->second) * encoding->first : tensor).toData();
}

std::string_view nameOf(Match::Basis basis)
{
    return std::array{"name", "structure", "values"}[static_cast<std::size_t>(basis)];
}

std::map<ValueId, Match> matchTensors(const Reference& subject, const Reference& reference)
{
    return Matcher(subject, reference).matches();
}

} // namespace tensorscope
