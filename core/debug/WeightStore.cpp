#include "core/debug/WeightStore.h"

#include "core/tensor/MetaBackend.h"
#include "core/tensor/Packed.h"

namespace tensorscope {
namespace {

constexpr std::int64_t largestShapeConstant = 64;

Tensor withoutWeights(const Constant& constant, Backend& meta)
{
    try {
        if (elementCount(constant.shape) <= largestShapeConstant)
            return Tensor::constant(constant.load(), meta);
    } catch (const Error&) {
        // Most shapes are known without the values, and a real run reports the cause.
        return placeholder({constant.dtype, constant.shape}, meta);
    }
    return placeholder({constant.dtype, constant.shape}, meta);
}

Tensor asStored(const Constant& constant, Backend& backend)
{
    const auto tensor = Tensor::constant(constant.load.stored(), backend);
    return constant.load.blockType() ? packedWeight({*constant.load.blockType(), tensor}) : tensor;
}

} // namespace

std::shared_ptr<const Tensor> WeightStore::find(const Constant& constant, const Backend& backend) const
{
    const auto found = m_weights.find({constant.load.identity(), &backend});
    return found == m_weights.end() ? nullptr : found->second.lock();
}

std::shared_ptr<const Tensor> WeightStore::load(const Constant& constant, Backend& backend)
{
    if (auto known = find(constant, backend))
        return known;
    // The loader stays with its tensor, so that no other can take its identity.
    const auto both = std::make_shared<const std::pair<Tensor, Constant::Loader>>(
        backend.info().kind == DeviceKind::Meta ? withoutWeights(constant, backend) : asStored(constant, backend),
        constant.load);
    std::shared_ptr<const Tensor> tensor(both, &both->first);
    m_weights[{constant.load.identity(), &backend}] = tensor;
    return tensor;
}

void WeightStore::prune()
{
    std::erase_if(m_weights, [](const auto& entry) { return entry.second.expired(); });
}

} // namespace tensorscope
