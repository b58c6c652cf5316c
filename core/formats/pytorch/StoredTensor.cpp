#include "core/formats/pytorch/StoredTensor.h"

#include "core/formats/Files.h"
#include "core/graph/Edits.h"

#include <algorithm>

namespace tensorscope::pytorch {
namespace {

/// The number of elements from a tensor's first to its last, both included.
std::int64_t reachOf(const StoredTensor& tensor, DType dtype)
{
    if (tensor.shape.size() > maximumRank)
        fail("{} has more than {} axes", tensor.name, maximumRank);
    if (elementCount(tensor.shape) == 0)
        return 0;
    bool fits = tensor.strides.size() == tensor.shape.size() && tensor.offset >= 0;
    double reach = 1;
    for (std::size_t axis = 0; fits && axis < tensor.shape.size(); ++axis) {
        fits = tensor.strides[axis] >= 0;
        reach += static_cast<double>(tensor.shape[axis] - 1) * static_cast<double>(tensor.strides[axis]);
    }
    const auto end = (static_cast<double>(tensor.offset) + reach) * static_cast<double>(sizeOf(dtype));
    if (!fits || end > static_cast<double>(tensor.storage->size))
        fail("its tensor {} of {} has too few values stored; download or save it again", tensor.name,
            shapeText(tensor.shape));
    return static_cast<std::int64_t>(reach);
}

/// Visits each element's row-major position, and its distance from the first in memory.
void forEachElement(const StoredTensor& tensor, const std::function<void(std::int64_t, std::int64_t)>& visit)
{
    Shape index(tensor.shape.size());
    std::int64_t place = 0;
    for (std::int64_t position = 0, count = elementCount(tensor.shape); position < count; ++position) {
        visit(position, place);
        for (auto axis = index.size(); axis-- > 0;) {
            if (++index[axis] < tensor.shape[axis]) {
                place += tensor.strides[axis];
                break;
            }
            place -= (std::exchange(index[axis], 0) - 1) * tensor.strides[axis];
        }
    }
}

bool isRowMajor(const StoredTensor& tensor)
{
    const auto dense = contiguousStrides(tensor.shape);
    for (std::size_t axis = 0; axis < dense.size(); ++axis) {
        if (tensor.shape[axis] > 1 && tensor.strides[axis] != dense[axis])
            return false;
    }
    return true;
}

Data valuesOf(const StoredTensor& tensor, DType dtype, std::int64_t reach)
{
    if (reach == 0)
        return {dtype, tensor.shape};
    const auto width = sizeOf(dtype);
    Data stretch(dtype, {reach});
    if (const auto& [archive, member, source, start, size] = *tensor.storage; archive)
        naming(archive->source().name(), [&, &archive = archive, &member = member] {
            archive->read(member, tensor.offset * width, stretch.writableBytes());
        });
    else
        source->read(start + tensor.offset * width, stretch.writableBytes());
    for (auto& byte : dtype == DType::Bool ? stretch.writableBytes() : std::span<std::byte>())
        byte = static_cast<std::byte>(byte != std::byte{0});
    if (isRowMajor(tensor))
        return stretch.reshaped(tensor.shape);
    Data data(dtype, tensor.shape);
    forEachElement(
        tensor, [&, to = data.writableBytes().data(), from = stretch.bytes().data()](auto position, auto place) {
            std::memcpy(to + position * width, from + place * width, width);
        });
    return data;
}

} // namespace

Value StoredTensor::asValue() const
{
    const auto dtype = storage ? dtypeNamed(type) : std::nullopt;
    if (!dtype)
        return {.name = name, .foreignType = storage || !dtypeNamed(type) ? type : type + " without values"};
    const auto load = [tensor = *this, dtype = *dtype, reach = reachOf(*this, *dtype)] {
        const auto stored = valuesOf(tensor, dtype, reach);
        return tensor.dequantise ? tensor.dequantise(stored) : stored;
    };
    Value value{.name = name, .constant = Constant{dequantise ? DType::Float32 : *dtype, shape, load}};
    declareType(value, value.constant->dtype, shape);
    return value;
}

void StoredTensor::writeInto(std::span<std::byte> bytes, const Data& values) const
{
    if (dequantise || type != nameOf(values.dtype()) || shape != values.shape())
        fail("its {} is {} of {}, and cannot take {} of {}", name, shapeText(shape), type, shapeText(values.shape()),
            nameOf(values.dtype()));
    reachOf(*this, values.dtype());
    const auto width = sizeOf(values.dtype());
    forEachElement(*this, [&](auto position, auto place) {
        std::memcpy(bytes.data() + (offset + place) * width, values.bytes().data() + position * width, width);
    });
}

void expectLittleEndian(const Archive& archive)
{
    if (archive.has("byteorder") && asText(archive.whole("byteorder")) == "big")
        throw Unsupported("it was saved on a big-endian machine; load and save it again on this one");
}

} // namespace tensorscope::pytorch
