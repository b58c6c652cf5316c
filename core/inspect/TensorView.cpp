#include "core/inspect/TensorView.h"

#include "core/inspect/Figures.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"

#include <fmt/ranges.h>

#include <numeric>

namespace tensorscope {
namespace {

/// Bounds the temporary tensors of a look, as the device may be nearly full.
constexpr std::int64_t mostCellsAtOnce = 1 << 22;

/// Of planes × blocks × rows × blocks × columns. The rows go first, as the processor does those side by side.
Tensor overBlocks(ReduceOp op, const Tensor& blocks)
{
    return reduce(op, reduce(op, blocks, {2}), {3});
}

Tensor furthestFromZero(const Tensor& blocks)
{
    const auto low = overBlocks(ReduceOp::Minimum, blocks);
    const auto high = overBlocks(ReduceOp::Maximum, blocks);
    return where(greater(-low, high), low, high);
}

Tensor meanFiniteMagnitude(const Tensor& blocks)
{
    const auto magnitude = abs(blocks);
    return overBlocks(ReduceOp::Mean, where(less(magnitude, std::numeric_limits<double>::infinity()), magnitude, 0));
}

} // namespace

Shape TileRange::shape() const
{
    return {size[0], (size[1] + block[1] - 1) / block[1], (size[2] + block[2] - 1) / block[2]};
}

bool TileRange::covers(const TileRange& other) const
{
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return first[axis] <= other.first[axis] && first[axis] + size[axis] >= other.first[axis] + other.size[axis];
    });
}

bool TileRange::serves(const TileRange& other) const
{
    return covers(other) && block[1] <= other.block[1] && block[2] <= other.block[2];
}

TensorView::TensorView(
    const Tensor& tensor, const PlaneAxes& axes, std::optional<QuantisedTensor> quantised, const AxisList& known)
    : m_tensor(tensor.detached()), m_quantised(std::move(quantised)), m_known(fitted(known, tensor.shape()))
{
    if (tensor.size() == 0)
        fail("This tensor has no elements.");
    m_statistics = tensor.backend().statistics({&m_tensor, 1}).front();
    if (m_statistics.finiteCount() > 0)
        m_histogram = tensor.backend().histogram(m_tensor, m_statistics.minimum, m_statistics.maximum, bins);
    arrange(axes);
}

TensorView TensorView::arranged(const PlaneAxes& axes) const
{
    auto view = *this;
    view.arrange(axes);
    return view;
}

void TensorView::arrange(const PlaneAxes& axes)
{
    m_planes = PlaneLayout(m_tensor.shape(), axes);
    m_stack = stackOfPlanes(m_tensor, axes);
    TileRange all{{0, 0, 0}, {m_planes.count(), m_planes.rows(), m_planes.columns()}};
    while (elementCount(all.shape()) > std::max(largestOverview, m_planes.count()))
        all.block[all.shape()[1] > all.shape()[2] ? 1 : 2] *= 2;
    m_overview = tile(all);

    std::vector<Tensor> each;
    for (std::int64_t plane = 0; plane < m_planes.count(); ++plane)
        each.push_back(narrow(m_stack, 0, plane, 1));
    m_planeStatistics =
        each.front().size() == m_tensor.size() ? std::vector{m_statistics} : m_tensor.backend().statistics(each);
    m_magnitudes = each.size() == 1 ? std::vector<double>()
                                    : mean(reduceBlocks(all, meanFiniteMagnitude), {1, 2}).toData().toDoubles();
}

Tensor TensorView::cellsIn(const TileRange& range) const
{
    if (m_stack.size(2) == m_planes.columns())
        return slice(m_stack, range.first, range.size, {1, 1, 1});
    // A wrapped line is cut to the range's rows, and filled up to the end of the last.
    const auto start = range.first[1] * m_planes.columns();
    const auto end = start + range.size[1] * m_planes.columns();
    const auto line =
        pad(narrow(m_stack, 0, range.first[0], range.size[0]), {0, 0, -start}, {0, 0, end - m_stack.size(2)});
    return narrow(reshape(line, {range.size[0], range.size[1], -1}), 2, range.first[2], range.size[2]);
}

Tensor TensorView::reduceBlocks(const TileRange& range, const std::function<Tensor(const Tensor&)>& reduction) const
{
    const auto shape = range.shape();
    if (elementCount(range.size) > mostCellsAtOnce && elementCount(shape) > 1) {
        const auto axis = shape[0] > 1 ? 0 : shape[1] > 1 ? 1 : 2;
        auto head = range;
        auto tail = range;
        head.size[axis] = shape[axis] / 2 * range.block[axis];
        tail.first[axis] += head.size[axis];
        tail.size[axis] -= head.size[axis];
        return concat({reduceBlocks(head, reduction), reduceBlocks(tail, reduction)}, axis);
    }
    const auto whole = pad(cast(cellsIn(range), DType::Float32), {0, 0, 0},
        {0, shape[1] * range.block[1] - range.size[1], shape[2] * range.block[2] - range.size[2]});
    return reduction(reshape(whole, {shape[0], shape[1], range.block[1], shape[2], range.block[2]}));
}

