#include "core/operators/microsoft/Families.h"
#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/onnx/Quantised.h"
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

void findAxisOfWeightScales(const Layer& layer, Traits& traits)
{
    traits.quantised[1].axis = numberIn(layer, "transB") == 0 ? -1 : 0;
}

} // namespace

void addQuantisedProducts(Table& table)
{
    table.add("DynamicQuantizeMatMul", dynamicQuantizeMatMul,
        {.kind = OpKind::MatrixProduct, .quantised = {{1, 2, 3}}, .quantises = true});
    table.add("MatMulIntegerToFloat", matMulIntegerToFloat,
        {.kind = OpKind::MatrixProduct, .quantised = {{0, 2, 4}, {1, 3, 5}}});
    table.add("MatMulNBits", matMulNBits, {.kind = OpKind::MatrixProduct, .quantises = true});
    table.add("QGemm", qGemm,
        {.kind = OpKind::MatrixProduct,
            .quantised = {{0, 1, 2}, {3, 4, 5}, {6, 4, QuantisedSlot::absent, -1, 1}, {QuantisedSlot::output(0), 7, 8}},
            .refine = findAxisOfWeightScales});
}

} // namespace tensorscope::microsoft
