#include "core/operators/keras/Families.h"

namespace tensorscope::keras {
namespace {

Tensor flat(const Call& call)
{
    const auto& x = call.input(0);
    return onnx::flattened(x.rank() > 2 ? tensorflow::channelsBack(x, !isChannelsLast(call)) : x, 1);
}

/// The amounts are one for all ends, one for each axis, or one for each end.
Tensor withEnds(const Call& call, std::string_view attribute, std::size_t axes, std::int64_t direction)
{
    const auto amounts = integerList(call, attribute, {0});
    if (amounts.size() != 1 && amounts.size() != axes && amounts.size() != 2 * axes)
        fail("{} has {} entries, not {}", attribute, amounts.size(), 2 * axes);
    std::array ends{Shape(axes + 2), Shape(axes + 2)};
    for (std::size_t end = 0; end < 2 * axes; ++end) {
        const auto amount = elementCount(Shape{amounts[end * amounts.size() / (2 * axes)]});
        ends[end % 2][end / 2 + (isChannelsLast(call) ? 1 : 2)] = direction * amount;
    }
    return pad(call.input(0), ends[0], ends[1]);
}

Tensor upsampled(const Call& call, std::size_t axes)
{
    const auto factors = forEachAxis(call, "size", axes, 2);
    const bool isLast = isChannelsLast(call);
    auto x = call.input(0);
    if (choice(call, "interpolation", {"nearest", "bilinear"}) == "bilinear") {
        auto extent = tensorflow::extentOf(x.shape(), isLast);
        for (std::size_t axis = 0; axis < axes; ++axis)
            extent[axis] = elementCount(Shape{extent[axis], factors[axis]});
        const auto grid = call.attribute("half_pixel_centers", true) ? tensorflow::PixelGrid::Centres
                                                                     : tensorflow::PixelGrid::Origins;
        return tensorflow::channelsFirst(
            tensorflow::resized(tensorflow::channelsBack(x, !isLast), extent, true, grid), !isLast);
    }
    for (std::int64_t axis = isLast ? 1 : 2; const auto factor : factors) {
        auto spread = x.shape();
        spread.insert(spread.begin() + axis + 1, factor);
        auto joined = x.shape();
        joined[axis] = elementCount(Shape{joined[axis], factor});
        x = reshape(broadcastTo(unsqueeze(x, {++axis}), spread), joined);
    }
    return x;
}

Tensor repeatedVector(const Call& call)
{
    expectRank(call, 0, 2);
    const auto& x = call.input(0);
    return broadcastTo(unsqueeze(x, {1}), {x.size(0), call.required<std::int64_t>("n"), x.size(1)});
}

/// A list attribute after a first entry for the batch.
Shape afterBatch(const Call& call, std::string_view attribute, std::int64_t first)
{
    auto list = integerList(call, attribute, {});
    list.insert(list.begin(), first);
    return list;
}

/// It puts channels that come first last, as Keras does.
void findFlatOrder(const Layer& /*layer*/, Traits& traits)
{
    traits.kind = traits.channelsLast ? OpKind::Reshape : OpKind::Transposition;
}

void findOrderAfterBatch(const Layer& layer, Traits& traits)
{
    traits.permutation = attributeIn<Axes>(layer.attributes, "dims").value_or(Axes());
    traits.permutation.insert(traits.permutation.begin(), 0);
}

} // namespace

void addReshaping(Table& table)
{
    table.add("Flatten", flat, {.kind = OpKind::Reshape, .refine = findFlatOrder});
    table.add("Permute", [](const Call& call) { return permute(call.input(0), afterBatch(call, "dims", 0)); },
        {.kind = OpKind::Transposition, .refine = findOrderAfterBatch});
    table.add("RepeatVector", repeatedVector, {.formula = "Expand"});
    table.add("Reshape",
        [](const Call& call) {
            return reshape(call.input(0), afterBatch(call, "target_shape", call.input(0).size(0)));
        },
        {.kind = OpKind::Reshape});
    table.addSpatial("Cropping", 3,
        [](const Call& call, std::size_t axes) { return withEnds(call, "cropping", axes, -1); },
        {.kind = OpKind::Resampling, .formula = "Slice"});
    table.addSpatial("UpSampling", 3, upsampled, {.kind = OpKind::Resampling, .formula = &formulas::resize});
    table.addSpatial("ZeroPadding", 3,
        [](const Call& call, std::size_t axes) { return withEnds(call, "padding", axes, 1); },
        {.kind = OpKind::Resampling, .formula = &formulas::pad});
}

} // namespace tensorscope::keras
