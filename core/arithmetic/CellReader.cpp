#include "core/arithmetic/CellReader.h"

#include "core/tensor/Views.h"

#include <algorithm>

namespace tensorscope {

std::int64_t positionOf(const Shape& index, const Shape& shape)
{
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
        position = position * shape[axis] + index[axis];
    return position;
}

std::vector<double> CellReader::at(const Tensor& tensor, std::span<const std::int64_t> positions)
{
    constexpr std::int64_t mostCopiedCells = 1 << 20;
    std::vector<double> values;
    if (tensor.size() <= mostCopiedCells) {
        if (!m_copies.contains(&tensor))
            m_copies.emplace(&tensor, tensor.detached().toData());
        const auto& copy = m_copies.at(&tensor);
        for (const auto position : positions)
            values.push_back(copy.at(position));
        return values;
    }
    if (positions.empty())
        return values;
    auto starts = tensor.shape();
    Shape sizes(tensor.rank());
    for (const auto position : positions) {
        const auto index = indexOf(position, tensor.shape());
        for (std::size_t axis = 0; axis < index.size(); ++axis) {
            starts[axis] = std::min(starts[axis], index[axis]);
            sizes[axis] = std::max(sizes[axis], index[axis] + 1);
        }
    }
    std::ranges::transform(sizes, starts, sizes.begin(), std::minus());
    const auto box = slice(tensor.detached(), starts, sizes, Shape(sizes.size(), 1)).toData();
    for (const auto position : positions) {
        auto index = indexOf(position, tensor.shape());
        std::ranges::transform(index, starts, index.begin(), std::minus());
        values.push_back(box.at(positionOf(index, sizes)));
    }
    return values;
}

} // namespace tensorscope
