#include "core/cpu/InPlaceChain.h"

#include "core/cpu/Parallel.h"
#include "core/cpu/Tiling.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

constexpr auto tileSize = Tiling::tileSize;

/// After how many elements a view in row-major order begins again, or 0 if it does anything else.
std::int64_t periodOf(const Tensor& x)
{
    std::int64_t period = 1;
    auto axis = x.rank();
    for (; axis > 0 && x.strides()[axis - 1] == period; --axis)
        period *= x.shape()[axis - 1];
    return std::ranges::count(std::span(x.strides()).first(axis), 0) == static_cast<std::ptrdiff_t>(axis) ? period : 0;
}

} // namespace

std::optional<InPlaceChain> InPlaceChain::of(const Epilogue& epilogue)
{
    if (epilogue.result.dtype != DType::Float32 || epilogue.chain.strides != epilogue.inputs[0].strides())
        return {};
    InPlaceChain chain;
    chain.m_chain = &epilogue.chain;
    chain.m_loops = loopsOf(epilogue.chain, epilogue.inputs);
    for (const auto& x : epilogue.inputs.subspan(1)) {
        const auto period = x.dtype() == DType::Float32 ? periodOf(x) : 0;
        if (period == 0)
            return {};
        auto& input = chain.m_inputs.emplace_back(Input{elementsOf<float>(x), period});
        if (period >= tileSize)
            continue;
        input.repeated.resize(std::min(period + tileSize, x.size()));
        std::copy_n(input.values, period, input.repeated.begin());
        for (auto filled = period; filled < std::ssize(input.repeated); filled *= 2)
            std::copy_n(input.repeated.begin(), std::min(filled, std::ssize(input.repeated) - filled),
                input.repeated.begin() + filled);
    }
    return chain;
}

void InPlaceChain::apply(float* result, std::int64_t start, std::int64_t count) const
{
    alignas(64) std::array<std::array<std::byte, tileSize * sizeof(float)>, Chain::mostLinks> results;
    std::array<const std::byte*, Chain::mostInputs + Chain::mostLinks> values{};
    for (const auto end = start + count; start < end;) {
        auto size = std::min(tileSize, end - start);
        auto* own = reinterpret_cast<std::byte*>(result + start);
        values[0] = own;
        for (std::size_t i = 1; const auto& [elements, period, repeated] : m_inputs) {
            const auto place = period == 1 ? 0 : start % period;
            size = repeated.empty() ? std::min(size, period - place) : size;
            values[i++] = reinterpret_cast<const std::byte*>((repeated.empty() ? elements : repeated.data()) + place);
        }
        for (std::size_t link = 0; link < m_loops.size(); ++link) {
            const auto [a, b, c] = m_chain->links[link].operands;
            auto* target = link + 1 == m_loops.size() ? own : results[link].data();
            m_loops[link].run({values[a], values[b], values[c]}, target, size);
            values[Chain::mostInputs + link] = target;
        }
        start += size;
    }
}

void InPlaceChain::applyToAll(const Tensor& result) const
{
    parallelFor(divideUp(result.size(), tileSize), tileSize * std::ssize(m_loops), [&](auto begin, auto end) {
        apply(elementsOf<float>(result), begin * tileSize, std::min(end * tileSize, result.size()) - begin * tileSize);
    });
}

} // namespace tensorscope::cpu
