#pragma once

#include "core/cpu/Parallel.h"
#include "core/tensor/Primitive.h"

#include <algorithm>
#include <array>

namespace tensorscope::cpu {

/// A window's way over an input, for 1 to 3 spatial axes. Taps and positions are numbered in row-major order.
class Sliding {
public:
    /// The shapes are whole ones, [N, C, …].
    Sliding(const Window& window, const Shape& input, const Shape& output)
    {
        const auto rank = window.size.size();
        for (std::size_t i = 0; i < rank; ++i) {
            m_axes[m_axes.size() - rank + i] = {input[i + 2], output[i + 2], window.size[i], window.strides[i],
                window.dilations[i], window.padBefore[i]};
        }
    }

    std::int64_t inputs() const { return m_axes[0].input * m_axes[1].input * m_axes[2].input; }
    std::int64_t outputs() const { return m_axes[0].output * m_axes[1].output * m_axes[2].output; }
    std::int64_t taps() const { return m_axes[0].size * m_axes[1].size * m_axes[2].size; }

    /// Calls function(tap, inputPosition) for each tap of an output position that lies inside the input.
    template <typename Function>
    void forEachTap(std::int64_t position, Function function) const
    {
        const auto [depth, height, width] = m_axes;
        const auto z = depth.reach(position / width.output / height.output);
        const auto y = height.reach(position / width.output % height.output);
        const auto x = width.reach(position % width.output);
        for (auto i = z.firstTap; i < z.endTap; ++i) {
            for (auto j = y.firstTap; j < y.endTap; ++j) {
                const auto row = (z.origin + i * depth.dilation) * height.input + y.origin + j * height.dilation;
                for (auto k = x.firstTap; k < x.endTap; ++k)
                    function((i * height.size + j) * width.size + k, row * width.input + x.origin + k * width.dilation);
            }
        }
    }

private:
    struct Reach {
        std::int64_t origin;
        std::int64_t firstTap;
        std::int64_t endTap;
    };
    struct Axis {
        std::int64_t input = 1;
        std::int64_t output = 1;
        std::int64_t size = 1;
        std::int64_t stride = 1;
        std::int64_t dilation = 1;
        std::int64_t padBefore = 0;

        Reach reach(std::int64_t position) const
        {
            const auto origin = position * stride - padBefore;
            if (origin >= 0 && origin + (size - 1) * dilation < input)
                return {origin, 0, size};
            return {origin, origin < 0 ? divideUp(-origin, dilation) : 0,
                origin < input ? std::min(size, divideUp(input - origin, dilation)) : 0};
        }
    };

    std::array<Axis, 3> m_axes;
};

} // namespace tensorscope::cpu
