#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Windows.h"

namespace tensorscope::aten {
namespace {

Window windowOfSize(const Arguments& a, const Shape& size)
{
    const auto axes = size.size();
    Window window{size, a.perAxis("stride", axes, {1}), a.perAxis("dilation", axes, {1})};
    if (!attributeIn<std::string>(a.call().layer().attributes, "padding")) {
        window.padBefore = window.padAfter = a.perAxis("padding", axes, {0});
        return window;
    }
    const bool keepsSize = a.choice("padding", {"valid", "same"}) == "same";
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const auto total = keepsSize ? window.span(axis) - 1 : 0;
        window.padBefore.push_back(total / 2);
        window.padAfter.push_back(total - total / 2);
    }
    return window;
}

Tensor convolved(const Arguments& a, bool isTransposed)
{
    const auto weight = a.tensor("weight");
    auto window = windowOfSize(a, sizesBetween(weight.shape(), 2, weight.rank()));
    const auto x = batched(expectFloating(a.self()), weight.rank());
    const auto bias = a.optionalTensor("bias");
    const auto groups = a.integer("groups", 1);
    if (!isTransposed)
        return unbatchedLike(conv(x, weight, bias, window, groups), a.self());
    for (std::size_t axis = 0; const auto extra : a.perAxis("output_padding", window.size.size(), {0}))
        window.padAfter[axis++] -= extra;
    return unbatchedLike(convTranspose(x, weight, bias, window, groups), a.self());
}

void refineDirection(const Layer& layer, Traits& traits)
{
    traits.formula = flagIn(layer, "transposed") ? "ConvTranspose" : "Conv";
}

/// Where each window reads a plane that has its padding round it.
struct Patches {
    Patches(const Arguments& a, const Shape& plane)
    {
        auto window = windowOfSize(a, a.perAxis("kernel_size", 2));
        if (std::ranges::count(window.strides, 0) + std::ranges::count(window.size, 0) > 0)
            fail("a window's size and strides cannot be 0");
        const auto counts = onnx::windowCounts(window, plane);
        margins = {0, 0, window.padBefore[0], window.padBefore[1]};
        padded = {plane[0] + 2 * margins[2], plane[1] + 2 * margins[3]};
        window.padBefore = {0, 0};
        positions = onnx::tapPositions(window, counts, 0, a.backend()) * static_cast<double>(padded[1])
            + onnx::tapPositions(window, counts, 1, a.backend());
    }

    Shape margins;
    Shape padded;
    Tensor positions; ///< [taps, windows]
};

Tensor unfolded(const Arguments& a)
{
    const auto x = batched(a.self(), 4);
    const Patches patches(a, {x.size(2), x.size(3)});
    const auto planes =
        reshape(pad(x, patches.margins, patches.margins), {x.size(0), x.size(1), elementCount(patches.padded)});
    const auto columns = reshape(take(planes, patches.positions, 2),
        {x.size(0), x.size(1) * patches.positions.size(0), patches.positions.size(1)});
    return a.self().rank() == 3 ? squeeze(columns, {0}) : columns;
}

Tensor folded(const Arguments& a)
{
    const auto columns = batched(a.self(), 3);
    const Patches patches(a, a.perAxis("output_size", 2));
    const Shape lines{columns.size(0), columns.size(1) / patches.positions.size(0), patches.positions.size()};
    const auto empty = full({lines[0], lines[1], elementCount(patches.padded)}, 0, columns.dtype(), a.backend());
    const auto sums = scatter(
        empty, broadcastTo(reshape(patches.positions, {-1}), lines), reshape(columns, lines), 2, ScatterOp::Add);
    const Shape cuts{0, 0, -patches.margins[2], -patches.margins[3]};
    const auto planes = pad(reshape(sums, {lines[0], lines[1], patches.padded[0], patches.padded[1]}), cuts, cuts);
    return a.self().rank() == 2 ? squeeze(planes, {0}) : planes;
}

} // namespace

void addConvolutions(Table& table)
{
    using A = const Arguments&;
    constexpr auto kind = OpKind::Convolution;
    table.add("conv1d conv2d conv3d(self weight bias stride padding dilation groups)",
        [](A a) { return convolved(a, false); }, {.kind = kind, .formula = "Conv"});
    table.add("conv_transpose1d conv_transpose2d conv_transpose3d"
              "(self weight bias stride padding output_padding groups dilation)",
        [](A a) { return convolved(a, true); }, {.kind = kind, .formula = "ConvTranspose"});
    table.add("convolution(self weight bias stride padding dilation transposed output_padding groups)",
        [](A a) { return convolved(a, a.flag("transposed")); }, {.kind = kind, .refine = refineDirection});
    table.add("im2col(self kernel_size dilation padding stride)", unfolded, {.formula = "Gather"});
    table.add("col2im(self output_size kernel_size dilation padding stride)", folded);
}

} // namespace tensorscope::aten
