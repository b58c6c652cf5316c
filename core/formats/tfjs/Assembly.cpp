#include "core/formats/tfjs/Assembly.h"

#include "core/formats/tfjs/Document.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::tfjs {

void Assembly::count(std::int64_t layers)
{
    if (m_layers += layers; m_layers > mostExpandedLayers)
        fail("it expands to more than {} layers and tensors, which is the limit", mostExpandedLayers);
}

void Assembly::attach(GraphBuilder& outer, Layer& layer, const std::string& name, std::shared_ptr<const Graph> body)
{
    for (const auto inner : body->capturedValues()) {
        if (const auto id = outer.valueNamed(body->value(inner).name); std::ranges::count(layer.captures, id) == 0)
            layer.captures.push_back(id);
    }
    layer.attributes[name] = std::move(body);
}

Graph Assembly::finish(GraphBuilder builder) const
{
    for (const auto id : builder.undefinedValues()) {
        if (const auto found = m_weights.find(builder.value(id).name); found != m_weights.end())
            describe(builder.value(id), found->second);
    }
    return std::move(builder).finish();
}

void describe(Value& value, const Value& description)
{
    value.dtype = description.dtype;
    value.foreignType = description.foreignType;
    value.shape = description.shape;
    value.constant = description.constant;
}

std::vector<Dimension> inputDimensions(const Shape& sizes)
{
    if (sizes.size() > maximumRank)
        fail("a shape has {} axes, and the limit is {}", sizes.size(), maximumRank);
    const bool isPicture = sizes.size() == 4 && sizes[3] > 0 && sizes[3] <= 4;
    constexpr std::array names{"batch", "height", "width"};
    std::vector<Dimension> dimensions;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const bool isNamed = sizes[axis] < 0 && (isPicture || (axis == 0 && sizes.size() > 1));
        dimensions.push_back({std::max<std::int64_t>(sizes[axis], -1), isNamed ? names[axis] : ""});
    }
    return dimensions;
}

void dropSharedScopes(Graph& graph)
{
    while (true) {
        std::map<std::string, std::size_t> members;
        for (const auto& layer : graph.layers) {
            if (!layer.scope.empty() && !layer.isConstant)
                ++members[layer.scope.front()];
        }
        const auto widest = std::ranges::max_element(members, {}, [](const auto& entry) { return entry.second; });
        if (widest == members.end() || widest->second < 2)
            return;
        const auto others = std::ranges::count_if(graph.layers, [&](const Layer& layer) {
            return !layer.isConstant && layer.op != "Identity"
                && (layer.scope.empty() || layer.scope.front() != widest->first);
        });
        if (10 * others > std::ssize(graph.layers))
            return;
        for (auto& layer : graph.layers) {
            if (!layer.scope.empty() && layer.scope.front() == widest->first)
                layer.scope.erase(layer.scope.begin());
        }
    }
}

void checkNesting(std::size_t depth)
{
    if (depth > deepestNesting)
        fail("its loops, functions or models lie more than {} deep within each other, which is the limit",
            deepestNesting);
}

} // namespace tensorscope::tfjs
