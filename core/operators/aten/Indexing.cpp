#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <algorithm>
#include <numeric>

namespace tensorscope::aten {
namespace {

/// The row-major positions of the cells that are not zero. How many there are is known only on the host.
Tensor positionsOfNonZero(const Tensor& x, Backend& backend)
{
    const auto truths = cast(x, DType::Bool).toData();
    Integers positions;
    for (std::int64_t position = 0; const auto truth : truths.bytes()) {
        if (truth != std::byte{0})
            positions.push_back(position);
        ++position;
    }
    return Tensor::from(Data::of(positions), backend);
}

std::vector<Tensor> indicesOfNonZero(const Tensor& x, Backend& backend)
{
    const auto positions = positionsOfNonZero(x, backend);
    const auto strides = contiguousStrides(x.shape());
    std::vector<Tensor> indices;
    for (const auto axis : allAxes(x)) {
        indices.push_back(binary(
            BinaryOp::Modulo, positions / static_cast<double>(strides[axis]), static_cast<double>(x.size(axis))));
    }
    return indices;
}

Tensor rowsOfNonZero(const Arguments& a)
{
    auto columns = indicesOfNonZero(withAnAxis(a.self()), a.backend().host());
    for (auto& column : columns)
        column = unsqueeze(column, {1});
    return narrow(concat(columns, 1), 1, 0, static_cast<std::int64_t>(a.self().rank()));
}

bool isMask(const Tensor& index)
{
    return index && (index.dtype() == DType::Bool || index.dtype() == DType::UInt8);
}

/// NumPy's advanced indexing, as a lookup of rows: the indexed axes are brought to the front, and merged.
class AdvancedIndex {
public:
    AdvancedIndex(const Tensor& x, const std::vector<Tensor>& indices, Backend& backend)
    {
        std::int64_t axis = 0;
        for (const auto& index : indices) {
            if (isMask(index) && sizesBetween(x.shape(), axis, axis + index.rank()) != index.shape())
                fail("a mask of {} does not fit {}", shapeText(index.shape()), shapeText(x.shape()));
            for (const auto& each : isMask(index) ? indicesOfNonZero(index, backend) : std::vector{index}) {
                if (each)
                    addAxis(x, axis, each, backend);
                ++axis;
            }
        }
        if (!m_rows)
            throw Unsupported("an index without axes is not supported");
        m_count = std::ssize(m_order);
        m_place = m_order.back() - m_order.front() + 1 == m_count ? m_order.front() : 0;
        for (const auto other : allAxes(x)) {
            if (std::ranges::count(m_order, other) == 0)
                m_order.push_back(other);
        }
        m_front = permute(x, m_order);
    }

    Tensor read() const { return permute(take(table(), m_rows, 0), orderOfResult()); }

    Tensor written(const Tensor& values, ScatterOp op) const
    {
        const auto into = table();
        auto shape = into.shape();
        shape.erase(shape.begin());
        shape.insert(shape.begin(), m_rows.shape().begin(), m_rows.shape().end());
        const auto order = orderOfResult();
        Shape asRead;
        for (const auto axis : order)
            asRead.push_back(shape[axis]);
        auto given = values;
        while (given.rank() > asRead.size())
            given = squeeze(given, {0});
        auto flat = into.shape();
        flat.front() = m_rows.size();
        const auto updates = reshape(permute(broadcastTo(given, asRead), inverseOf(order)), flat);
        const auto rows = broadcastTo(alignedAt(reshape(m_rows, {m_rows.size()}), 0, flat.size()), flat);
        return permute(reshape(scatter(into, rows, updates, 0, op), m_front.shape()), inverseOf(m_order));
    }

private:
    static Axes inverseOf(const Axes& order)
    {
        Axes inverse(order.size());
        for (std::int64_t place = 0; const auto axis : order)
            inverse[axis] = place++;
        return inverse;
    }

    void addAxis(const Tensor& x, std::int64_t axis, const Tensor& index, Backend& backend)
    {
        // Looking each up checks its range, and counts a negative one from the start.
        const auto checked = take(arange(x.size(axis), DType::Int64, backend), index, 0);
        m_rows = m_rows ? m_rows * static_cast<double>(x.size(axis)) + checked : checked;
        m_order.push_back(axis);
    }

    Tensor table() const
    {
        auto shape = sizesBetween(m_front.shape(), m_count, m_front.rank());
        shape.insert(shape.begin(), countBetween(m_front.shape(), 0, m_count));
        return reshape(m_front, shape);
    }

    /// The indices' axes take the place of those that they index, if these are neighbours.
    Axes orderOfResult() const
    {
        const auto own = std::ssize(m_rows.shape());
        Axes order(own + std::ssize(m_order) - m_count);
        std::iota(order.begin(), order.end(), 0);
        std::rotate(order.begin(), order.begin() + own, order.begin() + own + m_place);
        return order;
    }

