#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Windows.h"
#include <algorithm>

namespace tensorscope::onnx {
namespace {

Tensor scaled(const Tensor& x, double factor)
{
    return factor == 1 ? x : x * factor;
}

Tensor gemm(const Call& call)
{
    const auto& a = call.input(0);
    const auto& b = call.input(1);
    // From version 29 on, the first may be a vector or a batch.
    if ((a.rank() != 2 && call.version() < 29) || b.rank() != 2)
        fail("expected two matrices, but got {} and {}", shapeText(a.shape()), shapeText(b.shape()));
    const auto product = matmul(call.attribute("transA", false) && a.rank() > 1 ? transpose(a) : a,
        call.attribute("transB", false) ? transpose(b) : b);
    auto result = scaled(product, call.attribute("alpha", 1.0));
    if (const auto beta = call.attribute("beta", 1.0); call.hasInput(2) && beta != 0)
        result = result + broadcastTo(scaled(call.input(2), beta), result.shape());
    return cast(result, product.dtype());
}

Shape kernelSize(const Call& call)
{
    const auto& weight = call.input(1);
    return call.attribute("kernel_shape", sizesBetween(weight.shape(), 2, weight.rank()));
}

Tensor convolution(const Call& call)
{
    return conv(call.input(0), call.input(1), call.optionalInput(2), paddedWindow(call, kernelSize(call)),
        call.attribute("group", 1));
}

Tensor transposedConvolution(const Call& call)
{
    const auto& x = call.input(0);
    auto window = statedWindow(call, kernelSize(call));
    const auto axes = window.size.size();
    const auto extra = perAxis(call, "output_padding", axes, 0);
    const auto mode = autoPad(call);
    auto wanted = call.attribute("output_shape", Shape{});
    if (wanted.size() == x.rank())
        wanted = sizesBetween(wanted, 2, x.rank());
    if (!wanted.empty() && (wanted.size() != axes || elementCount(wanted) == 0))
        fail("an output of {} does not fit an input of {}", shapeText(wanted), shapeText(x.shape()));
    for (std::size_t axis = 0; axis < axes; ++axis) {
        if (!wanted.empty() || mode.starts_with("SAME")) {
            const auto spread = elementCount(Shape{x.shape()[axis + 2], window.strides[axis]});
            const auto natural = spread - window.strides[axis] + extent(window, axis) + extra[axis];
            const auto excess = natural - (wanted.empty() ? spread : wanted[axis]);
            // An output that is larger than the natural one grows at its end.
            const auto cut = std::max<std::int64_t>(excess, 0);
            window.padBefore[axis] = mode == "SAME_UPPER" ? cut / 2 : cut - cut / 2;
            window.padAfter[axis] = excess - window.padBefore[axis];
        }
        window.padAfter[axis] -= extra[axis];
    }
    return convTranspose(x, call.input(1), call.optionalInput(2), window, call.attribute("group", 1));
}

Results causalConvolution(const Call& call)
{
    expectRank(call, 0, 3);
    expectRank(call, 1, 3);
    const auto& x = call.input(0);
    const auto dilation = call.attribute("dilation", 1);
    const auto memory = elementCount(Shape{call.input(1).size(2) - 1, dilation});
    expectShape(call, 3, {x.size(0), x.size(1), memory});
    const auto history = call.hasInput(3) ? concat({call.input(3), x}, 2) : pad(x, {0, 0, memory}, {0, 0, 0});
    const auto state = narrow(history, 2, x.size(2), memory);
    if (x.size() == 0)
        return {x, state};
    const auto sums =
        conv(widened(history), call.input(1), call.optionalInput(2), {.dilations = {dilation}}, x.size(1));
    const bool isPlain = choice(call, "activation", {"none", "silu", "swish"}) == "none";
    return {cast(isPlain ? sums : sums * sigmoid(sums), x.dtype()), state};
}

/// One product for each group, over the rows that chose it, so that no matrix is copied for a row.
Tensor groupedMatMul(const Call& call)
{
    expectRank(call, 1, 3);
    expectRank(call, 2, 2);
    const auto weights = call.attribute("transB", false) ? transpose(call.input(1)) : call.input(1);
    const auto [rows, picks] = std::array{call.input(2).size(0), call.input(2).size(1)};
    const auto& x = call.input(0);
    expectShape(call, 0, {rows, weights.size(1)});
    expectShape(call, 3, {weights.size(0), weights.size(2)});
    expectRoomForTable(call.backend(), {rows, picks});
    const auto chosen = wantsOnlyShapes(call) ? Integers(rows * picks) : call.integers(2);
    std::map<std::int64_t, Integers> members;
    for (std::int64_t i = 0; i < std::ssize(chosen); ++i) {
        if (chosen[i] < 0 || chosen[i] >= weights.size(0))
            fail("there is no group {} among {}", chosen[i], weights.size(0));
        members[chosen[i]].push_back(i);
    }
    const auto matrices = unstacked(weights);
    std::vector parts{full({0, weights.size(2)}, 0, x.dtype(), call.backend())};
    Integers places(chosen.size());
    std::int64_t done = 0;
    for (auto& [group, list] : members) {
        for (auto& member : list) {
            places[member] = done++;
            member /= picks;
        }
        const auto product = matmul(take(x, Tensor::from(Data::of(list), call.backend()), 0), matrices[group]);
        parts.push_back(call.hasInput(3) ? product + narrow(call.input(3), 0, group, 1) : product);
    }
    return take(concat(parts, 0), Tensor::from(Data::of(places, {rows, picks}), call.backend()), 0);
}

void chooseGemmFormula(const Layer& layer, Traits& traits)
{
    if (numberIn(layer, "alpha", 1) == 1 && numberIn(layer, "beta", 1) == 1 && numberIn(layer, "transA") == 0)
        traits.formula = numberIn(layer, "transB") == 0 ? &formulas::gemm : &formulas::gemmTransposed;
}

} // namespace

void addProducts(Table& table)
{
    table.add("CausalConvWithState", causalConvolution, {.kind = OpKind::Convolution});
    table.add("Conv", convolution, {.kind = OpKind::Convolution});
    table.add("ConvTranspose", transposedConvolution, {.kind = OpKind::Convolution});
    table.add("Gemm", gemm, {.kind = OpKind::MatrixProduct, .refine = chooseGemmFormula});
    table.add("GroupedMatMul", groupedMatMul, {.kind = OpKind::MatrixProduct});
    table.add("MatMul", [](const Call& call) { return matmul(call.input(0), call.input(1)); },
        {.kind = OpKind::MatrixProduct});
}

} // namespace tensorscope::onnx
