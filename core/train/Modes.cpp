#include "core/train/Modes.h"

#include "core/graph/Edits.h"
#include "core/operators/Meanings.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// By name, the constants of the outermost graph that a subgraph can capture.
using StoredValues = std::map<std::string, ValueId>;

std::vector<StatisticUpdate> enterModeWithin(Graph& graph, Mode mode, const StoredValues* around)
{
    const auto storedAs = [&](ValueId id) {
        if (id == noValue || around == nullptr)
            return id != noValue && graph.value(id).constant ? id : noValue;
        const auto found = around->find(graph.value(id).name);
        return found != around->end() && graph.value(id).producer == noLayer ? found->second : noValue;
    };
    std::vector<StatisticUpdate> updates;
    for (auto& layer : graph.layers) {
        for (const auto& name : layer.bodyNames()) {
            if (!anyLayerIn(*layer.body(name), [](const Traits& traits) { return traits.enterMode != nullptr; }))
                continue;
            StoredValues captured;
            for (const auto id : layer.captures) {
                if (storedAs(id) != noValue)
                    captured[graph.value(id).name] = storedAs(id);
            }
            const auto body = std::make_shared<Graph>(*layer.body(name));
            const bool rests = attributeIn<std::int64_t>(layer.attributes, "called_with_training") == 0;
            std::ranges::move(
                enterModeWithin(*body, rests ? Mode::Eval : mode, &captured), std::back_inserter(updates));
            layer.attributes[name] = std::shared_ptr<const Graph>(body);
        }
        const auto traits = traitsOf(layer);
        if (traits.enterMode == nullptr)
            continue;
        const auto isStored = [&](std::size_t slot) {
            return slot < layer.inputs.size() && storedAs(layer.inputs[slot]) != noValue;
        };
        const bool canUpdate = std::ranges::all_of(traits.statistics, isStored);
        for (auto& update : traits.enterMode(graph, layer, canUpdate ? mode : Mode::Eval)) {
            update.body = around == nullptr ? nullptr : &graph;
            update.captured = std::exchange(update.statistic, storedAs(update.statistic));
            updates.push_back(std::move(update));
        }
    }
    relink(graph);
    return updates;
}

} // namespace

std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode)
{
    return enterModeWithin(graph, mode, nullptr);
}

} // namespace tensorscope
