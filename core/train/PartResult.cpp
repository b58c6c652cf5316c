#include "core/train/PartResult.h"

namespace tensorscope {
namespace {

std::vector<Tensor*> tensorsIn(PartResult& result)
{
    std::vector all{&result.accuracy};
    for (auto* list : {&result.losses, &result.gradients}) {
        for (auto& tensor : *list)
            all.push_back(&tensor);
    }
    for (auto& statistic : result.statistics)
        all.insert(all.end(), {&statistic.old, &statistic.next});
    return all;
}

} // namespace

Replayer::Outcome PartResult::asOutcome() const
{
    auto hollow = *this;
    std::vector<Tensor> tensors;
    for (auto* tensor : tensorsIn(hollow))
        tensors.push_back(std::exchange(*tensor, {}));
    return {std::move(tensors), std::move(hollow)};
}

PartResult PartResult::of(const Replayer::Outcome& outcome)
{
    auto result = std::any_cast<PartResult>(outcome.notes);
    for (auto next = outcome.tensors.begin(); auto* tensor : tensorsIn(result))
        *tensor = *next++;
    return result;
}

} // namespace tensorscope
