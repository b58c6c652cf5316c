#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Windows.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

Results shapesOfAll(const Call& call)
{
    Results shapes;
    for (const auto& x : allInputs(call))
        shapes.push_back(onHost(call, x.shape(), {std::ssize(x.shape())}, namedType(call, "out_type", DType::Int32)));
    return shapes;
}

Tensor squeezed(const Call& call)
{
    const auto& x = call.input(0);
    auto axes = call.attribute("squeeze_dims", Axes());
    if (axes.empty())
        std::ranges::copy_if(allAxes(x), std::back_inserter(axes), [&](auto axis) { return x.size(axis) == 1; });
    return squeeze(x, axes);
}

Tensor moveBlocks(const Call& call, const OnnxRule& rule)
{
    const bool isLast = hasChannelsLast(call);
    const auto size = call.required<std::int64_t>("block_size");
    return channelsBack(rule(call, {channelsFirst(call.input(0), isLast)}, {{"blocksize", size}})[0], isLast);
}

/// The sides of a block, and the amounts at both ends of every axis of the first input.
struct Blocking {
    Shape block;
    Shape before;
    Shape after;
};

Blocking blockingOf(const Call& call)
{
    const auto& x = call.input(0);
    Blocking blocking{call.integers(1), Shape(x.rank()), Shape(x.rank())};
    const auto count = std::ssize(blocking.block);
    if (count >= std::ssize(x.shape()) || elementCount(blocking.block) == 0)
        fail("blocks of {} do not fit {}", shapeText(blocking.block), shapeText(x.shape()));
    expectShape(call, 2, {count, 2});
    const auto amounts = call.integers(2);
    if (std::ranges::any_of(amounts, [](auto amount) { return amount < 0; }))
        fail("it cannot pad or crop by a negative amount");
    for (std::int64_t axis = 0; axis < count; ++axis) {
        blocking.before[axis + 1] = amounts[2 * axis];
        blocking.after[axis + 1] = amounts[2 * axis + 1];
    }
    return blocking;
}

Tensor spaceToBatch(const Call& call)
{
    const auto [block, before, after] = blockingOf(call);
    auto x = pad(call.input(0), before, after);
    for (auto axis = std::ssize(block); axis > 0; --axis) {
        const auto side = block[axis - 1];
        auto shape = x.shape();
        if (shape[axis] % side != 0)
            fail("blocks of {} do not divide the padded input of {}", shapeText(block), shapeText(shape));
        shape[axis] /= side;
        auto split = shape;
        split.insert(split.begin() + axis + 1, side);
        shape[0] = elementCount(Shape{shape[0], side});
        x = reshape(moveAxis(reshape(x, split), axis + 1, 0), shape);
    }
    return x;
}

Tensor batchToSpace(const Call& call)
{
    auto [block, before, after] = blockingOf(call);
    auto x = call.input(0);
    if (x.size(0) % elementCount(block) != 0)
        fail("blocks of {} do not divide the batch of {}", shapeText(block), shapeText(x.shape()));
    for (std::int64_t axis = 1; axis <= std::ssize(block); ++axis) {
        const auto side = block[axis - 1];
        auto shape = x.shape();
        shape[0] /= side;
        auto split = shape;
        split.insert(split.begin(), side);
        shape[axis] = elementCount(Shape{shape[axis], side});
        x = reshape(moveAxis(reshape(x, split), 0, axis + 1), shape);
        before[axis] = -before[axis];
        after[axis] = -after[axis];
    }
    return pad(x, before, after);
}

Tensor transposed(const Call& call)
{
    const auto axes = allAxes(call.input(0));
    return permute(call.input(0), call.hasInput(1) ? call.integers(1) : Axes(axes.rbegin(), axes.rend()));
}

Tensor commonShape(const Call& call)
{
    const auto shape = broadcastShapes(call.integers(0), call.integers(1));
    return onHost(call, shape, {std::ssize(shape)}, call.input(0).dtype());
}

} // namespace

void addShapes(Table& table)
{
    for (const auto* name : {"CheckNumerics", "EnsureShape", "Identity", "PlaceholderWithDefault", "Print", "Snapshot"})
        table.add(name, [](const Call& call) { return call.input(0); }, {.kind = OpKind::Identity});
    // TensorFlow.js does not round here, and a model for it is meant to give what it gives.
    table.add("FakeQuantWithMinMaxVars", [](const Call& call) { return call.input(0); },
        {.kind = OpKind::Identity, .hostInputs = {1, 2}});
    for (const auto* name : {"DepthToSpace", "SpaceToDepth"})
        table.add(name, [rule = table.borrow(name)](const Call& call) { return moveBlocks(call, rule); },
            {.kind = OpKind::Resampling});
    table.add("BatchToSpaceND", batchToSpace, {.hostInputs = {1, 2}});
    table.add("BroadcastArgs", commonShape, {.hostInputs = {0, 1}, .mapsFloats = false, .onHost = true});
    table.add("BroadcastTo", [](const Call& call) { return broadcastTo(call.input(0), call.integers(1)); },
        {.formula = "Expand", .hostInputs = {1}, .placesValues = true});
    table.add("ExpandDims", [](const Call& call) { return unsqueeze(call.input(0), {integerInput(call, 1)}); },
        {.kind = OpKind::Reshape, .hostInputs = {1}});
    table.add("IdentityN", allInputs, {.kind = OpKind::Identity});
    table.add("Rank", [](const Call& call) { return onHost(call, {std::ssize(call.input(0).shape())}, {}); },
        {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("Reshape", [](const Call& call) { return reshape(call.input(0), call.integers(1)); },
        {.kind = OpKind::Reshape, .hostInputs = {1}, .takesShape = true});
    table.add("Shape", shapesOfAll, {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("ShapeN", shapesOfAll, {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("Size",
        [](const Call& call) {
            return onHost(call, {call.input(0).size()}, {}, namedType(call, "out_type", DType::Int32));
        },
        {.kind = OpKind::ShapeQuery, .mapsFloats = false, .onHost = true});
    table.add("SpaceToBatchND", spaceToBatch, {.hostInputs = {1, 2}});
    table.add("Squeeze", squeezed, {.kind = OpKind::Reshape});
    table.add("StopGradient", [](const Call& call) { return call.input(0).detached(); },
        {.kind = OpKind::Detach, .withoutGradient = "stopping it is its purpose"});
    table.add("Tile", [rule = table.borrow("Tile")](const Call& call) { return rule(call, allInputs(call)); },
        {.formula = "Expand", .hostInputs = {1}});
    table.add("Transpose", transposed, {.kind = OpKind::Transposition, .hostInputs = {1}});
}

} // namespace tensorscope::tensorflow
