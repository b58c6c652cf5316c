#include "core/session/Snapshot.h"

#include "core/session/Recording.h"

namespace tensorscope {

DeviceInfo Snapshot::device() const
{
    if (!recording)
        return setup.backend->info();
    return {recording->backend(), recording->device(),
        recording->backend() == "cpu" ? DeviceKind::Cpu : DeviceKind::DiscreteGpu};
}

std::shared_ptr<Run> Snapshot::liveRun() const
{
    auto live = run.lock();
    if (!live)
        fail("the run has ended");
    return live;
}

Tensor Snapshot::fetch(ValueId value) const
{
    auto tensor = tensors[value] ? tensors[value] : liveRun()->tensor(value);
    if (!tensor)
        fail("the run has not computed {}", setup.analysis->graph().value(value).name);
    return tensor;
}

} // namespace tensorscope