    Tensor m_rows;
    Tensor m_front;
    Axes m_order;
    std::int64_t m_count = 0;
    std::int64_t m_place = 0;
};

Tensor putAtIndices(const Arguments& a)
{
    const auto x = a.self();
    const auto indices = a.tensors("indices");
    const auto values = a.operand("values", x.dtype());
    const bool adds = a.flag("accumulate");
    // One value under one mask needs no count of the cells, and so no wait for the device.
    if (indices.size() == 1 && isMask(indices[0]) && values.size() == 1) {
        const auto mask = broadcastTo(alignedAt(indices[0], 0, x.rank()), x.shape());
        return cast(where(mask, adds ? x + reshape(values, {}) : reshape(values, {}), x), x.dtype());
    }
    return AdvancedIndex(x, indices, a.backend()).written(values, adds ? ScatterOp::Add : ScatterOp::Replace);
}

Tensor selectedAlong(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto axis = a.integer("dim");
    const auto taken = take(x, countedFromStart(withAnAxis(a.tensor("index")), x.size(axis)), axis);
    return a.self().rank() == 0 ? reshape(taken, {}) : taken;
}

Tensor gathered(const Arguments& a)
{
    const auto x = withAnAxis(a.self());
    const auto index = a.tensor("index");
    const auto axis = a.integer("dim");
    if (index.size() == 0)
        return full(index.shape(), 0, x.dtype(), a.backend());
    return reshape(gather(x, countedFromStart(withAnAxis(index), x.size(axis)), axis), index.shape());
}

Tensor takenAlong(const Arguments& a)
{
    const auto x = a.self();
    const auto indices = a.tensor("indices");
    if (!a.has("dim"))
        return gather(reshape(x, {x.size()}), reshape(indices, {indices.size()}), 0);
    if (indices.rank() != x.rank())
        fail("indices of {} do not fit {}", shapeText(indices.shape()), shapeText(x.shape()));
    const auto axis = resolveAxis(a.integer("dim"), x.rank());
    auto wanted = x.shape();
    wanted[axis] = 1;
    wanted = broadcastShapes(wanted, indices.shape());
    auto read = wanted;
    read[axis] = x.shape()[axis];
    return gather(broadcastTo(x, read), broadcastTo(indices, wanted), a.integer("dim"));
}

/// `self` and `mask` in their common shape, as vectors.
std::pair<Tensor, Tensor> cellsAndMask(const Arguments& a)
{
    const auto shape = broadcastShapes(a.self().shape(), a.tensor("mask").shape());
    const Shape flat{elementCount(shape)};
    return {reshape(broadcastTo(a.self(), shape), flat), reshape(broadcastTo(a.tensor("mask"), shape), flat)};
}

Tensor selectedByMask(const Arguments& a)
{
    const auto [cells, mask] = cellsAndMask(a);
    return take(cells, positionsOfNonZero(mask, a.backend()), 0);
}

Tensor scatteredByMask(const Arguments& a)
{
    const auto [cells, mask] = cellsAndMask(a);
    const auto source = reshape(a.tensor("source"), {a.tensor("source").size()});
    const auto turns = maximum(scan(ReduceOp::Sum, mask, 0) - 1, 0);
    return reshape(source.size() == 0 ? cells : where(mask, take(source, turns, 0), cells),
        broadcastShapes(a.self().shape(), a.tensor("mask").shape()));
}

Tensor oneHot(const Arguments& a)
{
    const auto x = a.self();
    auto classes = a.integer("num_classes", -1);
    if (classes < 0)
        classes =
            static_cast<std::int64_t>(std::min(reduce(ReduceOp::Maximum, x, allAxes(x)).toData().at(0), 0x1p48)) + 1;
    const auto places = arange(classes, DType::Int64, a.backend());
    return cast(equal(unsqueeze(onnx::checkedIndices(x, classes), {-1}), places), DType::Int64);
}

} // namespace

void addIndexing(Table& table)
{
    using A = const Arguments&;
    const Traits reads{.formula = "Gather", .keepsScale = true, .placesValues = true};
    const Traits counts{.hostInputs = {0}, .mapsFloats = false, .onHost = true};
    table.add(
        "index _unsafe_index(self indices)",
        [](A a) { return AdvancedIndex(a.self(), a.tensors("indices"), a.backend()).read(); }, reads);
    table.add("index_put _index_put_impl _unsafe_index_put(self indices values accumulate unsafe)", putAtIndices,
        {.absorbsInfinity = true, .placesValues = true});
    table.add("index_select(self dim index)", selectedAlong, reads);
    table.add("gather(self dim index sparse_grad)", gathered, reads);
    table.add(
        "take(self index)", [](A a) { return take(reshape(a.self(), {a.self().size()}), a.tensor("index"), 0); },
        reads);
    table.add("take_along_dim(self indices dim)", takenAlong, reads);
    table.add("masked_select(self mask)", selectedByMask,
        {.formula = "Gather", .hostInputs = {1}, .keepsScale = true, .placesValues = true});
    table.add("masked_scatter(self mask source)", scatteredByMask);
    table.add("nonzero(self)", rowsOfNonZero, counts);
    table.add(
        "nonzero_numpy(self)", [](A a) { return indicesOfNonZero(withAnAxis(a.self()), a.backend().host()); }, counts);
    table.add("one_hot(self num_classes)", oneHot, {.mapsFloats = false});
}

} // namespace tensorscope::aten
