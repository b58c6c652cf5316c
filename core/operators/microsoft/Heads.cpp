#include "core/operators/microsoft/Heads.h"

#include <cmath>

namespace tensorscope::microsoft {

std::int64_t headCount(const Call& call, std::string_view attribute)
{
    constexpr std::int64_t mostHeads = std::int64_t{1} << 24;
    const auto heads = call.required<std::int64_t>(attribute);
    if (heads < 1 || heads > mostHeads)
        fail("{} must be from 1 to {}, not {}", attribute, mostHeads, heads);
    return heads;
}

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

Tensor scoresOf(const Call& call, const Tensor& queries, const Tensor& keys)
{
    const auto stated = call.attribute("scale", 0.0);
    const auto scale = stated != 0 ? stated : 1 / std::sqrt(static_cast<double>(queries.size(-1)));
    return matmul(onnx::widened(queries), transpose(onnx::widened(keys))) * scale;
}

} // namespace tensorscope::microsoft
