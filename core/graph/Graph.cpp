#include "core/graph/Graph.h"

#include <algorithm>

namespace tensorscope {

std::size_t Constant::storedBytes() const
{
    const auto count = elementCount(shape);
    return load.blockType() ? static_cast<std::size_t>(bytesFor(*load.blockType(), count))
                            : static_cast<std::size_t>(count) * sizeOf(dtype);
}

std::string SourceLine::text() const
{
    return file ? file->path.substr(file->path.find_last_of("/\\") + 1) + ':' + std::to_string(number) : "";
}

std::vector<ValueId> Layer::operands() const
{
    auto all = inputs;
    all.insert(all.end(), captures.begin(), captures.end());
    return all;
}

std::vector<std::string> Layer::bodyNames() const
{
    std::vector<std::string> names;
    // Backwards, so that "then" comes before "else".
    for (auto each = attributes.rbegin(); each != attributes.rend(); ++each) {
        if (std::holds_alternative<std::shared_ptr<const Graph>>(each->second))
            names.push_back(each->first);
    }
    // A loop's body says more than its condition.
    std::ranges::stable_partition(names, [](const std::string& each) { return each != "cond"; });
    return names;
}

std::shared_ptr<const Graph> Layer::body(std::string_view attribute) const
{
    return attributeIn<std::shared_ptr<const Graph>>(attributes, attribute).value_or(nullptr);
}

std::vector<ValueId> Graph::capturedValues() const
{
    std::vector<ValueId> captured;
    for (ValueId id = 0; id < std::ssize(values); ++id) {
        const auto& each = value(id);
        if (each.producer == noLayer && !each.constant && std::ranges::count(inputs, id) == 0
            && (!each.consumers.empty() || std::ranges::count(outputs, id) > 0))
            captured.push_back(id);
    }
    return captured;
}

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
    auto all = operands();
    std::erase(all, noValue);
    return all;
}

} // namespace tensorscope
