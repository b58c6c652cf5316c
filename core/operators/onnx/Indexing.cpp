#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

/// The mean of each element and its updates. Integers round down.
Tensor scatterMean(const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis)
{
    const auto wide = isFloating(x.dtype()) ? widened(x) : cast(x, isSigned(x.dtype()) ? DType::Int64 : DType::UInt64);
    const auto sums = scatter(wide, indices, updates, axis, ScatterOp::Add);
    const auto counts = scatter(fullLike(wide, 1), indices, fullLike(updates, 1), axis, ScatterOp::Add);
    return cast((isFloating(x.dtype()) ? sums : sums - binary(BinaryOp::Modulo, sums, counts)) / counts, x.dtype());
}

Tensor scatterWithReduction(
    const Call& call, const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis)
{
    const auto name = choice(call, "reduction", {"none", "add", "mul", "max", "min", "mean"});
    if (name == "mean")
        return scatterMean(x, indices, updates, axis);
    auto op = ScatterOp::Replace;
    if (name == "add" || name == "mul")
        op = name == "add" ? ScatterOp::Add : ScatterOp::Multiply;
    else if (name == "max" || name == "min")
        op = name == "max" ? ScatterOp::Maximum : ScatterOp::Minimum;
    return scatter(x, indices, updates, axis, op);
}

Tensor scatterElements(const Call& call)
{
    return scatterWithReduction(call, call.input(0), call.input(1), call.input(2), call.attribute("axis", 0));
}

/// x with the axes that some coordinates address as one, and the places along it.
struct Addressed {
    Tensor rows; ///< [batch, addressed, rest]
    Tensor places; ///< [batch, picks, rest]
    Shape picked; ///< the shape of what the coordinates pick
};

Addressed address(const Tensor& x, const Tensor& coordinates, std::int64_t batchAxes)
{
    const auto depth = coordinates.size(-1);
    if (batchAxes < 0 || batchAxes >= std::ssize(coordinates.shape()) || batchAxes + depth > std::ssize(x.shape())
        || sizesBetween(x.shape(), 0, batchAxes) != sizesBetween(coordinates.shape(), 0, batchAxes))
        fail("indices of {} do not fit data of {}", shapeText(coordinates.shape()), shapeText(x.shape()));
    const auto end = static_cast<std::size_t>(batchAxes + depth);
    auto picked = sizesBetween(coordinates.shape(), 0, coordinates.rank() - 1);
    auto places = full(picked, 0, DType::Int64, coordinates.backend());
    for (std::int64_t i = 0; i < depth; ++i) {
        // Looking a coordinate up both checks its range and counts a negative one from the end.
        const auto size = x.size(batchAxes + i);
        const auto coordinate =
            take(arange(size, DType::Int64, x.backend()), squeeze(narrow(coordinates, -1, i, 1), {-1}), 0);
        places = i == 0 ? coordinate : places * static_cast<double>(size) + coordinate;
    }
    const auto batch = countBetween(x.shape(), 0, batchAxes);
    const auto picks = countBetween(picked, batchAxes, picked.size());
    const auto rest = countBetween(x.shape(), end, x.rank());
    std::ranges::copy(sizesBetween(x.shape(), end, x.rank()), std::back_inserter(picked));
    return {reshape(x, {batch, countBetween(x.shape(), batchAxes, end), rest}),
        broadcastTo(reshape(places, {batch, picks, 1}), {batch, picks, rest}), picked};
}

Tensor gatherByCoordinates(const Call& call)
{
    const auto [rows, places, picked] = address(call.input(0), call.input(1), call.attribute("batch_dims", 0));
    return reshape(gather(rows, places, 1), picked);
}

Tensor scatterByCoordinates(const Call& call)
{
    const auto [rows, places, picked] = address(call.input(0), call.input(1), 0);
    const auto updates = reshape(broadcastTo(call.input(2), picked), places.shape());
    return reshape(scatterWithReduction(call, rows, places, updates, 1), call.input(0).shape());
}

Tensor triangle(const Call& call)
{
    const auto& x = call.input(0);
    const auto rows = unsqueeze(arange(x.size(-2), DType::Int64, call.backend()), {1});
    const auto diagonals = arange(x.size(-1), DType::Int64, call.backend()) - rows;
    const double k = call.hasInput(1) ? numberInput(call, 1) : 0;
    return where(call.attribute("upper", true) ? greaterEqual(diagonals, k) : lessEqual(diagonals, k), x, 0);
}

/// The row-major positions of what is not zero.
Integers positionsOfTruth(const Tensor& x)
{
    const auto truth = cast(x, DType::Bool).toData();
    const auto values = truth.values<bool>();
    Integers positions;
    for (std::int64_t i = 0; i < truth.size(); ++i) {
        if (values[i])
            positions.push_back(i);
    }
    return positions;
}

Tensor nonZero(const Call& call)
{
    const auto& shape = call.input(0).shape();
    const auto positions = positionsOfTruth(call.input(0));
    const auto strides = contiguousStrides(shape);
    Integers coordinates;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        for (const auto position : positions)
            coordinates.push_back(position / strides[axis] % shape[axis]);
    }
    return Tensor::from(Data::of(coordinates, {std::ssize(shape), std::ssize(positions)}), call.backend().host());
}

Tensor compress(const Call& call)
{
    const auto& x = call.input(0);
    const auto kept = Tensor::from(Data::of(positionsOfTruth(call.input(1))), call.backend());
    return take(call.hasAttribute("axis") ? x : reshape(x, {x.size()}), kept, call.attribute("axis", 0));
}

void chooseScatterFormula(const Layer& layer, Traits& traits)
{
    if (attributeIn<std::string>(layer.attributes, "reduction").value_or("none") != "none")
        traits.formula = &formulas::chainRule;
}

} // namespace

void addIndexing(Table& table)
{
    table.add("Compress", compress, {.hostInputs = {1}});
    table.add("Gather", [](const Call& call) { return take(call.input(0), call.input(1), call.attribute("axis", 0)); },
        {.kind = OpKind::Lookup});
    table.add("GatherElements",
        [](const Call& call) { return gather(call.input(0), call.input(1), call.attribute("axis", 0)); },
        {.formula = "Gather", .keepsScale = true});
    table.add("GatherND", gatherByCoordinates, {.formula = "Gather", .keepsScale = true});
    table.add("NonZero", nonZero, {.hostInputs = {0}, .mapsFloats = false, .onHost = true});
    table.add("Scatter", scatterElements);
    table.add("ScatterElements", scatterElements, {.refine = chooseScatterFormula});
    table.add("ScatterND", scatterByCoordinates, {.placesValues = true});
    table.add("Trilu", triangle, {.hostInputs = {1}, .placesValues = true});
}

} // namespace tensorscope::onnx
