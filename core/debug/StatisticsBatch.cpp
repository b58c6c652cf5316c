#include "core/debug/StatisticsBatch.h"

#include <utility>

namespace tensorscope {

void StatisticsBatch::flush(Backend& backend, RunRecord& record)
{
    auto batch = std::exchange(m_waiting, {});
    m_bytes = 0;
    // The host's come first, while the device is still computing.
    for (auto* place : {&backend.host(), &backend}) {
        std::vector<ValueId> ids;
        std::vector<Tensor> tensors;
        for (auto& [id, tensor] : batch) {
            if (tensor && &tensor.backend() == place && record.values[id].type) {
                ids.push_back(id);
                tensors.push_back(std::exchange(tensor, {}));
            }
        }
        if (tensors.empty())
            continue;
        const auto summaries = place->statistics(tensors);
        for (std::size_t i = 0; i < ids.size(); ++i)
            record.values.edit(ids[i]).statistics = summaries[i];
    }
}

} // namespace tensorscope
