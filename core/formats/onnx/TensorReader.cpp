#include "core/formats/onnx/TensorReader.h"

#include "core/formats/onnx/Schema.h"
#include "core/formats/onnx/Wire.h"
#include "core/graph/Edits.h"
#include "core/graph/LowBits.h"
#include "core/graph/OnnxTypes.h"
#include "core/graph/Spelling.h"
#include "core/tensor/Error.h"

#include <bit>

namespace tensorscope::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "raw weights are used as they are stored");

/// Where a tensor's values are, and what they should be.
struct Stored {
    std::string name;
    DType dtype;
    Shape shape;
    std::uint64_t offset = 0;
    std::optional<std::uint64_t> length;
    const LowBitType* lowBits = nullptr;

    std::uint64_t byteCount() const
    {
        const auto count = elementCount(shape);
        return lowBits != nullptr ? lowBits->bytesFor(count) : static_cast<std::uint64_t>(count) * sizeOf(dtype);
    }
};

[[noreturn]] void failForSize(const Source& source, const Stored& stored)
{
    fail("{}: the values of the tensor {} do not match its shape, {}; export the model again", source.name(),
        stored.name, shapeText(stored.shape));
}

Data loadRaw(const Source& source, const Stored& stored)
{
    if (stored.length && *stored.length != stored.byteCount())
        failForSize(source, stored);
    if (stored.offset > source.size() || stored.byteCount() > source.size() - stored.offset)
        fail("{}: it is too short to hold the tensor {}; download or export it again", source.name(), stored.name);
    if (stored.lowBits != nullptr) {
        std::vector<std::byte> bytes(stored.byteCount());
        source.read(stored.offset, bytes);
        return stored.lowBits->unpacked(bytes, stored.shape);
    }
    Data data(stored.dtype == DType::Bool ? DType::UInt8 : stored.dtype, stored.shape);
    source.read(stored.offset, data.writableBytes());
    return stored.dtype == DType::Bool ? data.converted(DType::Bool) : data;
}

Data decodeList(std::string_view message, DType dtype)
{
    if (dtype == DType::Float32)
        return Data::of(listOf<float>(message, TensorField::Floats));
    if (dtype == DType::Float64)
        return Data::of(listOf<double>(message, TensorField::Doubles));
    const bool isWideUnsigned = dtype == DType::UInt32 || dtype == DType::UInt64;
    const auto integers = Data::of(listOf<std::int64_t>(message,
        isWideUnsigned ? TensorField::UInt64s : (dtype == DType::Int64 ? TensorField::Int64s : TensorField::Int32s)));
    // The halves are stored as their bits.
    return isFloating(dtype) ? Data(dtype, integers.shape(), integers.converted(DType::UInt16).storage())
                             : integers.converted(dtype);
}

/// For values stored as a list of numbers; the stretch is the whole message.
Data loadListed(const Source& source, const Stored& stored)
{
    std::string message(*stored.length, '\0');
    source.read(stored.offset, std::as_writable_bytes(std::span(message)));
    try {
        // Low-bit values are listed by the byte.
        const auto data = decodeList(message, stored.lowBits != nullptr ? DType::UInt8 : stored.dtype);
        if (data.byteCount() == stored.byteCount()) {
            return stored.lowBits != nullptr ? stored.lowBits->unpacked(data.bytes(), stored.shape)
                                             : data.reshaped(stored.shape);
        }
    } catch (const protozero::exception&) {
        fail("{}: the tensor {} is damaged; download or export the model again", source.name(), stored.name);
    }
    failForSize(source, stored);
}

std::uint64_t parseCount(std::string_view text, const std::string& tensor)
{
    const auto count = spelledNumber<std::uint64_t>(text);
    if (!count)
        fail("the tensor {} has '{}' as its offset or length", tensor, text);
    return *count;
}

Shape readShape(std::string_view message, std::uint32_t field, const std::string& tensor)
{
    auto shape = listOf<std::int64_t>(message, field);
    try {
        if (shape.size() > maximumRank)
            fail("it has more than {} axes", maximumRank);
        elementCount(shape);
    } catch (const Error& error) {
        fail("the tensor {} has an impossible shape: {}", tensor, error.what());
    }
    return shape;
}

