#include "core/operators/onnx/Sampler.h"
#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Spatial.h"

namespace tensorscope::tensorflow {
namespace {

Tensor resizedPictures(const Call& call, bool bilinear)
{
    auto grid = call.attribute("half_pixel_centers", false) ? PixelGrid::Centres : PixelGrid::Origins;
    if (call.attribute("align_corners", false))
        grid = PixelGrid::Corners;
    return resized(call.input(0), call.integers(1), bilinear, grid);
}

Tensor cropAndResize(const Call& call)
{
    expectRank(call, 0, 4);
    expectRank(call, 2, 1);
    const auto x = asFloating(call.input(0));
    const auto count = call.input(2).size();
    expectShape(call, 1, {count, 4});
    const auto extent = call.integers(3);
    if (extent.size() != 2 || elementCount(extent) == 0)
        fail("a crop must have a height and a width, not {}", shapeText(extent));
    const bool bilinear = choice(call, "method", {"bilinear", "nearest"}) == "bilinear";

    // The batch counts as one more axis to sample along. Taps broadcast to [1, boxes, height, width].
    std::vector<onnx::SampleTaps> taps{{{reshape(checkedIndices(call.input(2), x.size(0)), {1, count, 1, 1})}}};
    auto inside = full({}, 1, DType::Bool, call.backend());
    for (const auto side : {0, 1}) {
        const auto last = static_cast<double>(x.size(1 + side) - 1);
        const auto edge = [&](int column) { return reshape(narrow(call.input(1), 1, column, 1), {1, count, 1, 1}); };
        const auto steps = alignedAt(arange(extent[side], x.dtype(), call.backend()), 2 + side, 4);
        const auto positions = extent[side] == 1 ? (edge(side) + edge(side + 2)) * (last / 2)
                                                 : edge(side) * last
                + steps * ((edge(side + 2) - edge(side)) * last / static_cast<double>(extent[side] - 1));
        inside = binary(
            BinaryOp::And, inside, binary(BinaryOp::And, greaterEqual(positions, 0), lessEqual(positions, last)));
        taps.push_back(bilinear ? onnx::linearTaps(positions) : onnx::SampleTaps{{floor(positions + 0.5)}});
    }
    const auto samples = onnx::Sampler(unsqueeze(moveAxis(x, -1, 0), {0})).at(taps);
    return moveAxis(squeeze(where(inside, samples, call.attribute("extrapolation_value", 0.0)), {0}), 0, -1);
}

} // namespace

void addImages(Table& table)
{
    table.add("CropAndResize", cropAndResize, {.kind = OpKind::Resampling, .hostInputs = {3}});
    table.add("ResizeBilinear", [](const Call& call) { return resizedPictures(call, true); },
        {.kind = OpKind::Resampling, .formula = &formulas::resize, .hostInputs = {1}});
    table.add("ResizeNearestNeighbor", [](const Call& call) { return resizedPictures(call, false); },
        {.kind = OpKind::Resampling, .formula = &formulas::resize, .hostInputs = {1}});
}

} // namespace tensorscope::tensorflow
