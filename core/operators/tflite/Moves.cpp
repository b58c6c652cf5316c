#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"

// The operators that make, move and pick cells.
namespace tensorscope::tflite {
namespace {

Tensor reshaped(const Call& call)
{
    const bool isGiven = call.hasInput(1) && call.input(1).rank() == 1;
    auto shape = isGiven ? call.integers(1) : call.attribute("new_shape", Shape());
    // Old converters write a scalar's shape so.
    if (!isGiven && shape == Shape{0})
        shape.clear();
    if (call.attribute("is_complex", false))
        shape.push_back(2);
    return reshape(call.input(0), shape);
}

Tensor joined(const Call& call)
{
    return withFusedActivation(call, concat(allInputs(call), call.attribute("axis", 0)));
}

/// Only parts of uint8 may have other scales than the whole.
Tensor joinedIntegers(const Call& call)
{
    const auto y = outputEncoding(call);
    auto parts = allInputs(call);
    for (int input = 0; input < std::ssize(parts); ++input) {
        const auto x = inputEncoding(call, input);
        if (x.dtype != DType::UInt8 || (x.scale == y.scale && x.zeroPoint == y.zeroPoint))
            continue;
        const auto factor = x.scale * (1 / y.scale);
        const auto rescaled = [&](const Tensor& all) {
            return y.stored(
                roundedAway(cast(all, DType::Float32) * factor + static_cast<float>(-x.zeroPoint) * factor));
        };
        parts[input] = lookedUp(tableOf(x.dtype, rescaled, call.backend()), parts[input]);
    }
    return concat(parts, call.attribute("axis", 0));
}

/// For an operator that fills in zeros.
Results aroundZeroPoint(const Compute& compute, const Call& call)
{
    const auto y = outputEncoding(call);
    auto inputs = allInputs(call);
    inputs[0] = cast(inputs[0], DType::Int32) - y.zeroPoint;
    return y.stored(computedWith(compute, call, inputs)[0]);
}

Results paddedIntegers(const Compute& compute, const Call& call)
{
    const auto y = outputEncoding(call);
    const auto fill = call.hasInput(2) ? call.input(2) : full({}, y.zeroPoint, y.dtype, call.backend());
    return computedWith(compute, call, std::array{call.input(0), call.input(1), fill});
}

Results stridedSlice(const Compute& compute, const Call& call)
{
    if (!call.attribute("offset", false))
        return compute(call);
    return computedWith(
        compute, call, std::array{call.input(0), call.input(1), call.input(1) + call.input(2), call.input(3)});
}

Results gathered(const Compute& compute, const Call& call)
{
    const auto axis = tensorflow::onHost(call, {call.attribute("axis", 0)}, {});
    return computedWith(compute, call, std::array{call.input(0), call.input(1), axis});
}

/// Quantised rows come as floats, unless the output is quantised too.
Tensor embeddingLookup(const Call& call)
{
    const auto& table = call.input(1);
    const auto ids = onnx::checkedIndices(call.input(0), table.size(0));
    if (!hasScales(call.layer(), "input1") || !isFloating(outputType(call)))
        return take(table, ids, 0);
    const auto scales = spreadScales(call, 1, table).first;
    return cast(take(table, ids, 0), DType::Int8)
        * (scales.rank() > 0 && scales.size(0) > 1 ? take(scales, ids, 0) : scales);
}

/// A start is moved so that the update fits.
Tensor updatedSlice(const Call& call)
{
    const auto& x = call.input(0);
    auto update = call.input(1);
    expectShape(call, 2, {std::ssize(x.shape())});
    expectRank(call, 1, x.rank());
    auto places = full({}, 0, DType::Int64, call.backend());
    for (std::int64_t axis = 0; axis < std::ssize(x.shape()); ++axis) {
        const auto room = x.size(axis) - update.size(axis);
        if (room < 0)
            fail("an update of {} does not fit in {}", shapeText(update.shape()), shapeText(x.shape()));
        const auto start = clip(narrow(call.input(2), 0, axis, 1), 0, static_cast<double>(room));
        places = places * static_cast<double>(x.size(axis))
            + alignedAt(arange(update.size(axis), DType::Int64, call.backend()) + start, axis, x.rank());
    }
    return reshape(
        scatter(reshape(x, {x.size()}), reshape(places, {update.size()}), reshape(update, {update.size()}), 0),
        x.shape());
}

Tensor reversedSequences(const Call& call)
{
    const auto& x = call.input(0);
    const auto time = call.attribute("seq_dim", 0);
    const auto batch = call.attribute("batch_dim", 0);
    expectShape(call, 1, {x.size(batch)});
    const auto steps =
        alignedAt(arange(x.size(time), DType::Int64, call.backend()), resolveAxis(time, x.rank()), x.rank());
    const auto lengths = alignedAt(call.input(1), resolveAxis(batch, x.rank()), x.rank());
    return gather(x, broadcastTo(where(less(steps, lengths), lengths - 1 - steps, steps), x.shape()), time);
}

Tensor withDiagonal(const Call& call, const Tensor& matrices, const Tensor& diagonals)
{
    const auto rows = matrices.size(-2);
    const auto isOnIt = equal(unsqueeze(arange(rows, DType::Int32, call.backend()), {1}),
        arange(matrices.size(-1), DType::Int32, call.backend()));
    Shape after(diagonals.rank());
    after[resolveAxis(-1, after.size())] = rows - diagonals.size(-1);
    return where(isOnIt, unsqueeze(pad(diagonals, Shape(after.size()), after), {-1}), matrices);
}

Tensor diagonalMatrices(const Call& call)
{
    const auto& x = call.input(0);
    return withDiagonal(call, full({x.size(-1), x.size(-1)}, 0, x.dtype(), call.backend()), x);
}

Tensor buckets(const Call& call)
{
    const auto bounds = Data::of(call.attribute("boundaries", std::vector<double>())).converted(DType::Float32);
    return sum(
        cast(lessEqual(Tensor::from(bounds, call.backend()), unsqueeze(call.input(0), {-1})), DType::Int32), {-1});
}

using Twins = std::pair<const char*, const char*>;

constexpr Twins movers[]{{"BATCH_TO_SPACE_ND", "BatchToSpaceND"}, {"BROADCAST_TO", "BroadcastTo"},
    {"DENSIFY", "Identity"}, {"DEPTH_TO_SPACE", "DepthToSpace"}, {"EXPAND_DIMS", "ExpandDims"},
    {"GATHER_ND", "GatherNd"}, {"MIRROR_PAD", "MirrorPad"}, {"PACK", "Pack"}, {"REVERSE_V2", "ReverseV2"},
    {"SLICE", "Slice"}, {"SPACE_TO_DEPTH", "SpaceToDepth"}, {"SPLIT", "Split"}, {"SPLIT_V", "SplitV"},
    {"SQUEEZE", "Squeeze"}, {"TILE", "Tile"}, {"TRANSPOSE", "Transpose"}, {"UNPACK", "Unpack"}};

constexpr Twins makers[]{{"BROADCAST_ARGS", "BroadcastArgs"}, {"FILL", "Fill"}, {"ONE_HOT", "OneHot"},
    {"RANGE", "Range"}, {"RANK", "Rank"}, {"SCATTER_ND", "ScatterNd"}, {"SHAPE", "Shape"},
    {"SPARSE_TO_DENSE", "SparseToDense"}, {"UNIQUE", "Unique"}, {"WHERE", "Where"}, {"ZEROS_LIKE", "ZerosLike"}};

} // namespace

void addMoves(Table& table)
{
    for (const auto& [name, op] : movers)
        table.adoptForAllTypes(name, op);
    for (const auto& [name, op] : makers)
        table.adoptForAllTypes(name, op, false);
    const auto add = [&](const char* name, const Compute& compute, Traits traits) {
        traits.keepsScale = true;
        table.add(name, compute, std::move(traits), compute);
    };
    using Adapter = Results (*)(const Compute&, const Call&);
    const auto through = [&](Adapter adapter, const char* op) -> Compute {
        return [adapter, compute = table.inTensorFlow(op).compute](const Call& call) { return adapter(compute, call); };
    };
    for (const auto& [name, op, adapter] :
        {std::tuple("PAD", "Pad", &paddedIntegers), std::tuple("PADV2", "PadV2", &paddedIntegers),
            std::tuple("SPACE_TO_BATCH_ND", "SpaceToBatchND", &aroundZeroPoint)}) {
        auto entry = table.inTensorFlow(op);
        entry.keepsScale = true;
        table.add(name, entry.compute, entry, through(adapter, op));
    }
    table.add("BUCKETIZE", buckets, {.mapsFloats = false});
    table.add("CONCATENATION", joined, {.kind = OpKind::Concatenation}, joinedIntegers);
    table.add("EMBEDDING_LOOKUP", embeddingLookup,
        {.kind = OpKind::Lookup, .formula = &formulas::embedding, .table = 1, .takesWeights = true}, embeddingLookup);
    table.add("MATRIX_DIAG", diagonalMatrices);
    table.add("MATRIX_SET_DIAG", [](const Call& call) { return withDiagonal(call, call.input(0), call.input(1)); });
    add("DYNAMIC_UPDATE_SLICE", updatedSlice, {});
    add("GATHER", through(gathered, "GatherV2"), table.inTensorFlow("Gather"));
    add("RESHAPE", reshaped, table.inTensorFlow("Reshape"));
    add("REVERSE_SEQUENCE", reversedSequences, {});
    add("STRIDED_SLICE", through(stridedSlice, "StridedSlice"), table.inTensorFlow("StridedSlice"));
}

} // namespace tensorscope::tflite
