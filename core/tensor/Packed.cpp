#include "core/tensor/Packed.h"

#include "core/tensor/Backend.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <functional>

namespace tensorscope {
namespace {

/// Views that each touch only so many of the weight's rows as are worth unpacking at once, along the axis of those.
std::vector<Tensor> partsByRows(const Tensor& x, std::int64_t axis)
{
    // A part should stay in a CPU's cache, and keep a GPU busy.
    const std::int64_t values = x.backend().info().kind == DeviceKind::Cpu ? 1 << 21 : 1 << 24;
    const auto rows =
        std::max<std::int64_t>(values / std::max<std::int64_t>(std::abs(x.strides()[axis]), 1) / 64, 1) * 64;
    std::vector<Tensor> parts;
    for (std::int64_t start = 0; start < x.size(axis); start += rows)
        parts.push_back(narrow(x, axis, start, std::min(rows, x.size(axis) - start)));
    return parts;
}

std::int64_t axisOfRows(const Tensor& x)
{
    const auto reach = [&](std::int64_t axis) { return std::abs(x.strides()[axis]) * (x.size(axis) - 1); };
    return std::ranges::max(allAxes(x), {}, reach);
}

std::vector<Tensor> partsOf(const Tensor& x)
{
    return x.rank() == 0 || x.size() == 0 ? std::vector{x} : partsByRows(x.detached(), axisOfRows(x));
}

/// The blocks of a matrix that is whole rows of its weight, one after the other; nothing for any other view.
std::optional<Packed> rowsUnder(const Tensor& x)
{
    const auto& packed = *x.buffer()->packed();
    const auto columns = packed.columns();
    if (x.rank() != 2 || x.size(1) != columns || !x.isContiguous() || x.offset() % columns != 0)
        return {};
    return packed.part(x.offset() / columns, x.size(0));
}

/// Only the rows that are looked up are unpacked. Empty for any other Gather.
Tensor lookedUp(const Tensor& table, const Tensor& indices)
{
    const auto all = isPacked(table) ? rowsUnder(table) : std::nullopt;
    if (!all || all->scales || indices.strides()[1] != 0)
        return {};
    return table.backend().unpack({all->type, contiguous(take(all->rows, squeeze(narrow(indices, 1, 0, 1), {1}), 0))});
}

Tensor productInParts(Precision precision, const Kernel& kernel, const Tensor& x, const Tensor& weight)
{
    const auto times = [&](const Tensor& a, const Tensor& part) {
        return x.backend().runIn(
            precision, kernel, std::array{a, unpacked(part)}, {a.dtype(), {a.size(0), part.size(1)}});
    };
    const auto axis = axisOfRows(weight);
    std::vector<Tensor> results;
    std::int64_t start = 0;
    for (const auto& part : partsByRows(weight, axis)) {
        const auto product = times(axis == 1 ? x : narrow(x, 1, start, part.size(0)), part);
        start += part.size(0);
        if (axis == 1 || results.empty())
            results.push_back(product);
        else
            results.front() = results.front() + product;
    }
    return results.size() == 1 ? results.front() : concat(results, 1);
}

} // namespace

Packed Packed::part(std::int64_t first, std::int64_t count) const
{
    return {type, narrow(rows, 0, first, count), scales ? narrow(scales, 0, first, count) : Tensor()};
}

Tensor packedWeight(Packed stored)
{
    const auto packed = std::make_shared<const Packed>(std::move(stored));
    const TensorType matrix{DType::Float32, {packed->rows.size(0), packed->columns()}};
    return {std::make_shared<Buffer>(packed, matrix.byteCount()), matrix};
}

std::optional<Packed> blocksOfProduct(const Kernel& kernel, std::span<const Tensor> inputs)
{
    if (!std::holds_alternative<primitive::MatMul>(kernel) || isPacked(inputs[0]) || !isPacked(inputs[1]))
        return {};
    return rowsUnder(transpose(inputs[1].detached()));
}

Tensor unpacked(const Tensor& x)
{
    if (!isPacked(x))
        return x;
    if (x.size() == 0)
        return Tensor::from(Data(x.dtype(), x.shape()), x.backend());
    const auto& packed = *x.buffer()->packed();
    const auto columns = packed.columns();
    const auto stretch = footprint(x);
    const auto first = stretch.offset() / columns;
    const auto count = (stretch.offset() + stretch.size() - 1) / columns + 1 - first;
    x.backend().expectRoomFor({DType::Float32, {count, columns}});
    const auto values = x.backend().unpack(packed.part(first, count));
    return {values.buffer(), x.type(), x.strides(), x.offset() - first * columns};
}

Statistics statisticsOfPacked(const Tensor& x)
{
    Statistics total;
    for (const auto& part : partsOf(x))
        total = merge(total, x.backend().statistics(std::array{unpacked(part)}).front());
    return total;
}

std::vector<std::int64_t> histogramOfPacked(const Tensor& x, double low, double high, int bins)
{
    std::vector<std::int64_t> total(bins);
    for (const auto& part : partsOf(x))
        std::ranges::transform(
            total, x.backend().histogram(unpacked(part), low, high, bins), total.begin(), std::plus());
    return total;
}

Tensor Backend::runOnPacked(
    Precision precision, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    const auto* gather = std::get_if<primitive::Gather>(&kernel);
    if (auto rows = gather != nullptr && gather->axis == 0 ? lookedUp(inputs[0], inputs[1]) : Tensor())
        return rows;
    if (!std::holds_alternative<primitive::MatMul>(kernel) || isPacked(inputs[0]) || inputs[1].rank() != 2) {
        std::vector<Tensor> plain(inputs.size());
        std::ranges::transform(inputs, plain.begin(), unpacked);
        return runIn(precision, kernel, plain, result);
    }
    const auto rows = blocksOfProduct(kernel, inputs);
    if (auto product = rows ? computeOnBlocks(inputs[0], *rows, precision) : Tensor()) {
        count(kernel, inputs, result);
        return product;
    }
    return productInParts(precision, kernel, inputs[0], inputs[1]);
}

} // namespace tensorscope
