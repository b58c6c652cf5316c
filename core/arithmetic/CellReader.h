#pragma once

#include "core/tensor/Tensor.h"

#include <map>

namespace tensorscope {

/// An index along each axis as a row-major position.
std::int64_t positionOf(const Shape& index, const Shape& shape);

/// Reads cells of tensors that stay where they are in memory, such as a node's inputs. It keeps a copy of a small one,
/// and fetches of a large one only the box around the cells.
class CellReader {
public:
    /// By row-major positions.
    std::vector<double> at(const Tensor& tensor, std::span<const std::int64_t> positions);
    double at(const Tensor& tensor, std::int64_t position) { return at(tensor, {&position, 1}).front(); }

private:
    std::map<const Tensor*, Data> m_copies;
};

} // namespace tensorscope
