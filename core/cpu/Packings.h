#pragma once

#include "core/cpu/Workspace.h"

#include <any>
#include <mutex>

namespace tensorscope::cpu {

/// One view of a constant in a form that some kernel prefers.
struct Packing {
    Shape shape;
    Strides strides;
    std::int64_t offset;
    std::any form;
};

/// A weight as pack() gives it. A constant keeps that, and gives it again to whom fits(form) says that it suits.
template <typename Form, typename Fits, typename Pack>
Form packedOnce(const Tensor& weight, Workspace& work, Fits fits, Pack pack)
{
    // Enough for both passes over the slices of a fused weight.
    constexpr std::size_t mostPackings = 8;
    if (!weight.buffer()->isConstant())
        return pack();
    const std::scoped_lock lock(work.packing);
    auto& packings = bufferOf(weight).packings();
    if (!packings)
        packings = std::make_shared<std::vector<Packing>>();
    for (const auto& [shape, strides, offset, any] : *packings) {
        const auto* form = std::any_cast<Form>(&any);
        if (form && offset == weight.offset() && shape == weight.shape() && strides == weight.strides() && fits(*form))
            return *form;
    }
    const Preparing preparing(work);
    if (packings->size() >= mostPackings)
        packings->erase(packings->begin());
    Form form = pack();
    packings->push_back({weight.shape(), weight.strides(), weight.offset(), form});
    return form;
}

} // namespace tensorscope::cpu
