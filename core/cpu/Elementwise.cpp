#include "core/cpu/Elementwise.h"

#include "core/cpu/Convert.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

/// The usual case needs no tiling: each input lies as the result does, or is one number.
bool appliesInLine(const Loop& loop, Inputs inputs, const Tensor& result, const Order& order)
{
    constexpr auto piece = Tiling::tileSize;
    const auto size = result.size();
    std::array<TileReader, 3> readers;
    Loop::Sources firsts{};
    std::array<std::int64_t, 3> steps{};
    if (result.dtype() != loop.targetType)
        return false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto& input = inputs[i];
        if (input.dtype() == loop.sourceTypes[i] && isDense(input, order)) {
            firsts[i] = bytesOf(input);
            steps[i] = static_cast<std::int64_t>(sizeOf(input.dtype()));
        } else if (isUniform(input)) {
            firsts[i] = readers[i].read({bytesOf(input), input.dtype(), 1, std::min(size, piece)}, loop.sourceTypes[i]);
        } else {
            return false;
        }
    }
    auto* target = bytesOf(result);
    const auto targetStep = static_cast<std::int64_t>(sizeOf(result.dtype()));
    parallelFor(divideUp(size, piece), piece, [&](std::int64_t begin, std::int64_t end) {
        for (auto at = begin * piece; at < end * piece; at += piece) {
            loop.run({firsts[0] + at * steps[0], firsts[1] + at * steps[1], firsts[2] + at * steps[2]},
                target + at * targetStep, std::min(piece, size - at));
        }
    });
    return true;
}

} // namespace

Tensor applyLoop(const Loop& loop, Inputs inputs, const TensorType& type, const Workspace& work)
{
    if (!loop.run)
        fail("this operation is not defined for {}", nameOf(inputs.back().dtype()));
    const auto order = preferredOrder(inputs);
    std::vector operands{work.allocate(type, order)};
    if (appliesInLine(loop, inputs, operands[0], order))
        return operands[0];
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
