#include "core/tensor/Splitting.h"

#include "core/tensor/Error.h"
#include "core/tensor/Views.h"

#include <numeric>

namespace tensorscope {
namespace {

/// A slice's gradient is padded to the size of what it was cut from, so many parts are cut from halves.
void addParts(const Tensor& x, std::int64_t axis, std::span<const std::int64_t> sizes, std::vector<Tensor>& parts)
{
    constexpr std::size_t mostDirectParts = 8;
    if (sizes.size() <= mostDirectParts) {
        for (std::int64_t start = 0; const auto size : sizes)
            parts.push_back(narrow(x, axis, std::exchange(start, start + size), size));
        return;
    }
    const auto first = sizes.first(sizes.size() / 2);
    const auto middle = std::reduce(first.begin(), first.end());
    addParts(narrow(x, axis, 0, middle), axis, first, parts);
    addParts(narrow(x, axis, middle, x.size(axis) - middle), axis, sizes.subspan(first.size()), parts);
}

} // namespace

std::vector<Tensor> splitInto(const Tensor& x, std::int64_t axis, std::span<const std::int64_t> sizes)
{
    auto left = x.size(axis);
    for (const auto size : sizes)
        left = size < 0 || size > left ? -1 : left - size;
    if (left != 0)
        fail("cannot split axis {} of {} into these {} parts", axis, shapeText(x.shape()), sizes.size());
    std::vector<Tensor> parts;
    addParts(x, axis, sizes, parts);
    return parts;
}

} // namespace tensorscope
