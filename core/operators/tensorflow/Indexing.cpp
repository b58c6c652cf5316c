#include "core/operators/tensorflow/Families.h"

#include <algorithm>
#include <set>

namespace tensorscope::tensorflow {
namespace {

Tensor gathered(const Call& call)
{
    const auto& x = call.input(0);
    const auto& indices = call.input(1);
    const auto axis = resolveAxis(call.hasInput(2) ? integerInput(call, 2) : 0, x.rank());
    const auto stated = call.attribute("batch_dims", 0);
    if (stated == 0)
        return take(x, indices, static_cast<std::int64_t>(axis));
    const auto shared = static_cast<std::size_t>(stated < 0 ? stated + std::ssize(indices.shape()) : stated);
    if (shared > axis || sizesBetween(x.shape(), 0, shared) != sizesBetween(indices.shape(), 0, shared))
        fail("indices of {} do not fit data of {}", shapeText(indices.shape()), shapeText(x.shape()));
    const auto batch = countBetween(x.shape(), 0, shared);
    const auto outer = countBetween(x.shape(), shared, axis);
    const auto inner = countBetween(x.shape(), axis + 1, x.rank());
    const auto picks = countBetween(indices.shape(), shared, indices.rank());
    const auto places = broadcastTo(reshape(indices, {batch, 1, picks, 1}), {batch, outer, picks, inner});
    auto shape = sizesBetween(x.shape(), 0, axis);
    std::ranges::copy(sizesBetween(indices.shape(), shared, indices.rank()), std::back_inserter(shape));
    std::ranges::copy(sizesBetween(x.shape(), axis + 1, x.rank()), std::back_inserter(shape));
    return reshape(gather(reshape(x, {batch, outer, x.shape()[axis], inner}), places, 2), shape);
}

Tensor oneHotOf(const Call& call)
{
    const auto axis = call.attribute("axis", -1);
    const auto indices = unsqueeze(call.input(0), {axis});
    const auto classes = alignedAt(
        arange(integerInput(call, 1), DType::Int64, call.backend()), resolveAxis(axis, indices.rank()), indices.rank());
    return where(equal(indices, classes), reshape(call.input(2), {}), reshape(call.input(3), {}));
}

/// The values of the first input that the second lacks, and their positions.
Results listDifference(const Call& call)
{
    expectRank(call, 0, 1);
    const auto [values, unwanted] = std::pair(call.integers(0), call.integers(1));
    const std::set excluded(unwanted.begin(), unwanted.end());
    Integers kept;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        if (!excluded.contains(values[i]))
            kept.push_back(i);
    }
    const auto positions = onHost(call, kept, {std::ssize(kept)}, namedType(call, "out_idx", DType::Int32));
    return {take(call.input(0), positions, 0), positions};
}

/// How many of each sorted row come before each of that row's values.
Tensor placesInRows(const Call& call, BinaryOp comesBefore)
{
    expectRank(call, 0, 2);
    expectRank(call, 1, 2);
    const auto isBefore = binary(comesBefore, unsqueeze(call.input(0), {1}), unsqueeze(call.input(1), {2}));
    return sum(cast(isBefore, namedType(call, "out_type", DType::Int32)), {2});
}

Results sparseToDense(const Call& call, const OnnxRule& scatterAt)
{
    const auto& indices = call.input(0);
    const auto blank = broadcastTo(reshape(call.input(3), {}), call.integers(1));
    return scatterAt(
        call, {blank, indices.rank() < 2 ? reshape(indices, {indices.size(), 1}) : indices, call.input(2)});
}

/// A sparse tensor's coordinates under another shape, and that shape.
Results sparseReshape(const Call& call)
{
    const auto from = call.integers(1);
    const auto to = reshape(full(from, 0, DType::Bool, call.backend().host()), call.integers(2)).shape();
    const auto count = call.input(0).size(0);
    expectShape(call, 0, {count, std::ssize(from)});
    const auto given = call.integers(0);
    Integers coordinates;
    for (std::int64_t row = 0; row < count; ++row) {
        std::int64_t position = 0;
        for (std::size_t axis = 0; axis < from.size(); ++axis) {
            const auto index = given[row * from.size() + axis];
            if (index < 0 || index >= from[axis])
                fail("the index {} lies outside {}", index, shapeText(from));
            position = position * from[axis] + index;
        }
        std::ranges::copy(indexOf(position, to), std::back_inserter(coordinates));
    }
    return {onHost(call, coordinates, {count, std::ssize(to)}, DType::Int64),
        onHost(call, to, {std::ssize(to)}, DType::Int64)};
}

constexpr std::pair<const char*, const char*> scatterReductions[]{{"TensorScatterAdd", "add"},
    {"TensorScatterMax", "max"}, {"TensorScatterMin", "min"}, {"TensorScatterUpdate", "none"}};

} // namespace

void addIndexing(Table& table)
{
    const auto scatterAt = table.borrow("ScatterND");
    for (const auto& [name, reduction] : scatterReductions) {
        table.add(name, [scatterAt, reduction = reduction](const Call& call) {
            return scatterAt(call, allInputs(call), {{"reduction", reduction}});
        });
    }
    const auto scatterOnZeros = [scatterAt](const Call& call) {
        const auto zeros = full(call.integers(2), 0, call.input(1).dtype(), call.backend());
        return scatterAt(call, {zeros, call.input(0), call.input(1)}, {{"reduction", "add"}});
    };
    const auto distinct = [rule = table.borrow("Unique")](const Call& call) {
        const auto found = rule(call, {call.input(0)}, {{"sorted", std::int64_t{0}}});
        return Results{found[0], cast(found[2], namedType(call, "out_idx", DType::Int32))};
    };
    const auto coordinates = [rule = table.borrow("NonZero")](
                                 const Call& call) { return transpose(rule(call, {call.input(0)})[0]); };
    table.add("Gather", gathered, {.kind = OpKind::Lookup, .takesWeights = true});
    table.add("GatherNd", [rule = table.borrow("GatherND")](const Call& call) { return rule(call, allInputs(call)); },
        {.formula = "Gather", .takesWeights = true});
    table.add("GatherV2", gathered, {.kind = OpKind::Lookup, .hostInputs = {2}, .takesWeights = true});
    table.add("ListDiff", listDifference, {.hostInputs = {0, 1}, .mapsFloats = false, .onHost = true});
    table.add("LowerBound", [](const Call& call) { return placesInRows(call, BinaryOp::Less); }, {.mapsFloats = false});
    table.add("OneHot", oneHotOf, {.hostInputs = {1}});
    table.add("ScatterNd", scatterOnZeros, {.hostInputs = {2}});
    table.add("SparseReshape", sparseReshape, {.hostInputs = {0, 1, 2}, .mapsFloats = false, .onHost = true});
    table.add(
        "SparseToDense", [scatterAt](const Call& call) { return sparseToDense(call, scatterAt); }, {.hostInputs = {1}});
    table.add("Unique", distinct, {.hostInputs = {0}, .onHost = true});
    table.add(
        "UpperBound", [](const Call& call) { return placesInRows(call, BinaryOp::LessEqual); }, {.mapsFloats = false});
    table.add("Where", coordinates,
        {.formula = &formulas::chainRule, .hostInputs = {0}, .mapsFloats = false, .onHost = true});
}

} // namespace tensorscope::tensorflow
