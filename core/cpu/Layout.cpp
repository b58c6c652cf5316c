#include "core/cpu/Layout.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace tensorscope::cpu {

Order rowMajor(std::size_t rank)
{
    Order order(rank);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

Order channelsLast(std::size_t rank)
{
    auto order = rowMajor(rank);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

Order orderOf(const Shape& shape, const Strides& strides)
{
    auto order = rowMajor(shape.size());
    const auto hasSay = [&](std::size_t axis) { return shape[axis] > 1 && strides[axis] != 0; };
    for (std::size_t i = 0; i < order.size(); ++i) {
        for (std::size_t j = i + 1; j < order.size(); ++j) {
            if (hasSay(order[i]) && hasSay(order[j]) && std::abs(strides[order[j]]) > std::abs(strides[order[i]]))
                std::swap(order[i], order[j]);
        }
    }
    return order;
}

Order preferredOrder(std::span<const Tensor> inputs)
{
    const auto distinctElements = [](const Tensor& tensor) {
        std::int64_t count = 1;
        for (std::size_t axis = 0; axis < tensor.rank(); ++axis)
            count *= tensor.strides()[axis] != 0 || tensor.shape()[axis] == 0 ? tensor.shape()[axis] : 1;
        return count;
    };
    return orderOf(*std::ranges::max_element(inputs, {}, distinctElements));
}

Strides denseStrides(const Shape& shape, const Order& order)
{
    Strides strides(shape.size());
    std::int64_t stride = 1;
    for (const auto axis : std::views::reverse(order)) {
        strides[axis] = stride;
        stride *= std::max<std::int64_t>(shape[axis], 1);
    }
    return strides;
}

bool isDense(const Tensor& tensor, const Order& order)
{
    std::int64_t stride = 1;
    for (const auto axis : std::views::reverse(order)) {
        if (tensor.shape()[axis] > 1 && tensor.strides()[axis] != stride)
            return false;
        stride *= tensor.shape()[axis];
    }
    return true;
}

bool isUniform(const Tensor& tensor)
{
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
        if (tensor.shape()[axis] > 1 && tensor.strides()[axis] != 0)
            return false;
    }
    return true;
}

Tensor region(const Tensor& tensor, const Shape& start, Shape shape)
{
    const auto offset = std::inner_product(start.begin(), start.end(), tensor.strides().begin(), tensor.offset());
    return {tensor.buffer(), {tensor.dtype(), std::move(shape)}, tensor.strides(), offset};
}

} // namespace tensorscope::cpu
