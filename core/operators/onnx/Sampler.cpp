#include "core/operators/onnx/Sampler.h"

#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

namespace tensorscope::onnx {
namespace {

/// Each further axis doubles or quadruples the number of gathers.
constexpr std::size_t mostSampledAxes = 6;

} // namespace

SampleTaps linearTaps(const Tensor& positions)
{
    const auto before = floor(positions.detached());
    const auto fraction = positions - before;
    return {{before, 1 - fraction}, {before + 1, fraction}};
}

SampleTaps cubicTaps(const Tensor& positions)
{
    // Keys' kernel, within one cell of the sample and beyond.
    constexpr double a = -0.75;
    const auto inner = [](const Tensor& d) { return multiplyAdd(multiplyAdd(d, a + 2, -a - 3), d * d, 1); };
    const auto outer = [](const Tensor& d) { return (d - 1) * (d - 2) * (d - 2) * a; };
    const auto before = floor(positions.detached());
    const auto t = positions - before;
    return {{before - 1, outer(t + 1)}, {before, inner(t)}, {before + 1, inner(1 - t)}, {before + 2, outer(2 - t)}};
}

Sampler::Sampler(const Tensor& x)
    : m_sizes(sizesBetween(x.shape(), 2, x.rank())),
      m_cells(pad(reshape(x, {x.size(0), x.size(1), elementCount(m_sizes)}), {0, 0, 0}, {0, 0, 1}))
{
    if (m_sizes.empty() || m_sizes.size() > mostSampledAxes)
        fail("expected a batch, channels and 1 to {} spatial axes, but got {}", mostSampledAxes, shapeText(x.shape()));
}

Tensor Sampler::at(const std::vector<SampleTaps>& axes, BinaryOp combine) const
{
    // A position outside alone reaches the zero's place, and no other axis can bring it back.
    const auto zeroPlace = static_cast<double>(m_cells.size(2) - 1);
    const auto strides = contiguousStrides(m_sizes);
    SampleTaps corners(1);
    for (std::size_t axis = 0; axis < m_sizes.size(); ++axis) {
        SampleTaps grown;
        for (const auto& [position, weight] : axes[axis]) {
            const auto inside =
                binary(BinaryOp::And, greaterEqual(position, 0), less(position, static_cast<double>(m_sizes[axis])));
            const auto index = cast(where(inside, position, 0), DType::Int64);
            const auto offset = where(inside, index * static_cast<double>(strides[axis]), zeroPlace);
            for (const auto& corner : corners) {
                const auto& either = weight ? weight : corner.weight;
                grown.push_back({corner.position ? corner.position + offset : offset,
                    weight && corner.weight ? corner.weight * weight : either});
            }
        }
        corners = std::move(grown);
    }
    Tensor result;
    for (const auto& [position, weight] : corners) {
        const auto places = unsqueeze(flattened(minimum(position, zeroPlace), 1), {1});
        auto shape = position.shape();
        shape[0] = m_cells.size(0);
        shape.insert(shape.begin() + 1, m_cells.size(1));
        auto term = reshape(gather(m_cells, broadcastTo(places, {shape[0], shape[1], places.size(2)}), 2), shape);
        if (weight)
            term = term * unsqueeze(weight, {1});
        result = result ? binary(combine, result, term) : term;
    }
    return result;
}

} // namespace tensorscope::onnx