TensorTile TensorView::tile(const TileRange& range) const
{
    const auto shown = [&](const Tensor& blocks) {
        const auto extreme = furthestFromZero(blocks);
        const auto corner = narrow(narrow(blocks, 2, 0, range.block[1] > 1 ? 2 : 1), 4, 0, range.block[2] > 1 ? 2 : 1);
        return where(less(abs(extreme), 6 * typicalOf(m_statistics)), furthestFromZero(corner), extreme);
    };
    const auto values = (range.isExact() ? cellsIn(range) : reduceBlocks(range, shown)).toData();
    Planes planes(values.converted(DType::Float32), {0, 1, 2, {0, 0, 0}});
    const auto lastRow = range.first[1] + (planes.rows() - 1) * range.block[1];
    const auto left = m_stack.size(1) * m_stack.size(2) - lastRow * m_planes.columns() - range.first[2];
    planes.cutLastRow((std::max<std::int64_t>(left, 0) + range.block[2] - 1) / range.block[2]);
    return {range, values, planes};
}

std::vector<std::int64_t> TensorView::ordered(PlaneOrder order) const
{
    std::vector<std::int64_t> positions(m_planes.count());
    std::iota(positions.begin(), positions.end(), 0);
    if (order == PlaneOrder::Index || positions.size() == 1)
        return positions;
    std::ranges::stable_sort(positions, {}, [&](std::int64_t plane) {
        const auto& values = m_planeStatistics[plane];
        // A plane without one finite value is worth seeing first.
        if (values.finiteCount() == 0)
            return -std::numeric_limits<double>::infinity();
        const auto magnitude = m_magnitudes[plane] / static_cast<double>(values.finiteCount());
        return order == PlaneOrder::Peak ? -values.maximum : order == PlaneOrder::Strongest ? -magnitude : magnitude;
    });
    return positions;
}

const std::vector<std::string>* TensorView::labelsAlong(int axis) const
{
    return axis == PlaneAxes::none ? nullptr : m_known[axis].labels.get();
}

std::string TensorView::indexText(std::int64_t position) const
{
    return fmt::format("[{}]", fmt::join(m_planes.indexOf(position), ", "));
}

std::string TensorView::cellText(std::int64_t position) const
{
    const auto cell = [&](const Tensor& x) {
        return cellOf(broadcastTo(x, m_tensor.shape()), m_planes.indexOf(position));
    };
    const auto text = [](const Tensor& x) { return exactText(x.toData(), 0); };
    const auto place = indexText(position) + labelsAt(m_known, m_planes.indexOf(position));
    if (const auto* packed = m_tensor.buffer()->packed(); packed != nullptr && isQuantised(packed->type)) {
        const auto stored = cell(m_tensor).offset();
        const auto column = stored % packed->columns();
        const auto group = groupAt(
            packed->type, narrow(packed->rows, 0, stored / packed->columns(), 1).toData(), column / groupValues);
        return fmt::format("{} = {} × {}{} → {}", place, int{group.integers[column % groupValues]},
            numberText(group.scale),
            group.offset == 0 ? "" : (group.offset < 0 ? " − " : " + ") + numberText(std::abs(group.offset)),
            text(cell(m_tensor)));
    }
    if (!m_quantised)
        return place + " = " + text(cell(m_tensor));
    const QuantisedTensor one{cell(m_quantised->integers), cell(m_quantised->scale), cell(m_quantised->zeroPoint)};
    return fmt::format("{} = {} → {}", place, text(one.integers), text(one.real()));
}

double typicalOf(const Statistics& values)
{
    const auto count = static_cast<double>(values.finiteCount());
    return std::hypot(values.mean, values.deviation) * std::sqrt(count / (count - static_cast<double>(values.zeros)));
}

Tensor cellOf(const Tensor& tensor, const Shape& index)
{
    const Shape ones(index.size(), 1);
    return slice(tensor, index, ones, ones);
}

bool isCheapToMove(const Tensor& tensor)
{
    return &tensor.backend() == &tensor.backend().host()
        || tensor.buffer()->byteCount() <= TensorView::largestOverview * sizeof(float);
}

Tensor movedIfCheap(const Tensor& tensor, Backend& host)
{
    if (!isCheapToMove(tensor))
        return tensor.detached();
    const auto count = static_cast<std::int64_t>(tensor.buffer()->byteCount() / sizeOf(tensor.dtype()));
    const Tensor whole(tensor.buffer(), {tensor.dtype(), {count}});
    return {whole.to(host).buffer(), tensor.type(), tensor.strides(), tensor.offset()};
}

} // namespace tensorscope
