#include "core/operators/tensorflow/Families.h"

#include <algorithm>

// Rows that are sorted into groups by an id for each.
namespace tensorscope::tensorflow {
namespace {

/// The leading axes of x that the ids cover, as one.
Tensor rowsFor(const Tensor& x, const Tensor& ids)
{
    if (sizesBetween(x.shape(), 0, ids.rank()) != ids.shape())
        fail("ids of {} do not fit data of {}", shapeText(ids.shape()), shapeText(x.shape()));
    auto shape = sizesBetween(x.shape(), ids.rank(), x.rank());
    shape.insert(shape.begin(), ids.size());
    return reshape(x, shape);
}

/// Rows with a negative id are left out.
Tensor combinedRows(const Tensor& x, const Tensor& ids, std::int64_t count, ScatterOp op = ScatterOp::Add)
{
    const auto rows = rowsFor(x, ids);
    auto shape = rows.shape();
    shape[0] = elementCount(Shape{count}) + 1;
    const auto flat = reshape(cast(ids, DType::Int64), {ids.size()});
    const auto places = broadcastTo(alignedAt(maximum(flat, -1) + 1, 0, rows.rank()), rows.shape());
    return narrow(scatter(full(shape, 0, x.dtype(), x.backend()), places, rows, 0, op), 0, 1, count);
}

std::int64_t groupCount(const Tensor& ids)
{
    const auto values = ids.toData().toIntegers();
    return values.empty() ? 0 : std::min(std::ranges::max(values), maximumElements) + 1;
}

/// Divides each group's sum by its size to the power of the exponent.
Tensor segmentSums(const Tensor& x, const Tensor& ids, double exponent)
{
    const auto count = groupCount(ids);
    auto sums = combinedRows(x, ids, count);
    if (exponent == 0)
        return sums;
    const auto sizes = maximum(combinedRows(full(ids.shape(), 1, x.dtype(), x.backend()), ids, count), 1);
    return sums / alignedAt(pow(sizes, exponent), 0, sums.rank());
}

Results partitioned(const Call& call)
{
    const auto rows = rowsFor(call.input(0), call.input(1));
    const auto ids = call.integers(1);
    std::vector<Integers> members(call.outputCount());
    for (std::int64_t row = 0; row < std::ssize(ids); ++row) {
        if (ids[row] < 0 || ids[row] >= std::ssize(members))
            fail("there is no partition {} among its {}", ids[row], members.size());
        members[ids[row]].push_back(row);
    }
    Results parts;
    for (const auto& each : members)
        parts.push_back(take(rows, onHost(call, each, {std::ssize(each)}), 0));
    return parts;
}

Tensor stitched(const Call& call)
{
    const auto count = call.inputs().size() / 2;
    std::vector<Tensor> places;
    std::vector<Tensor> rows;
    for (std::size_t i = 0; i < count; ++i) {
        places.push_back(reshape(call.input(i).to(call.backend().host()), {call.input(i).size()}));
        rows.push_back(rowsFor(call.input(count + i), call.input(i)));
    }
    const auto ids = concat(places, 0);
    return combinedRows(concat(rows, 0), ids, groupCount(ids), ScatterOp::Replace);
}

Tensor binCounts(const Call& call)
{
    const auto& ids = call.input(0);
    const auto& weights = call.input(2);
    const auto count = integerInput(call, 1);
    return combinedRows(weights.size() > 0 ? weights : full(ids.shape(), 1, weights.dtype(), call.backend()),
        where(less(ids, static_cast<double>(count)), ids, -1), count);
}

/// Gives each row of a sparse tensor that has no entry one, with a default value in its first column.
Results filledRows(const Call& call)
{
    const auto shape = call.integers(2);
    const auto [count, rank] = std::pair(call.input(1).size(), std::ssize(shape));
    expectShape(call, 0, {count, rank});
    expectShape(call, 1, {count});
    if (shape.empty() || shape[0] < 0 || shape[0] > std::int64_t{1} << 26)
        fail("a sparse tensor must have from 0 to 2^26 rows");
    const auto given = call.integers(0);
    std::vector<Integers> entries(shape[0]);
    for (std::int64_t i = 0; i < count; ++i) {
        if (given[i * rank] < 0 || given[i * rank] >= shape[0])
            fail("there is no row {} among its {}", given[i * rank], shape[0]);
        entries[given[i * rank]].push_back(i);
    }
    Integers coordinates;
    Integers sources;
    Integers wasEmpty;
    Integers places(count);
    for (std::int64_t row = 0; row < shape[0]; ++row) {
        wasEmpty.push_back(entries[row].empty() ? 1 : 0);
        if (entries[row].empty()) {
            coordinates.push_back(row);
            coordinates.resize(coordinates.size() + rank - 1);
            sources.push_back(count);
        }
        for (const auto i : entries[row]) {
            std::copy_n(given.begin() + i * rank, rank, std::back_inserter(coordinates));
            places[i] = std::ssize(sources);
            sources.push_back(i);
        }
    }
    const auto values = concat({call.input(1), reshape(call.input(3), {1})}, 0);
    return {onHost(call, coordinates, {std::ssize(sources), rank}, DType::Int64),
        take(values, onHost(call, sources, {std::ssize(sources)}), 0), onHost(call, wasEmpty, {shape[0]}, DType::Bool),
        onHost(call, places, {count}, DType::Int64)};
}

} // namespace

void addSegments(Table& table)
{
    for (const auto& [name, exponent] : {std::pair("SegmentMean", 1.0), std::pair("SegmentSum", 0.0)}) {
        table.add(name,
            [exponent = exponent](const Call& call) { return segmentSums(call.input(0), call.input(1), exponent); },
            {.hostInputs = {1}});
    }
    for (const auto& [name, exponent] : {std::pair("SparseSegmentMean", 1.0), std::pair("SparseSegmentSqrtN", 0.5),
             std::pair("SparseSegmentSum", 0.0)}) {
        const auto ofPickedRows = [exponent = exponent](const Call& call) {
            return segmentSums(take(call.input(0), call.input(1), 0), call.input(2), exponent);
        };
        table.add(name, ofPickedRows, {.hostInputs = {2}, .takesWeights = true});
    }
    table.add("Bincount", binCounts, {.hostInputs = {1, 2}, .mapsFloats = false});
    table.add("DynamicPartition", partitioned, {.hostInputs = {1}});
    table.add("DynamicStitch", stitched);
    table.add("ParallelDynamicStitch", stitched);
    table.add("SparseFillEmptyRows", filledRows, {.hostInputs = {0, 2}});
    table.add("UnsortedSegmentSum",
        [](const Call& call) { return combinedRows(call.input(0), call.input(1), integerInput(call, 2)); },
        {.hostInputs = {2}});
}

} // namespace tensorscope::tensorflow
