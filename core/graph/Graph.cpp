#include "core/graph/Graph.h"

#include <algorithm>

namespace tensorscope {

LayerId Graph::findLayer(std::string_view wanted) const
{
    const auto found = std::ranges::find(layers, wanted, &Layer::name);
    return found == layers.end() ? noLayer : static_cast<LayerId>(found - layers.begin());
}

ValueId Graph::findValue(std::string_view wanted) const
{
    const auto found = std::ranges::find(values, wanted, &Value::name);
    return found == values.end() ? noValue : static_cast<ValueId>(found - values.begin());
}

std::vector<ValueId> Layer::reads() const
{
    std::vector<ValueId> result;
    for (const auto* list : {&inputs, &captures})
        std::ranges::copy_if(*list, std::back_inserter(result), [](ValueId id) { return id != noValue; });
    return result;
}

} // namespace tensorscope
