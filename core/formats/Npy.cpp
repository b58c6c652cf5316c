#include "core/formats/Npy.h"

#include "core/formats/Files.h"
#include "core/tensor/Error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace tensorscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char nativeOrder = std::endian::native == std::endian::little ? '<' : '>';

std::string typeCode(DType dtype)
{
    return fmt::format("{}{}",
        dtype == DType::Bool    ? 'b'
            : isFloating(dtype) ? 'f'
            : isSigned(dtype)   ? 'i'
                                : 'u',
        sizeOf(dtype));
}

/// What follows a key in the header, which is a Python dictionary.
std::string_view entry(std::string_view header, std::string_view key)
{
    const auto value = header.find_first_not_of(": ", header.find(':', header.find(key)));
    if (value == std::string_view::npos)
        fail("its header has no {}", key);
    return header.substr(value);
}

DType parseType(std::string_view code)
{
    for (auto dtype = DType::Bool; dtype <= DType::Float64; dtype = static_cast<DType>(static_cast<int>(dtype) + 1)) {
        if (dtype != DType::BFloat16 && typeCode(dtype) == code)
            return dtype;
    }
    if (code.starts_with('O'))
        fail("it holds Python objects, not numbers; save a numeric array");
    if (code == "f16" || code == "f12")
        fail("it holds long doubles; save it as float64");
    fail("it holds NumPy's type {}, not real numbers", code);
}

Shape parseShape(std::string_view text)
{
    text = text.substr(0, text.find(')'));
    Shape shape;
    for (auto start = text.find_first_of("-0123456789"); start != std::string_view::npos;
        start = text.find_first_of("-0123456789", text.find(',', start))) {
        if (std::from_chars(text.data() + start, text.data() + text.size(), shape.emplace_back()).ec != std::errc())
            fail("its header has an impossible shape");
    }
    return shape;
}

Data fromColumnOrder(const Data& stored)
{
    const auto& shape = stored.shape();
    const auto strides = contiguousStrides(shape);
    const auto width = sizeOf(stored.dtype());
    Data result(stored.dtype(), shape);
    Shape index(shape.size(), 0);
    std::int64_t target = 0;
    for (std::int64_t source = 0; source < stored.size(); ++source) {
        std::memcpy(result.writableBytes().data() + target * width, stored.bytes().data() + source * width, width);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            target += strides[axis];
            if (++index[axis] < shape[axis])
                break;
            target -= std::exchange(index[axis], 0) * strides[axis];
        }
    }
    return result;
}

struct NpyHeader {
    std::string_view text;
    std::size_t end = 0; ///< where the values begin
    std::string_view description;
    DType dtype = DType::Float32;
    Shape shape;

    std::size_t valueBytes() const { return static_cast<std::size_t>(elementCount(shape)) * sizeOf(dtype); }
};

NpyHeader headerOf(std::string_view text)
{
    if (!text.starts_with(magic) || text.size() < 12)
        fail("it is not a .npy file; write one with numpy.save()");
    const std::size_t lengthBytes = text[6] == 1 ? 2 : 4;
    std::size_t length = 0;
    for (auto i = lengthBytes; i-- > 0;)
        length = length * 256 + static_cast<unsigned char>(text[8 + i]);
    if (8 + lengthBytes + length > text.size())
        fail("it is cut short within its header");
    const auto header = text.substr(8 + lengthBytes, length);

    const auto description = entry(header, "descr");
    if (description.size() < 4 || description[0] == '[')
        fail("it holds records, not a plain array");
    const auto dtype = parseType(description.substr(2, description.find(description[0], 2) - 2));
    return {header, 8 + lengthBytes + length, description, dtype, parseShape(entry(header, "shape"))};
}

Data parse(std::span<const std::byte> bytes)
{
    const auto stated = headerOf(asText(bytes));
    const auto& [header, end, description, dtype, shape] = stated;
    const auto payload = bytes.subspan(end);
    const auto width = sizeOf(dtype);
    const auto needed = stated.valueBytes();
    if (payload.size() < needed)
        fail("it is cut short: {} {} needs {} bytes, and {} are there", nameOf(dtype), shapeText(shape), needed,
            payload.size());
    if (asText(payload.subspan(needed)).starts_with(magic))
        fail("it holds several arrays, one after another; save each in a file of its own, or all with numpy.savez()");
    // A transfer as text adds bytes, which shifts every value after them.
    if (payload.size() > needed)
        fail("it is damaged: {} {} needs {} bytes, but {} are there", nameOf(dtype), shapeText(shape), needed,
            payload.size());

    auto data = Data::fromBytes(dtype, shape, payload);
    if (description[1] == (nativeOrder == '<' ? '>' : '<')) {
        for (std::size_t start = 0; start < needed; start += width)
            std::ranges::reverse(data.writableBytes().subspan(start, width));
    }
    return entry(header, "fortran_order").starts_with("True") ? fromColumnOrder(data) : data;
}

} // namespace

Data parseNpy(std::span<const std::byte> bytes, std::string_view name)
{
    return naming(name, [&] { return parse(bytes); });
}

std::size_t statedNpySize(std::span<const std::byte> start, std::string_view name)
{
    return naming(name, [&] {
        const auto header = headerOf(asText(start));
        return header.end + header.valueBytes();
    });
}

Data readNpy(const std::filesystem::path& path)
{
    return parseNpy(readFile(path), path.string());
}

std::string npyHeader(const Data& stored)
{
    auto header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
        sizeOf(stored.dtype()) == 1 ? '|' : nativeOrder, typeCode(stored.dtype()), fmt::join(stored.shape(), ", "),
        stored.shape().size() == 1 ? "," : "");
    // The values begin at a multiple of 64 bytes.
    header.append(63 - (header.size() + 10) % 64, ' ');
    header += '\n';

    std::string file(magic);
    file += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
    return file + header;
}

std::string toNpy(const Data& data)
{
    const auto stored = data.dtype() == DType::BFloat16 ? data.converted(DType::Float32) : data;
    return npyHeader(stored).append(asText(stored.bytes()));
}

void writeNpy(const Destination& destination, const Data& data)
{
    writeFile(destination, toNpy(data));
}

} // namespace tensorscope
