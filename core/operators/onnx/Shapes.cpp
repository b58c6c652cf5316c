#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

Tensor shapeOf(const Call& call)
{
    const auto& shape = call.input(0).shape();
    const auto rank = std::ssize(shape);
    const auto clamp = [&](std::int64_t axis) {
        return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const auto start = clamp(call.attribute("start", 0));
    const auto end = std::max(start, clamp(call.attribute("end", rank)));
    return Tensor::from(Data::of(sizesBetween(shape, start, end)), call.backend().host());
}

Tensor countOf(const Call& call)
{
    return Tensor::from(Data::of(Integers{call.input(0).size()}, {}), call.backend().host());
}

Tensor reshaped(const Call& call)
{
    const auto& x = call.input(0);
    auto shape = call.version() < 5 ? call.required<Integers>("shape") : call.integers(1);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 0 && !call.attribute("allowzero", false))
            shape[axis] = x.size(static_cast<std::int64_t>(axis));
    }
    return reshape(x, shape);
}

Tensor flatten(const Call& call)
{
    const auto& x = call.input(0);
    const auto axis = call.attribute("axis", 1);
    return flattened(x, axis == std::ssize(x.shape()) ? x.rank() : resolveAxis(axis, x.rank()));
}

Tensor squeezed(const Call& call)
{
    const auto& x = call.input(0);
    if (const auto axes = listArgument(call, "axes", 1); !axes.empty())
        return squeeze(x, axes);
    return reshape(x, withoutOnes(x.shape()));
}

Tensor transposed(const Call& call)
{
    auto reversed = allAxes(call.input(0));
    std::ranges::reverse(reversed);
    return permute(call.input(0), call.attribute("perm", reversed));
}

Tensor expand(const Call& call)
{
    return broadcastTo(call.input(0), broadcastShapes(call.input(0).shape(), call.integers(1)));
}

Tensor tile(const Call& call)
{
    auto x = call.input(0);
    const auto repeats = call.integers(1);
    if (call.version() < 6)
        throw Unsupported("Tile before version 6 is not supported");
    if (repeats.size() != x.rank())
        fail("{} counts do not fit an input of {}", repeats.size(), shapeText(x.shape()));
    for (auto axis = std::ssize(repeats); axis-- > 0;) {
        auto spread = x.shape();
        spread.insert(spread.begin() + axis, repeats[axis]);
        auto merged = x.shape();
        merged[axis] = countBetween(spread, axis, axis + 2);
        x = reshape(broadcastTo(unsqueeze(x, {axis}), spread), merged);
    }
    return x;
}

/// The block's size, once it is known to divide the axes that it must.
std::int64_t blockSize(const Call& call, bool dividesChannels)
{
    const auto& x = call.input(0);
    const auto size = call.required<std::int64_t>("blocksize");
    const auto divides = [&](std::int64_t count) { return count % size == 0; };
    if (x.rank() != 4 || size < 1 || size > (1 << 15)
        || !(dividesChannels ? x.size(1) % (size * size) == 0 : divides(x.size(2)) && divides(x.size(3))))
        fail("blocks of {} do not fit an input of {}", size, shapeText(x.shape()));
    return size;
}

Tensor depthToSpace(const Call& call)
{
    const auto& x = call.input(0);
    const auto b = blockSize(call, true);
    const auto [n, c, h, w] = std::array{x.size(0), x.size(1) / (b * b), x.size(2), x.size(3)};
    const auto blocks = choice(call, "mode", {"DCR", "CRD"}) == "DCR"
        ? permute(reshape(x, {n, b, b, c, h, w}), {0, 3, 4, 1, 5, 2})
        : permute(reshape(x, {n, c, b, b, h, w}), {0, 1, 4, 2, 5, 3});
    return reshape(blocks, {n, c, h * b, w * b});
}

Tensor spaceToDepth(const Call& call)
{
    const auto& x = call.input(0);
    const auto b = blockSize(call, false);
    const auto [n, c, h, w] = std::array{x.size(0), x.size(1), x.size(2) / b, x.size(3) / b};
    const auto order = choice(call, "mode", {"DCR", "CRD"}) == "DCR" ? Axes{0, 3, 5, 1, 2, 4} : Axes{0, 1, 3, 5, 2, 4};
    return reshape(permute(reshape(x, {n, c, h, b, w, b}), order), {n, c * b * b, h, w});
}

void findPermutation(const Layer& layer, Traits& traits)
{
    traits.permutation = attributeIn<Axes>(layer.attributes, "perm").value_or(Axes());
}

} // namespace

void addShapes(Table& table)
{
    table.add("DepthToSpace", depthToSpace, {.keepsScale = true});
    table.add("Expand", expand, {.hostInputs = {1}, .keepsScale = true, .placesValues = true});
    table.add("Flatten", flatten, {.kind = OpKind::Reshape});
    table.add("Identity", [](const Call& call) { return call.input(0); }, {.kind = OpKind::Identity});
    table.add("Reshape", reshaped, {.kind = OpKind::Reshape, .hostInputs = {1}, .takesShape = true});
    table.add("Shape", shapeOf, {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("Size", countOf, {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("SpaceToDepth", spaceToDepth, {.keepsScale = true});
    table.add("Squeeze", squeezed, {.kind = OpKind::Reshape, .hostInputs = {1}});
    table.add("Tile", tile, {.formula = "Expand", .hostInputs = {1}, .keepsScale = true});
    table.add("Transpose", transposed, {.kind = OpKind::Transposition, .refine = findPermutation});
    table.add("Unsqueeze", [](const Call& call) { return unsqueeze(call.input(0), listArgument(call, "axes", 1)); },
        {.kind = OpKind::Reshape, .hostInputs = {1}});
}

} // namespace tensorscope::onnx
