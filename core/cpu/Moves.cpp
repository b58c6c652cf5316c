#include "core/cpu/Arithmetic.h"
#include "core/cpu/Convert.h"
#include "core/cpu/InPlaceChain.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

/// The places that indices pick along an axis of a tensor.
class Picker {
public:
    Picker(const Tensor& tensor, std::size_t axis)
        : m_axis(axis), m_size(tensor.shape()[axis]), m_stride(tensor.strides()[axis])
    {
    }

    /// For each index, the first element of the line that it picks from.
    Tensor lineStarts(const Tensor& tensor, const Tensor& indices) const
    {
        auto strides = tensor.strides();
        strides[m_axis] = 0;
        return {tensor.buffer(), {tensor.dtype(), indices.shape()}, std::move(strides), tensor.offset()};
    }

    /// How far from the line's start an index points.
    std::int64_t offset(const Plane& indices, std::int64_t row, std::int64_t column) const
    {
        const std::int64_t index = indices.dtype == DType::Int32 ? indices.at<std::int32_t>(row, column)
                                                                 : indices.at<std::int64_t>(row, column);
        if (index < -m_size || index >= m_size)
            fail("index {} is out of range for axis {}, whose size is {}", index, m_axis, m_size);
        return (index < 0 ? index + m_size : index) * m_stride;
    }

private:
    std::size_t m_axis;
    std::int64_t m_size;
    std::int64_t m_stride;
};

template <typename T>
void gatherTile(const Picker& picker, const Tiling::Tile& tile)
{
    const Plane result = tile[0];
    const Plane starts = tile[1];
    const Plane indices = tile[2];
    for (std::int64_t row = 0; row < result.rows; ++row) {
        auto offset = picker.offset(indices, row, 0);
        if (indices.columnStride == 0 && starts.columnStride == 1 && result.columnStride == 1) {
            std::copy_n(&starts.at<T>(row, 0) + offset, result.columns, &result.at<T>(row, 0));
            continue;
        }
        for (std::int64_t column = 0; column < result.columns; ++column) {
            if (indices.columnStride != 0)
                offset = picker.offset(indices, row, column);
            result.at<T>(row, column) = (&starts.at<T>(row, column))[offset];
        }
    }
}

template <typename T>
T combine(ScatterOp op, T old, T update)
{
    switch (op) {
    case ScatterOp::Replace:
        break;
    case ScatterOp::Add:
        return plus(old, update);
    case ScatterOp::Multiply:
        return times(old, update);
    case ScatterOp::Maximum:
        return larger(old, update);
    case ScatterOp::Minimum:
        return smaller(old, update);
    }
    return update;
}

template <typename T>
void scatterTile(const Picker& picker, ScatterOp op, const Tiling::Tile& tile)
{
    const Plane updates = tile[0];
    const Plane starts = tile[1];
    const Plane indices = tile[2];
    for (std::int64_t row = 0; row < updates.rows; ++row) {
        if (op == ScatterOp::Add && indices.columnStride == 0 && starts.columnStride == 1
            && updates.columnStride == 1) {
            T* targets = &starts.at<T>(row, 0) + picker.offset(indices, row, 0);
            std::transform(targets, targets + updates.columns, &updates.at<T>(row, 0), targets, plus);
            continue;
        }
        for (std::int64_t column = 0; column < updates.columns; ++column) {
            T& target = (&starts.at<T>(row, column))[picker.offset(indices, row, column)];
            target = combine(op, target, updates.at<T>(row, column));
        }
    }
}

