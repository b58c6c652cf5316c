#include "core/layout/Edges.h"

#include "core/operators/Traits.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Whether an input or a constant is data or weights, and not sizes, indices, truth values or a lone factor.
bool isSignalSource(const Value& value)
{
    constexpr std::int64_t longestShape = 8;
    const auto dtype = value.constant ? value.constant->dtype : value.dtype.value_or(DType::Float32);
    if (dtype == DType::Int64 || dtype == DType::Bool)
        return false;
    if (!value.constant)
        return dtype != DType::Int32;
    return elementCount(value.constant->shape) > (dtype == DType::Int32 ? longestShape : 1);
}

/// For each value, whether it is made of the model's data: of pictures, say, or of the rows that tokens look up.
std::vector<bool> findData(const Graph& graph, const std::vector<bool>& plumbing)
{
    std::vector<bool> isData(graph.values.size());
    std::vector<bool> isGiven(graph.values.size());
    for (const auto id : graph.inputs) {
        isGiven[id] = true;
        isData[id] = isSignalSource(graph.value(id));
    }
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        const auto traits = traitsOf(layer);
        const auto any = [&](const std::vector<bool>& flags) {
            return std::ranges::any_of(layer.reads(), [&](ValueId value) { return bool(flags[value]); });
        };
        const bool looksUp = traits.isAnyOf({OpKind::Lookup, OpKind::Normalisation}) || traits.takesWeights;
        for (const auto value : layer.writes()) {
            isGiven[value] = any(isGiven) && traits.kind != OpKind::ShapeQuery;
            isData[value] = !plumbing[id] && (any(isData) || (isGiven[value] && looksUp));
        }
    }
    return isData;
}

} // namespace

std::vector<bool> findPlumbing(const Graph& graph)
{
    std::vector<bool> plumbing(graph.layers.size());
    const auto carriesSignal = [&](ValueId id) {
        const auto& value = graph.value(id);
        return value.constant || value.producer == noLayer ? isSignalSource(value) : !plumbing[value.producer];
    };
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        const auto traits = traitsOf(layer);
        plumbing[id] = traits.kind == OpKind::ShapeQuery
            || (traits.kind != OpKind::Dequantisation && !traits.alwaysDraws()
                && std::ranges::none_of(layer.reads(), carriesSignal));
    }
    // Tokens are data, however they are reshaped on their way to their table.
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        const auto traits = traitsOf(layer);
        auto indices = traits.kind == OpKind::Lookup && !plumbing[id] && layer.inputs.size() > 1
            ? layer.inputs[1 - traits.table]
            : noValue;
        std::vector<LayerId> way;
        while (indices != noValue && !graph.value(indices).constant && graph.value(indices).producer != noLayer) {
            const auto& earlier = graph.layer(way.emplace_back(graph.value(indices).producer));
            indices = traitsOf(earlier).passesValues() && !earlier.inputs.empty() ? earlier.inputs.front() : noValue;
        }
        for (const auto each : indices != noValue && !graph.value(indices).constant ? way : std::vector<LayerId>())
            plumbing[each] = false;
    }
    for (auto wanted = graph.outputs; !wanted.empty();) {
        const auto producer = graph.value(wanted.back()).producer;
        wanted.pop_back();
        if (producer != noLayer && plumbing[producer]) {
            plumbing[producer] = false;
            std::ranges::copy(graph.layer(producer).reads(), std::back_inserter(wanted));
        }
    }
    return plumbing;
}

std::vector<EdgeRole> findEdgeRoles(const Graph& graph, const std::vector<bool>& plumbing)
{
    constexpr std::size_t fan = 3;
    std::vector roles(graph.values.size(), EdgeRole::Plain);
    const auto isData = findData(graph, plumbing);
    if (std::ranges::none_of(graph.outputs, [&](ValueId id) { return bool(isData[id]); }))
        return roles;
    const auto isAuxiliary = [&](ValueId id) { return roles[id] == EdgeRole::Auxiliary; };
    for (auto id = static_cast<LayerId>(graph.layers.size()); id-- > 0;) {
        const auto& layer = graph.layer(id);
        for (const auto value : layer.writes()) {
            const auto& readers = graph.value(value).consumers;
            const bool onlyPrepares = !readers.empty() && std::ranges::all_of(readers, [&](LayerId reader) {
                return std::ranges::all_of(graph.layer(reader).writes(), isAuxiliary);
            });
            if (!isData[value] && (plumbing[id] || readers.size() >= fan || onlyPrepares))
                roles[value] = EdgeRole::Auxiliary;
        }
        const auto terms = layer.reads();
        if (terms.size() != 2 || !isData[terms[0]] || !isData[terms[1]] || traitsOf(layer).arithmetic != BinaryOp::Add)
            continue;
        const auto earlier = std::ranges::min(terms, {}, [&](ValueId term) { return graph.value(term).producer; });
        if (std::ranges::count_if(graph.value(earlier).consumers, [&](LayerId reader) { return !plumbing[reader]; })
            > 1)
            roles[earlier] = EdgeRole::Residual;
    }
    for (const auto id : graph.outputs)
        roles[id] = isAuxiliary(id) ? EdgeRole::Plain : roles[id];
    return roles;
}

} // namespace tensorscope
