#include "core/edit/Rerun.h"

#include <algorithm>
#include <unordered_map>

namespace tensorscope {

namespace {

template <typename Map>
bool agreeAt(const Map& a, const Map& b, const typename Map::key_type& key)
{
    const auto first = a.find(key);
    const auto second = b.find(key);
    return first == a.end() || second == b.end() ? first == a.end() && second == b.end()
                                                 : first->second == second->second;
}

} // namespace

std::vector<ValueId> takeOverUnchanged(
    Run& run, const EditedModel& edits, const Run& earlier, const EditedModel& earlierEdits)
{
    const auto& graph = run.program().graph();
    const auto& before = earlier.program().graph();
    std::vector<ValueId> twins(graph.values.size(), noValue);
    for (ValueId id = 0; id < std::min(std::ssize(graph.values), std::ssize(before.values)); ++id) {
        if (run.isFed(id)) {
            twins[id] = id;
        } else if (graph.value(id).constant && before.value(id).constant) {
            // A constant that only hands on another changes with it.
            const auto producer = graph.value(id).producer;
            const auto reads = producer == noLayer ? std::vector<ValueId>() : graph.layer(producer).reads();
            const auto isSame = [&](ValueId each) { return agreeAt(edits.arrays, earlierEdits.arrays, each); };
            if (isSame(id) && (reads.empty() || edits.arrays == earlierEdits.arrays))
                twins[id] = id;
        }
    }

    std::unordered_map<std::string_view, LayerId> named;
    for (LayerId id = 0; id < std::ssize(before.layers); ++id)
        named[before.layer(id).name] = id;
    const auto& record = earlier.recordSoFar();
    const auto areTwins = [&](ValueId now, ValueId then) {
        return now == noValue ? then == noValue : then != noValue && twins[now] == then;
    };
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        const auto& layer = graph.layer(id);
        const auto found = named.find(layer.name);
        if (found == named.end() || record.layers[found->second].state != LayerState::Done)
            continue;
        const auto& old = before.layer(found->second);
        if (!std::ranges::equal(layer.operands(), old.operands(), areTwins)
            || !agreeAt(edits.settings, earlierEdits.settings, layer.name))
            continue;
        CachedLayer cached{record.layers[found->second]};
        for (std::size_t i = 0; i < old.outputs.size(); ++i) {
            const auto output = old.outputs[i];
            cached.values.push_back(output == noValue ? ValueRecord() : record.values[output]);
            cached.tensors.push_back(output == noValue ? Tensor() : earlier.keptTensor(output));
            if (output != noValue)
                twins[layer.outputs[i]] = output;
        }
        run.takeOver(id, cached);
    }
    return twins;
}

} // namespace tensorscope