/// Concatenates parts that lie as the result does in one pass over that, a few of its rows at a time.
void interleave(Inputs parts, std::size_t axis, const Tensor& result, const InPlaceChain* epilogue)
{
    const auto length = result.shape()[axis] * result.strides()[axis];
    const auto rows = result.size() / length;
    const auto band = divideUp(4 * Tiling::tileSize, length);
    std::vector<std::pair<const std::byte*, std::size_t>> runs;
    for (const auto& part : parts) {
        if (part.size() > 0)
            runs.emplace_back(bytesOf(part), part.byteCount() / rows);
    }
    parallelFor(rows, length, [&](std::int64_t begin, std::int64_t end) {
        auto* target = bytesOf(result) + begin * length * sizeOf(result.dtype());
        for (auto first = begin; first < end; first += band) {
            const auto last = std::min(first + band, end);
            for (auto row = first; row < last; ++row) {
                for (const auto& [bytes, size] : runs)
                    target = std::copy_n(bytes + row * size, size, target);
            }
            if (epilogue != nullptr)
                epilogue->apply(elementsOf<float>(result), first * length, (last - first) * length);
        }
    });
}

} // namespace

Tensor compute(const primitive::Copy& /*kernel*/, Inputs inputs, const TensorType& type, Workspace& work)
{
    return work.copy(inputs[0], type.dtype, rowMajor(type.shape.size()));
}

Tensor compute(const primitive::Concat& kernel, Inputs inputs, const TensorType& type, Workspace& work,
    const InPlaceChain* epilogue)
{
    const auto order = preferredOrder(inputs);
    auto result = work.allocate(type, order);
    const auto liesAlike = [&](const Tensor& part) { return isDense(part, order); };
    if (const auto length = type.shape[kernel.axis] * result.strides()[kernel.axis];
        length >= 16 && result.size() >= 8 * length && std::ranges::all_of(inputs, liesAlike)) {
        interleave(inputs, kernel.axis, result, epilogue);
        return result;
    }
    Shape start(result.rank());
    for (const auto& input : inputs) {
        convert(input, region(result, start, input.shape()));
        start[kernel.axis] += input.shape()[kernel.axis];
    }
    if (epilogue != nullptr)
        epilogue->applyToAll(result);
    return result;
}

void overwrite(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start)
{
    Shape position(x.rank());
    const auto [index, places] = std::pair(*elementsOf<std::int64_t>(start), x.shape()[axis] - part.shape()[axis] + 1);
    if (index < -places || index >= places)
        fail("overwrite: index {} is out of range for an axis of size {}", index, places);
    position[axis] = index < 0 ? index + places : index;
    convert(part, region(x, position, part.shape()));
}

Tensor compute(const primitive::Pad& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto& fill = inputs[1];
    const Tensor filling(fill.buffer(), type, Strides(type.shape.size()), fill.offset());
    auto result = work.copy(filling, type.dtype, orderOf(inputs[0]));
    convert(inputs[0], region(result, kernel.before, inputs[0].shape()));
    return result;
}

Tensor compute(const primitive::Gather& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    auto result = work.allocate(type, orderOf(inputs[0]));
    const Picker picker(inputs[0], kernel.axis);
    const Tiling tiling(std::array{result, picker.lineStarts(inputs[0], inputs[1]), inputs[1]});
    parallelFor(tiling.count(), Tiling::tileSize, [&](std::int64_t begin, std::int64_t end) {
        for (auto i = begin; i < end; ++i)
            withBitsOf(type.dtype, [&]<typename T>(T) { gatherTile<T>(picker, tiling[i]); });
    });
    return result;
}

Tensor compute(const primitive::Scatter& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto result = work.copy(inputs[0], computeType(type.dtype), orderOf(inputs[0]));
    const auto updates = work.dense(inputs[2], result.dtype(), orderOf(inputs[2]));
    const Picker picker(result, kernel.axis);
    const Tiling tiling(std::array{updates, picker.lineStarts(result, inputs[1]), inputs[1]});
    // On one thread, because updates of one place must keep their order.
    for (std::int64_t i = 0; i < tiling.count(); ++i)
        withComputeType(type.dtype, [&]<typename T>(T) { scatterTile<T>(picker, kernel.op, tiling[i]); });
    return work.narrowed(result, type.dtype);
}

} // namespace tensorscope::cpu
