// A chain runs its links' own loops, one after the other, on a tile that stays in the cache.

#include "core/cpu/Convert.h"
#include "core/cpu/Elementwise.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Overloaded.h"

namespace tensorscope::cpu {
namespace {

static_assert(Tiling::mostOperands > Chain::mostInputs);

Loop loopOfLink(const Chain::Link& link, Inputs inputs)
{
    constexpr auto dtype = DType::Float32;
    const auto input = [&](std::size_t position) {
        return link.operands[position] < inputs.size() ? inputs[link.operands[position]] : Tensor();
    };
    return std::visit(
        Overloaded{[](std::monostate) { return loopOf<float>([](float x) { return x; }); },
            [&](UnaryOp op) { return loopFor(op, dtype); }, [&](BinaryOp op) { return loopFor(op, dtype, input(1)); },
            [&](TernaryOp op) { return loopFor(op, dtype, input(1), input(2)); }},
        link.op);
}

} // namespace

std::vector<Loop> loopsOf(const Chain& chain, Inputs inputs)
{
    std::vector<Loop> loops;
    for (const auto& link : chain.links)
        loops.push_back(loopOfLink(link, inputs));
    return loops;
}

Tensor compute(const Chain& chain, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto loops = loopsOf(chain, inputs);
    std::vector operands{Tensor(work.allocate(type, rowMajor(type.shape.size())).buffer(), type, chain.strides, 0)};
    operands.insert(operands.end(), inputs.begin(), inputs.end());
    const Tiling tiling(operands);
    parallelFor(tiling.count(), Tiling::tileSize * std::ssize(loops), [&](std::int64_t begin, std::int64_t end) {
        std::array<TileReader, Chain::mostInputs> readers;
        alignas(64) std::array<std::array<std::byte, Tiling::tileSize * sizeof(float)>, Chain::mostLinks> results;
        std::array<const std::byte*, Chain::mostInputs + Chain::mostLinks> values{};
        for (auto index = begin; index < end; ++index) {
            const auto tile = tiling[index];
            const auto& target = tile[0];
            for (std::size_t i = 0; i < inputs.size(); ++i)
                values[i] = readers[i].read(tile[i + 1], tile[i + 1].dtype);
            for (std::size_t link = 0; link < loops.size(); ++link) {
                const auto [a, b, c] = chain.links[link].operands;
                auto* place = link + 1 == loops.size() && target.isDense() ? target.bytes : results[link].data();
                loops[link].run({values[a], values[b], values[c]}, place, target.size());
                values[Chain::mostInputs + link] = place;
            }
            if (!target.isDense())
                convert(target.denseAt(results[loops.size() - 1].data(), target.dtype), target);
        }
    });
    return operands[0];
}

} // namespace tensorscope::cpu
