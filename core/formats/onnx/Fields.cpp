#include "core/formats/onnx/Fields.h"

#include "core/formats/Files.h"
#include "core/formats/onnx/Schema.h"
#include "core/graph/Containers.h"
#include "core/graph/OnnxTypes.h"
#include "core/tensor/Error.h"

#include <protozero/pbf_writer.hpp>

namespace tensorscope::onnx {

Fields& Fields::integer(std::uint32_t number, std::int64_t value)
{
    protozero::pbf_writer(m_bytes).add_int64(number, value);
    return *this;
}

Fields& Fields::real(std::uint32_t number, float value)
{
    protozero::pbf_writer(m_bytes).add_float(number, value);
    return *this;
}

Fields& Fields::text(std::uint32_t number, std::string_view bytes)
{
    expectRoomFor(bytes);
    protozero::pbf_writer(m_bytes).add_bytes(number, bytes.data(), bytes.size());
    return *this;
}

Fields& Fields::verbatim(std::string_view bytes)
{
    expectRoomFor(bytes);
    m_bytes += bytes;
    return *this;
}

void Fields::expectRoomFor(std::string_view bytes) const
{
    if (m_bytes.size() + bytes.size() > largestProtocolBuffer)
        fail("it would be larger than the 2 GiB that an ONNX file can be; save the weights as safetensors");
}

std::int64_t elementTypeNumber(std::string_view name)
{
    for (std::int64_t number = 1; !elementTypeName(number).starts_with("number"); ++number) {
        if (elementTypeName(number) == name)
            return number;
    }
    return 0;
}

Fields tensorFields(std::string_view name, const Data& data, const LowBitType* lowBits)
{
    Fields tensor;
    for (const auto size : data.shape())
        tensor.integer(TensorField::Sizes, size);
    tensor.integer(TensorField::Element, elementTypeNumber(lowBits != nullptr ? lowBits->name : nameOf(data.dtype())));
    if (!name.empty())
        tensor.text(TensorField::Name, name);
    if (lowBits != nullptr)
        tensor.text(TensorField::Raw, naming(name, [&] { return lowBits->packed(data); }));
    else
        tensor.text(TensorField::Raw, asText(data.bytes()));
    return tensor;
}

Fields declarationFields(const Value& value)
{
    Fields info;
    info.text(ValueField::Name, value.name);
    const auto dtype = value.constant ? value.constant->dtype : value.dtype;
    const auto element =
        elementTypeNumber(dtype && lowBitTypeOf(value) == nullptr ? nameOf(*dtype) : value.foreignType);
    if (element == 0)
        return info;
    Fields tensor;
    tensor.integer(TensorTypeField::Element, element);
    Fields shape;
    if (value.constant) {
        for (const auto size : value.constant->shape)
            shape.message(ShapeField::Dimension, Fields().integer(DimensionField::Size, size));
    } else if (value.shape) {
        for (const auto& [size, name] : *value.shape) {
            Fields axis;
            if (size >= 0)
                axis.integer(DimensionField::Size, size);
            else if (!name.empty())
                axis.text(DimensionField::Name, name);
            shape.message(ShapeField::Dimension, axis);
        }
    }
    if (value.constant || value.shape)
        tensor.message(TensorTypeField::Shape, shape);
    auto type = Fields().message(TypeField::Tensor, tensor);
    if (isSequence(value))
        type = Fields().message(TypeField::Sequence, Fields().message(HolderTypeField::Element, type));
    if (isOptional(value))
        type = Fields().message(TypeField::Optional, Fields().message(HolderTypeField::Element, type));
    return info.message(ValueField::Type, type);
}

} // namespace tensorscope::onnx
