#include "core/operators/onnx/Heads.h"

#include "core/tensor/Operations.h"

namespace tensorscope::onnx {

Tensor splitHeads(const Tensor& x, std::int64_t heads)
{
    if (x.rank() != 3 || x.size(2) % heads != 0)
        fail("cannot split {} into {} heads; expected batch × sequence × features", shapeText(x.shape()), heads);
    return transpose(reshape(x, {x.size(0), x.size(1), heads, x.size(2) / heads}), 1, 2);
}

Tensor mergeHeads(const Tensor& x)
{
    return reshape(transpose(x, 1, 2), {x.size(0), x.size(2), x.size(1) * x.size(3)});
}

Tensor turnedPairs(const Tensor& x, const Tensor& cosine, const Tensor& sine, bool interleaved)
{
    const auto pairs = cosine.size(-1);
    // With the two of a pair along an axis of their own, all of it is one elementwise chain.
    const std::int64_t axis = interleaved ? -1 : -2;
    auto shape = x.shape();
    shape.back() = pairs;
    shape.insert(shape.end() + axis + 1, 2);
    const auto paired = reshape(narrow(x, 3, 0, 2 * pairs), shape);
    const auto signs = Data::of(std::vector<float>{-1, 1}, interleaved ? Shape{2} : Shape{2, 1}).converted(x.dtype());
    const auto swapped = flip(paired, axis) * Tensor::from(signs, x.backend());
    const auto both = multiplyAdd(swapped, unsqueeze(sine, {axis}), paired * unsqueeze(cosine, {axis}));
    const auto turned = cast(reshape(both, {x.size(0), x.size(1), x.size(2), 2 * pairs}), x.dtype());
    return 2 * pairs == x.size(3) ? turned : concat({turned, narrow(x, 3, 2 * pairs, x.size(3) - 2 * pairs)}, 3);
}

} // namespace tensorscope::onnx