Data densify(const Data& values, const Data& indices, const Shape& shape, const std::string& where)
{
    // An index is either a row-major position or one coordinate for each axis.
    const auto sizes = indices.shape().size() == 2 ? shape : Shape{elementCount(shape)};
    const auto coordinates = indices.toIntegers();
    if (coordinates.size() != values.size() * sizes.size())
        fail("{} has not one index for each value", where);
    Data dense(values.dtype(), shape);
    std::ranges::fill(dense.writableBytes(), std::byte{0});
    const auto width = sizeOf(values.dtype());
    auto coordinate = coordinates.begin();
    for (std::int64_t i = 0; i < values.size(); ++i) {
        std::int64_t position = 0;
        for (const auto size : sizes) {
            if (*coordinate < 0 || *coordinate >= size)
                fail("{} has an index outside its shape", where);
            position = position * size + *coordinate++;
        }
        std::memcpy(&dense.writableBytes()[position * width], &values.bytes()[i * width], width);
    }
    return dense;
}

} // namespace

void setElementType(Value& value, std::int64_t number)
{
    const auto name = elementTypeName(number);
    value.dtype = dtypeNamed(name);
    value.foreignType = value.dtype ? "" : name;
    if (const auto* lowBits = lowBitTypeNamed(name))
        value.dtype = lowBits->holder;
}

void setConstant(Value& value, Constant constant)
{
    declareType(value, constant.dtype, constant.shape);
    value.constant = std::move(constant);
}

TensorReader::TensorReader(std::shared_ptr<const Source> source, std::string_view view)
    : m_source(std::move(source)), m_external(std::make_shared<ExternalFiles>(m_source)), m_start(view.data())
{
}

Value TensorReader::read(std::string_view message) const
{
    Value value{.name = std::string(textOf(message, TensorField::Name))};
    setElementType(value, integerOf(message, TensorField::Element));
    const auto shape = readShape(message, TensorField::Sizes, value.name);
    if (value.dtype)
        setConstant(value, {*value.dtype, shape, loader(message, value, shape)});
    return value;
}

Value TensorReader::readSparse(std::string_view message) const
{
    auto value = read(textOf(message, SparseField::Values));
    const auto indices = read(textOf(message, SparseField::Indices));
    const auto shape = readShape(message, SparseField::Sizes, value.name);
    if (!indices.constant)
        fail("the sparse tensor {} has no indices", value.name);
    if (value.constant) {
        auto load = [values = value.constant->load, places = indices.constant->load, shape,
                        where = fmt::format("{}: the sparse tensor {}", m_source->name(), value.name)] {
            return densify(values(), places(), shape, where);
        };
        setConstant(value, {*value.dtype, shape, std::move(load)});
    }
    return value;
}

std::function<Data()> TensorReader::loader(std::string_view message, const Value& value, const Shape& shape) const
{
    const auto& name = value.name;
    Stored stored{.name = name, .dtype = *value.dtype, .shape = shape, .lowBits = lowBitTypeOf(value)};
    if (integerOf(message, TensorField::Location) == 1) {
        std::string location;
        for (const auto entry : textsOf(message, TensorField::External)) {
            const auto key = textOf(entry, EntryField::Key);
            const auto text = textOf(entry, EntryField::Value);
            if (key == "location")
                location = text;
            else if (key == "offset")
                stored.offset = parseCount(text, name);
            else if (key == "length")
                stored.length = parseCount(text, name);
        }
        m_locations.insert(location);
        return [files = m_external, location, stored] { return loadRaw(*files->open(location), stored); };
    }
    const auto raw = textOf(message, TensorField::Raw);
    const auto stretch = raw.empty() ? message : raw;
    stored.offset = stretch.data() - m_start;
    stored.length = stretch.size();
    return [source = m_source, stored, load = raw.empty() ? loadListed : loadRaw] { return load(*source, stored); };
}

} // namespace tensorscope::onnx
