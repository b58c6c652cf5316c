#include "core/tensor/Sequences.h"

#include "core/tensor/Operations.h"
#include "core/tensor/Splitting.h"

namespace tensorscope {
namespace {

const std::vector<Shape>& itemShapes(const Tensor& sequence)
{
    if (!sequence.container() || sequence.container()->isAbsent)
        fail("expected a sequence, but got {}",
            isEmptyOptional(sequence) ? "an empty optional" : "a tensor of " + shapeText(sequence.shape()));
    return sequence.container()->items;
}

/// `places` is the number of items, or one more where the end counts.
std::int64_t resolveItem(std::int64_t position, std::int64_t length, std::int64_t places)
{
    if (position < -length || position >= places)
        fail("a sequence of {} has no position {}", length, position);
    return position < 0 ? position + length : position;
}

/// The elements of the items from `first` up to `end`.
Tensor stretchOf(const Tensor& sequence, std::int64_t first, std::int64_t end)
{
    std::int64_t start = 0;
    std::int64_t size = 0;
    for (std::int64_t i = 0; i < end; ++i)
        (i < first ? start : size) += elementCount(itemShapes(sequence)[i]);
    return narrow(sequence.holding(nullptr), 0, start, size);
}

Tensor joined(const std::vector<Tensor>& stretches, std::vector<Shape> shapes)
{
    return concat(stretches, 0).holding(std::make_shared<Container>(Container{std::move(shapes)}));
}

} // namespace

Tensor sequenceOf(const std::vector<Tensor>& items, DType dtype, Backend& backend)
{
    std::vector<Tensor> stretches;
    std::vector<Shape> shapes;
    for (const auto& item : items) {
        stretches.push_back(reshape(cast(item, dtype), {item.size()}));
        shapes.push_back(item.shape());
    }
    if (items.empty())
        stretches.push_back(Tensor::from(Data(dtype, {0}), backend));
    return joined(stretches, std::move(shapes));
}

std::int64_t lengthOf(const Tensor& sequence)
{
    return std::ssize(itemShapes(sequence));
}

std::vector<Tensor> itemsOf(const Tensor& sequence)
{
    const auto& shapes = itemShapes(sequence);
    Shape sizes;
    for (const auto& shape : shapes)
        sizes.push_back(elementCount(shape));
    auto items = splitInto(sequence.holding(nullptr), 0, sizes);
    for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = reshape(items[i], shapes[i]);
    return items;
}

Tensor itemAt(const Tensor& sequence, std::int64_t position)
{
    const auto index = resolveItem(position, lengthOf(sequence), lengthOf(sequence));
    return reshape(stretchOf(sequence, index, index + 1), itemShapes(sequence)[index]);
}

Tensor withItemInserted(const Tensor& sequence, std::int64_t position, const Tensor& item)
{
    auto shapes = itemShapes(sequence);
    const auto length = std::ssize(shapes);
    const auto index = resolveItem(position, length, length + 1);
    // Exporters leave an empty sequence's type at its default.
    if (length == 0)
        return sequenceOf({item}, item.dtype(), item.backend());
    shapes.insert(shapes.begin() + index, item.shape());
    return joined({stretchOf(sequence, 0, index), reshape(item, {item.size()}), stretchOf(sequence, index, length)},
        std::move(shapes));
}

Tensor withItemErased(const Tensor& sequence, std::int64_t position)
{
    auto shapes = itemShapes(sequence);
    const auto length = std::ssize(shapes);
    const auto index = resolveItem(position, length, length);
    shapes.erase(shapes.begin() + index);
    return joined({stretchOf(sequence, 0, index), stretchOf(sequence, index + 1, length)}, std::move(shapes));
}

Tensor emptyOptional(Backend& backend)
{
    return Tensor::from(Data(), backend).holding(std::make_shared<Container>(Container{.isAbsent = true}));
}

bool isEmptyOptional(const Tensor& x)
{
    return x.container() && x.container()->isAbsent;
}

} // namespace tensorscope
