#pragma once

#include "core/tensor/DType.h"
#include "core/tensor/Shape.h"

#include <cstring>
#include <memory>

namespace tensorscope {

/// An array on the host: dense, row-major, in the machine's byte order, aligned for its type.
/// Copies share their bytes, so only whoever allocated an array writes to it, and only before handing it on.
class Data {
public:
    /// An empty float32 vector.
    Data() = default;
    /// Allocates without initialising. Fails with a message if there is not enough memory.
    Data(DType dtype, Shape shape);
    /// Shares bytes that something else allocated.
    Data(DType dtype, Shape shape, std::shared_ptr<std::byte> bytes);

    /// Copies values of a built-in type.
    template <typename T>
    static Data of(const std::vector<T>& values, Shape shape)
    {
        return fromBytes(dtypeOf<T>(), std::move(shape), std::as_bytes(std::span(values)));
    }
    template <typename T>
    static Data of(const std::vector<T>& values)
    {
        return of(values, {static_cast<std::int64_t>(values.size())});
    }
    /// Copies bytes of any alignment. Fails if they are not as many as the shape needs.
    static Data fromBytes(DType dtype, Shape shape, std::span<const std::byte> bytes);
    /// One value of any type. Infinities become an integer type's limits.
    static Data scalar(double value, DType dtype);

    DType dtype() const { return m_dtype; }
    const Shape& shape() const { return m_shape; }
    std::int64_t size() const { return m_size; }
    std::size_t byteCount() const { return static_cast<std::size_t>(m_size) * sizeOf(m_dtype); }
    std::span<const std::byte> bytes() const { return {m_bytes.get(), byteCount()}; }
    std::span<std::byte> writableBytes() { return {m_bytes.get(), byteCount()}; }
    /// The bytes with their ownership, for a backend that uses them in place.
    const std::shared_ptr<std::byte>& storage() const { return m_bytes; }

    /// The elements in place. Fails unless T is their type.
    template <typename T>
    std::span<const T> values() const
    {
        expectType(dtypeOf<T>());
        return {reinterpret_cast<const T*>(m_bytes.get()), static_cast<std::size_t>(m_size)};
    }
    template <typename T>
    std::span<T> writableValues()
    {
        expectType(dtypeOf<T>());
        return {reinterpret_cast<T*>(m_bytes.get()), static_cast<std::size_t>(m_size)};
    }

    /// The element at a row-major position, whatever its type.
    double at(std::int64_t position) const;
    /// The elements, converted.
    std::vector<double> toDoubles() const;
    std::vector<std::int64_t> toIntegers() const;
    /// The same values in another type, converted as by convertElement().
    Data converted(DType dtype) const;
    /// The same bytes under another shape of the same size.
    Data reshaped(Shape shape) const;

    /// Whether type, shape and every bit are the same.
    bool operator==(const Data& other) const;

private:
    void expectType(DType dtype) const;

    DType m_dtype = DType::Float32;
    Shape m_shape{0};
    std::int64_t m_size = 0;
    std::shared_ptr<std::byte> m_bytes;
};

} // namespace tensorscope
