#include "core/formats/tflite/Arrays.h"

#include "core/formats/Files.h"

#include <algorithm>

namespace tensorscope::tflite {
namespace {

/// The first of a byte's integers has its lowest bits.
Data unpackedIntegers(const Data& bytes, const StoredType& type, std::int64_t count)
{
    Data values(*type.dtype, {count});
    const auto bits = static_cast<unsigned>(type.packedBits);
    const auto sign = isSigned(*type.dtype) ? 1U << (bits - 1) : 0;
    const auto packed = bytes.values<std::uint8_t>();
    for (std::size_t bit = 0; auto& value : values.writableBytes()) {
        value = static_cast<std::byte>((((packed[bit / 8] >> (bit % 8)) & ((1U << bits) - 1)) ^ sign) - sign);
        bit += bits;
    }
    return values;
}

/// Puts a sparse array's values in their places.
class Densifier {
public:
    Densifier(const Sparsity& sparsity, const Shape& shape, const Data& values)
        : m_levels(sparsity.levels), m_values(values.bytes()), m_width(sizeOf(values.dtype()))
    {
        const auto rank = std::ssize(shape);
        const auto count = rank + std::ssize(sparsity.blockedAxes);
        expectSound(count <= 2 * rank && std::ssize(sparsity.order) == count && std::ssize(m_levels) == count);
        auto strides = contiguousStrides(shape);
        auto left = shape;
        m_steps.resize(m_levels.size());
        // The levels within the blocks come last.
        for (auto level = count; level-- > 0;) {
            const auto listed = sparsity.order[level];
            expectSound(listed >= 0 && listed < count && (listed < rank) == (level < rank));
            const auto axis = level < rank ? listed : sparsity.blockedAxes[listed - rank];
            expectSound(axis >= 0 && axis < rank);
            const auto size = level < rank ? left[axis] : m_levels[level].size;
            expectSound(size > 0 && left[axis] % size == 0);
            m_steps[level] = {size, strides[axis]};
            left[axis] /= size;
            strides[axis] *= size;
        }
        m_dense = Data(values.dtype(), shape);
        std::ranges::fill(m_dense.writableBytes(), std::byte());
        place(0, 0, 0);
    }

    const Data& dense() const { return m_dense; }

private:
    static void expectSound(bool isSound)
    {
        if (!isSound)
            fail("its sparse layout does not fit its shape and its values; convert the model again");
    }

    /// `entry` counts among all of the level before.
    void place(std::size_t level, std::int64_t entry, std::int64_t position)
    {
        if (level == m_levels.size()) {
            expectSound(m_values.size() >= m_width);
            std::ranges::copy(m_values.first(m_width), m_dense.writableBytes().subspan(position * m_width).begin());
            m_values = m_values.subspan(m_width);
            return;
        }
        const auto& own = m_levels[level];
        const auto [size, stride] = m_steps[level];
        for (std::int64_t index = 0; own.isDense && index < size; ++index)
            place(level + 1, entry * size + index, position + index * stride);
        if (own.isDense)
            return;
        expectSound(entry + 1 < std::ssize(own.segments) && own.segments[entry] >= 0
            && own.segments[entry] <= own.segments[entry + 1] && own.segments[entry + 1] <= std::ssize(own.indices));
        for (auto at = own.segments[entry]; at < own.segments[entry + 1]; ++at) {
            expectSound(own.indices[at] >= 0 && own.indices[at] < size);
            place(level + 1, at, position + own.indices[at] * stride);
        }
    }

    const std::vector<Sparsity::Level>& m_levels;
    std::vector<std::pair<std::int64_t, std::int64_t>> m_steps; ///< each level's size and stride
    std::span<const std::byte> m_values;
    std::size_t m_width;
    Data m_dense;
};

} // namespace

Shape heldShape(const TensorEntry& tensor, Shape shape)
{
    if (tensor.type.isComplex())
        shape.push_back(2);
    return shape;
}

Constant constantOf(const std::shared_ptr<const Source>& source, const TensorEntry& tensor)
{
    const auto type = tensor.type;
    const auto shape = heldShape(tensor, tensor.shape);
    const auto bits = type.packedBits > 0 ? type.packedBits : 8 * static_cast<std::int64_t>(sizeOf(*type.dtype));
    const auto stored = static_cast<std::int64_t>(tensor.size);
    const auto cells = naming("its tensor " + tensor.name, [&] { return elementCount(shape); });
    const auto count = tensor.sparsity ? stored * 8 / bits : cells;
    const auto needed = (count * bits + 7) / 8;
    if (needed > stored)
        fail("its tensor {} of {} needs {} bytes, but has {}", tensor.name, shapeText(shape), needed, stored);
    return {*type.dtype, shape, [=, offset = tensor.offset, sparsity = tensor.sparsity, name = tensor.name] {
                const bool isPacked = type.packedBits > 0 || type.dtype == DType::Bool;
                Data values(isPacked ? DType::UInt8 : *type.dtype, {isPacked ? needed : count});
                source->read(offset, values.writableBytes());
                values = type.packedBits > 0 ? unpackedIntegers(values, type, count) : values.converted(*type.dtype);
                if (!sparsity)
                    return values.reshaped(shape);
                return naming(
                    source->name() + ": " + name, [&] { return Densifier(*sparsity, shape, values).dense(); });
            }};
}

} // namespace tensorscope::tflite
