#include "core/tensor/Data.h"

#include "core/system/System.h"
#include "core/tensor/Elements.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <cstdlib>

namespace tensorscope {

Data::Data(DType dtype, Shape shape) : m_dtype(dtype), m_shape(std::move(shape)), m_size(elementCount(m_shape))
{
    auto* bytes = host_system::allocate(byteCount());
    if (bytes == nullptr)
        throw OutOfMemory(fmt::format(
            "not enough memory for an array of {} {} ({} bytes)", nameOf(dtype), shapeText(m_shape), byteCount()));
    m_bytes.reset(bytes, [](std::byte* owned) { std::free(owned); });
}

Data::Data(DType dtype, Shape shape, std::shared_ptr<std::byte> bytes)
    : m_dtype(dtype), m_shape(std::move(shape)), m_size(elementCount(m_shape)), m_bytes(std::move(bytes))
{
}

Data Data::fromBytes(DType dtype, Shape shape, std::span<const std::byte> bytes)
{
    const auto needed = static_cast<std::size_t>(elementCount(shape)) * sizeOf(dtype);
    if (bytes.size() != needed)
        fail("a {} array of {} takes {} bytes, not {}", nameOf(dtype), shapeText(shape), needed, bytes.size());
    Data data(dtype, std::move(shape));
    if (dtype == DType::Bool)
        std::ranges::transform(bytes, data.m_bytes.get(), [](std::byte b) { return std::byte{b != std::byte{0}}; });
    else
        std::ranges::copy(bytes, data.m_bytes.get());
    return data;
}

Data Data::scalar(double value, DType dtype)
{
    Data data(dtype, {});
    withElementType(dtype, [&]<typename T>() { *reinterpret_cast<T*>(data.m_bytes.get()) = convertElement<T>(value); });
    return data;
}

double Data::at(std::int64_t position) const
{
    if (position < 0 || position >= m_size)
        fail("there is no element {} in an array of {}", position, shapeText(m_shape));
    return withElementType(m_dtype,
        [&]<typename T>() { return convertElement<double>(reinterpret_cast<const T*>(m_bytes.get())[position]); });
}

std::vector<double> Data::toDoubles() const
{
    const auto data = converted(DType::Float64);
    const auto doubles = data.values<double>();
    return {doubles.begin(), doubles.end()};
}

std::vector<std::int64_t> Data::toIntegers() const
{
    const auto data = converted(DType::Int64);
    const auto integers = data.values<std::int64_t>();
    return {integers.begin(), integers.end()};
}

Data Data::converted(DType dtype) const
{
    if (dtype == m_dtype)
        return *this;
    Data result(dtype, m_shape);
    withElementType(m_dtype, [&]<typename From>() {
        withElementType(dtype, [&]<typename To>() {
            const auto* source = reinterpret_cast<const From*>(m_bytes.get());
            std::transform(source, source + m_size, reinterpret_cast<To*>(result.m_bytes.get()),
                [](From value) { return convertElement<To>(value); });
        });
    });
    return result;
}

Data Data::reshaped(Shape shape) const
{
    if (elementCount(shape) != m_size)
        fail("cannot reshape {} to {}", shapeText(m_shape), shapeText(shape));
    return {m_dtype, std::move(shape), m_bytes};
}

bool Data::operator==(const Data& other) const
{
    return m_dtype == other.m_dtype && m_shape == other.m_shape && std::ranges::equal(bytes(), other.bytes());
}

void Data::expectType(DType dtype) const
{
    if (dtype != m_dtype)
        fail("the array holds {}, not {}", nameOf(m_dtype), nameOf(dtype));
}

} // namespace tensorscope
