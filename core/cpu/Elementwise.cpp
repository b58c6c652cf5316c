#include "core/cpu/Elementwise.h"

#include "core/cpu/Convert.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Error.h"

namespace tensorscope::cpu {

Tensor applyLoop(const Loop& loop, Inputs inputs, const TensorType& type, const Workspace& work)
{
    if (!loop.run)
        fail("this operation is not defined for {}", nameOf(inputs.back().dtype()));
    std::vector operands{work.allocate(type, preferredOrder(inputs))};
    operands.insert(operands.end(), inputs.begin(), inputs.end());
    const Tiling tiling(operands);
    parallelFor(tiling.count(), Tiling::tileSize, [&](std::int64_t begin, std::int64_t end) {
        std::array<TileReader, 3> readers;
        TileBuffer staging;
        for (auto index = begin; index < end; ++index) {
            const auto tile = tiling[index];
            Loop::Sources sources{};
            for (std::size_t i = 0; i < inputs.size(); ++i)
                sources[i] = readers[i].read(tile[i + 1], loop.sourceTypes[i]);
            const auto& target = tile[0];
            if (target.dtype == loop.targetType && target.isDense()) {
                loop.run(sources, target.bytes, target.size());
            } else {
                loop.run(sources, staging.bytes.data(), target.size());
                convert(target.denseAt(staging.bytes.data(), loop.targetType), target);
            }
        }
    });
    return operands[0];
}

} // namespace tensorscope::cpu
