#include "core/diagnose/Fixes.h"

#include "core/edit/AttributeText.h"

namespace tensorscope {
namespace {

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
