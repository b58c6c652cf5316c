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
    const auto a = narrow(x, 3, 0, pairs, interleaved ? 2 : 1);
    const auto b = interleaved ? narrow(x, 3, 1, pairs, 2) : narrow(x, 3, pairs, pairs);
    const std::int64_t axis = interleaved ? 4 : 3;
    const auto both =
        concat({unsqueeze(a * cosine - b * sine, {axis}), unsqueeze(multiplyAdd(a, sine, b * cosine), {axis})}, axis);
    const auto turned = cast(reshape(both, {x.size(0), x.size(1), x.size(2), 2 * pairs}), x.dtype());
    return 2 * pairs == x.size(3) ? turned : concat({turned, narrow(x, 3, 2 * pairs, x.size(3) - 2 * pairs)}, 3);
}

} // namespace tensorscope::onnx
