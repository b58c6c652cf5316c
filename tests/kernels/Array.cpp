#include "tests/kernels/Array.h"

#include <algorithm>
#include <random>

namespace tensorscope::test {
namespace {

Strides stridesOf(const Shape& shape, Layout layout)
{
    std::vector<std::size_t> innermostFirst(shape.size());
    std::iota(innermostFirst.rbegin(), innermostFirst.rend(), 0);
    if (layout == Layout::ColumnMajor)
        std::ranges::reverse(innermostFirst);
    if (layout == Layout::ChannelsLast && shape.size() > 2)
        std::rotate(innermostFirst.begin(), innermostFirst.end() - 2, innermostFirst.end() - 1);
    const bool gaps = layout == Layout::Scattered;
    Strides strides(shape.size());
    std::int64_t stride = gaps ? 2 : 1;
    for (const auto axis : innermostFirst) {
        strides[axis] = stride;
        stride = stride * std::max<std::int64_t>(shape[axis], 1) + (gaps ? 1 : 0);
    }
    return strides;
}

} // namespace

std::size_t Array::position(const Index& index) const
{
    std::int64_t result = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        result = result * shape[axis] + (shape[axis] == 1 ? 0 : index[index.size() - shape.size() + axis]);
    return result;
}

void forEachIndex(const Shape& shape, const std::function<void(const Index&)>& visit)
{
    Index index(shape.size());
    for (auto left = elementCount(shape); left > 0; --left) {
        visit(index);
        for (auto axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];)
            index[axis] = 0;
    }
}

Array tabulate(DType dtype, const Shape& shape, const std::function<double(const Index&)>& value)
{
    Array array{dtype, shape};
    forEachIndex(shape, [&](const Index& index) { array.values.push_back(value(index)); });
    return array;
}

Array filled(DType dtype, const Shape& shape, double value)
{
    return {dtype, shape, std::vector<double>(elementCount(shape), value)};
}

Array random(DType dtype, const Shape& shape, double low, double high, unsigned seed)
{
    std::mt19937 generator(seed);
    low = isSigned(dtype) ? low : std::max(low, 0.0);
    auto array = filled(dtype, shape, 0);
    for (auto& value : array.values) {
        value = low + (high - low) * (static_cast<double>(generator()) / std::mt19937::max());
        value = dtype == DType::Bool ? generator() % 2 : (isFloating(dtype) ? value : std::round(value));
    }
    array.values = Data::of(array.values).converted(dtype).toDoubles();
    return array;
}

Array listOf(DType dtype, const std::vector<double>& values)
{
    return {dtype, {std::ssize(values)}, Data::of(values).converted(dtype).toDoubles()};
}

Tensor place(const Array& array, Layout layout, Backend& backend)
{
    auto strides = stridesOf(array.shape, layout);
    const std::int64_t margin = layout == Layout::Scattered ? 3 : 0;
    std::int64_t offset = margin;
    std::int64_t length = 2 * margin + 1;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        length += std::max<std::int64_t>(array.shape[axis] - 1, 0) * strides[axis];
    if (layout == Layout::Scattered && !strides.empty() && !array.values.empty()) {
        offset += (array.shape.back() - 1) * strides.back();
        strides.back() = -strides.back();
    }
    std::vector<double> memory(length, isFloating(array.dtype) ? notANumber : 111);
    auto next = array.values.begin();
    forEachIndex(array.shape, [&](const Index& index) {
        memory[std::inner_product(index.begin(), index.end(), strides.begin(), offset)] = *next++;
    });
    const auto data = Data::of(memory).converted(array.dtype);
    const auto whole = layout == Layout::Weight ? Tensor::constant(data, backend) : Tensor::from(data, backend);
    return {whole.buffer(), {array.dtype, array.shape}, strides, offset};
}

} // namespace tensorscope::test
