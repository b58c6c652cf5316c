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

Tensor scoresOf(const Call& call, const Tensor& queries, const Tensor& keys)
{
    const auto stated = call.attribute("scale", 0.0);
    const auto scale = stated != 0 ? stated : 1 / std::sqrt(static_cast<double>(queries.size(-1)));
    return matmul(onnx::widened(queries), transpose(onnx::widened(keys))) * scale;
}

} // namespace tensorscope::microsoft
