#include "core/graph/LowBits.h"
#include "core/operators/microsoft/Families.h"
#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/onnx/Quantised.h"
#include "core/operators/onnx/Recurrences.h"
#include "core/tensor/Backend.h"
#include "core/tensor/Packed.h"

namespace tensorscope::microsoft {
namespace {

Tensor qGemm(const Call& call)
{
    const auto a = call.attribute("transA", false) ? transpose(call.input(0)) : call.input(0);
    const auto b = call.attribute("transB", false) ? transpose(call.input(3)) : call.input(3);
    if (a.rank() != 2 || b.rank() != 2)
        fail("expected two matrices, but got {} and {}", shapeText(a.shape()), shapeText(b.shape()));
    const auto sums = plusInput(onnx::integerProduct(a, call.optionalInput(2), b, call.optionalInput(5)), call, 6);
    const auto scale = onnx::requiredScalar(call, 1) * call.attribute("alpha", 1.0) * onnx::perColumn(b, call.input(4));
    if (!call.hasInput(7))
        return sums * scale;
    return onnx::roundedTo(
        call.input(8).dtype(), sums * (scale / onnx::requiredScalar(call, 7)), onnx::scalarInput(call, 8));
}

Tensor matMulIntegerToFloat(const Call& call)
{
    const auto& a = call.input(0);
    const auto& b = call.input(1);
    const auto sums = onnx::integerProduct(a, call.optionalInput(4), b, call.optionalInput(5));
    // An optimiser takes the two scales from a product, in either order, so they only have to broadcast.
    const auto scale = onnx::widened(call.input(2)) * call.input(3);
    return cast(plusInput(sums * scale, call, 6), call.input(2).dtype());
}

Tensor dynamicQuantizeMatMul(const Call& call)
{
    const auto a = onnx::dynamicallyQuantised(call.input(0));
    const auto& b = call.input(1);
    const auto sums = onnx::integerProduct(a[0], a[2], b, call.optionalInput(3));
    return plusInput(sums * (a[1] * onnx::perColumn(b, call.input(2))), call, 4);
}

/// As ONNX Runtime has it, the whole input is quantised at once, and the hidden state at each step.
Results dynamicQuantizeLstm(const Call& call)
{
    constexpr std::size_t lstmInputs = 8;
    std::vector<Tensor> inputs;
    for (std::size_t i = 0; i < lstmInputs; ++i)
        inputs.push_back(i == 1 || i == 2 ? transpose(call.input(i)) : call.optionalInput(i));
    const auto product = [&](const Tensor& x, std::size_t weight, std::int64_t direction) {
        const auto share = [&](std::size_t input) { return squeeze(narrow(call.input(input), 0, direction, 1), {0}); };
        const auto scale = lstmInputs + 2 * (weight - 1);
        const auto a = onnx::dynamicallyQuantised(x);
        const auto b = share(weight);
        return onnx::integerProduct(a[0], a[2], b, share(scale + 1)) * (a[1] * onnx::perColumn(b, share(scale)));
    };
    return onnx::lstmWith(Call(call.layer(), inputs, call.backend()), product);
}

/// The first `count` numbers of so many bits in each row of bytes, lowest bits first.
Tensor unpackedBits(const Tensor& bytes, std::int64_t rows, std::int64_t count, std::int64_t bits)
{
    if (bytes.dtype() != DType::UInt8 || bytes.size() % rows != 0 || bytes.size() / rows * (8 / bits) < count) {
        fail("{} {} cannot hold {} rows of {} numbers of {} bits", nameOf(bytes.dtype()), shapeText(bytes.shape()),
            rows, count, bits);
    }
    const auto shifts = arange(8 / bits, DType::UInt8, bytes.backend()) * static_cast<double>(bits);
    const auto shifted = binary(BinaryOp::ShiftRight, reshape(bytes, {rows, -1, 1}), shifts);
    const auto numbers = binary(BinaryOp::And, shifted, static_cast<double>((1U << static_cast<unsigned>(bits)) - 1));
    return cast(narrow(reshape(numbers, {rows, -1}), 1, 0, count), DType::Float32);
}

Tensor matMulNBits(const Call& call)
{
    refuseAttribute(call, "weight_prepacked");
    const auto depth = call.required<std::int64_t>("K");
    const auto columns = call.required<std::int64_t>("N");
    const auto blockSize = call.required<std::int64_t>("block_size");
    const auto bits = call.attribute("bits", 4);
    if (bits != 2 && bits != 4 && bits != 8)
        throw Unsupported(fmt::format("weights of {} bits are not supported, only of 2, 4 or 8", bits));
    if (depth < 1 || columns < 1 || blockSize < 1)
        fail("K, N and block_size must be at least 1, but are {}, {} and {}", depth, columns, blockSize);
    const auto blocks = (depth - 1) / blockSize + 1;

    const auto& bytes = call.input(1);
    const auto byBlock = [&](const Tensor& x) { return onnx::widened(reshape(x, {columns, blocks})); };
    const auto scales = byBlock(call.input(2));
    const auto given = call.optionalInput(3);
    const auto zeroPoints = !given  ? fullLike(scales, 1U << static_cast<unsigned>(bits - 1))
        : isFloating(given.dtype()) ? byBlock(given)
                                    : unpackedBits(given, columns, blocks, bits);
    const auto spelledOut = [&] {
        const auto steps = unpackedBits(bytes, columns, depth, bits);
        const auto spread = [&](const Tensor& table) {
            return call.hasInput(4) ? take(table, narrow(call.input(4), 0, 0, depth), 1)
                                    : onnx::spreadOver(steps, table, 1, blockSize);
        };
        return (steps - spread(zeroPoints)) * spread(scales);
    };
    const auto& x = call.input(0);
    const bool isInBlocks = !call.hasInput(4) && promote(scales.dtype(), zeroPoints.dtype()) == DType::Float32
        && blockSize % groupValues == 0 && bytes.dtype() == DType::UInt8
        && bytes.size() / columns * 8 / bits == blocks * blockSize && bytes.size() % columns == 0 && bytes.offset() == 0
        && x.rank() > 0 && x.size(-1) == depth && call.backend().info().kind != DeviceKind::Meta;
    if (!isInBlocks)
        return cast(plusInput(matmul(x, transpose(spelledOut())), call, 5), x.dtype());

    const auto pairs = concat({unsqueeze(scales, {2}), unsqueeze(-zeroPoints * scales, {2})}, 2);
    const auto type = bits == 2 ? BlockType::Bits2 : bits == 4 ? BlockType::Bits4 : BlockType::Bits8;
    auto weight = packedWeight({type, contiguous(reshape(bytes, {columns, -1}).to(call.backend())),
        contiguous(pairs.detached().to(call.backend()))});
    // The last block is filled up.
    const auto filled = [&](const Tensor& y) {
        Shape after(y.rank());
        after.back() = blocks * blockSize - depth;
        return after.back() == 0 ? y : pad(y, Shape(y.rank()), after);
    };
    if (pairs.node())
        weight = weight.withNode(filled(spelledOut()).node());
    return cast(plusInput(matmul(filled(x), transpose(weight)), call, 5), x.dtype());
}

/// The same along a tensor's last axis.
Tensor unpackedAlongLast(const Tensor& bytes, std::int64_t count, std::int64_t bits)
{
    auto shape = bytes.shape();
    shape.back() = count;
    return bytes.size() == 0 ? full(shape, 0, DType::Float32, bytes.backend())
                             : reshape(unpackedBits(bytes, bytes.size() / bytes.size(-1), count, bits), shape);
}

/// Only what is gathered is dequantised.
Tensor gatherBlockQuantized(const Call& call)
{
    const auto& table = call.input(0);
    const auto axisOf = [&](const char* name, int usual) {
        return static_cast<std::int64_t>(resolveAxis(call.attribute(name, usual), table.rank()));
    };
    const auto axis = axisOf("gather_axis", 0);
    const auto blocked = axisOf("quantize_axis", 1);
    const auto last = std::ssize(table.shape()) - 1;
    const bool isInBytes = lowBitTypeOf(call.layer()) == nullptr;
    const auto bits = isInBytes ? call.attribute("bits", 4) : 8;
    if (isInBytes && (table.dtype() != DType::UInt8 || (bits != 2 && bits != 4 && bits != 8)))
        fail("a table of {} cannot hold numbers of {} bits", nameOf(table.dtype()), bits);
    if (bits < 8 && (axis == last || blocked != last))
        throw Unsupported(
            "packed bytes are supported only with blocks along the last axis, and a gather along another");
    auto whole = table.shape();
    whole.back() *= 8 / bits;
    const auto stated = call.attribute("block_size", 128);
    const auto blockSize = std::max<std::int64_t>(stated == 0 ? whole[blocked] : stated, 1);
    auto blocks = whole;
    blocks[blocked] = whole[blocked] == 0 ? 0 : (whole[blocked] - 1) / blockSize + 1;

    // An index that is out of range gives zeros.
    const auto given = reshape(cast(call.input(1), DType::Int64), {call.input(1).size()});
    const auto counted = where(less(given, 0), given + static_cast<double>(whole[axis]), given);
    const auto rows = clip(counted, 0, static_cast<double>(whole[axis] - 1));
    auto steps = take(table.detached(), rows, axis);
    steps = bits < 8 ? unpackedAlongLast(steps, whole.back(), bits) : cast(steps, DType::Float32);
    const auto ofRows = [&](const Tensor& parameter) {
        return take(
            parameter, axis == blocked ? binary(BinaryOp::Divide, rows, static_cast<double>(blockSize)) : rows, axis);
    };
    const auto spread = [&](const Tensor& x) {
        return axis == blocked ? x : onnx::spreadOver(steps, x, blocked, blockSize);
    };
    if (call.hasInput(3)) {
        const auto zeroPoints = bits < 8 ? unpackedAlongLast(ofRows(call.input(3)), blocks.back(), bits)
                                         : ofRows(broadcastTo(call.input(3), blocks));
        steps = steps - spread(cast(zeroPoints, DType::Float32));
    } else if (isInBytes) {
        steps = steps - static_cast<double>(1U << static_cast<unsigned>(bits - 1));
    }
    const auto real = steps * spread(onnx::widened(ofRows(broadcastTo(call.input(2), blocks))));
    whole.insert(whole.erase(whole.begin() + axis), call.input(1).shape().begin(), call.input(1).shape().end());
    const auto isInRange = onnx::alignedAt(equal(rows, counted), axis, real.rank());
    return reshape(cast(where(isInRange, real, 0), call.input(2).dtype()), whole);
}

void findAxisOfWeightScales(const Layer& layer, Traits& traits)
{
    traits.quantised[1].axis = numberIn(layer, "transB") == 0 ? -1 : 0;
}

} // namespace

void addQuantisedProducts(Table& table)
{
    table.add(
        "DynamicQuantizeLSTM", dynamicQuantizeLstm, {.kind = OpKind::Recurrence, .states = {5, 6}, .quantises = true});
    table.add("DynamicQuantizeMatMul", dynamicQuantizeMatMul,
        {.kind = OpKind::MatrixProduct, .quantised = {{1, 2, 3}}, .quantises = true});
    table.add("GatherBlockQuantized", gatherBlockQuantized, {.kind = OpKind::Lookup, .quantises = true});
    table.add("MatMulIntegerToFloat", matMulIntegerToFloat,
        {.kind = OpKind::MatrixProduct, .quantised = {{0, 2, 4}, {1, 3, 5}}});
    table.add("MatMulNBits", matMulNBits, {.kind = OpKind::MatrixProduct, .quantises = true});
    table.add("QGemm", qGemm,
        {.kind = OpKind::MatrixProduct,
            .quantised = {{0, 1, 2}, {3, 4, 5}, {6, 4, QuantisedSlot::absent, -1, 1}, {QuantisedSlot::output(0), 7, 8}},
            .refine = findAxisOfWeightScales});
}

} // namespace tensorscope::microsoft
