#include "core/formats/Safetensors.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/Foreign.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/graph/LowBits.h"
#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::pair<std::string_view, DType> safetensorsTypes[]{{"BOOL", DType::Bool}, {"U8", DType::UInt8},
    {"I8", DType::Int8}, {"U16", DType::UInt16}, {"I16", DType::Int16}, {"U32", DType::UInt32}, {"I32", DType::Int32},
    {"U64", DType::UInt64}, {"I64", DType::Int64}, {"F16", DType::Float16}, {"BF16", DType::BFloat16},
    {"F32", DType::Float32}, {"F64", DType::Float64}};

constexpr std::pair<std::string_view, std::string_view> safetensorsLowBits[]{{"F4", "float4e2m1"},
    {"F8_E4M3", "float8e4m3fn"}, {"F8_E4M3FNUZ", "float8e4m3fnuz"}, {"F8_E5M2", "float8e5m2"},
    {"F8_E5M2FNUZ", "float8e5m2fnuz"}, {"F8_E8M0", "float8e8m0"}};

/// The file begins with its header's length.
constexpr std::size_t headerStart = sizeof(std::uint64_t);
constexpr std::string_view safetensorsMetadata = "__metadata__";

bool beginsAsSafetensors(std::string_view bytes)
{
    using namespace std::string_view_literals;
    return bytes.size() > headerStart && bytes.substr(4).starts_with("\0\0\0\0{"sv);
}

std::string_view safetensorsHeader(std::string_view bytes)
{
    if (!beginsAsSafetensors(bytes)) {
        if (bytes.empty() || onnx::isLfsPointer(bytes))
            fail("{}", onnx::foreignContent(bytes));
        fail("this is not a safetensors file");
    }
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    if (length > bytes.size() - headerStart)
        fail("it is too short for its own header; download or save it again");
    // The format's own limit.
    constexpr std::uint64_t longestHeader = 100'000'000;
    if (length > longestHeader)
        fail("its header has {} bytes, and the limit is {}", length, longestHeader);
    return bytes.substr(headerStart, length);
}

/// A tensor, after where it lies in the file.
std::pair<std::uint64_t, Value> safetensorsEntry(const std::string& name, const nlohmann::json& entry,
    const std::shared_ptr<const Source>& source, std::uint64_t valuesStart)
{
    const auto isCounts = [&](const char* key) {
        return entry.contains(key) && entry[key].is_array()
            && std::ranges::all_of(entry[key], &nlohmann::json::is_number_unsigned);
    };
    if (!entry.contains("dtype") || !entry["dtype"].is_string() || !isCounts("shape") || !isCounts("data_offsets")
        || entry["data_offsets"].size() != 2 || entry["shape"].size() > maximumRank)
        fail("the tensor {} has no valid type, shape or offsets", name);
    const auto shape = entry["shape"].get<Shape>();
    const auto [start, end] = entry["data_offsets"].get<std::array<std::uint64_t, 2>>();
    if (start > end || end > source->size() - valuesStart)
        fail("it is too short to hold the tensor {}; download or save it again", name);

    Value value{.name = name};
    const auto type = entry["dtype"].get<std::string>();
    const auto* known = std::ranges::find(safetensorsTypes, type, [](const auto& each) { return each.first; });
    const auto* small = std::ranges::find(safetensorsLowBits, type, [](const auto& each) { return each.first; });
    const auto* lowBits = small != std::end(safetensorsLowBits) ? lowBitTypeNamed(small->second) : nullptr;
    if (known == std::end(safetensorsTypes))
        value.foreignType = lowBits != nullptr ? std::string(lowBits->name) : type;
    if (known == std::end(safetensorsTypes) && lowBits == nullptr)
        return {start, value};
    const auto dtype = lowBits != nullptr ? lowBits->holder : known->second;
    const auto count = elementCount(shape);
    const auto length = end - start;
    if ((lowBits != nullptr ? lowBits->bytesFor(count) : static_cast<std::uint64_t>(count) * sizeOf(dtype)) != length) {
        fail("the tensor {} is {} {}, but has {} bytes", name, lowBits != nullptr ? lowBits->name : nameOf(dtype),
            shapeText(shape), length);
    }
    const auto load = [source, dtype, lowBits, shape, length, offset = valuesStart + start] {
        if (lowBits != nullptr) {
            std::vector<std::byte> bytes(length);
            source->read(offset, bytes);
            return lowBits->unpacked(bytes, shape);
        }
        Data data(dtype == DType::Bool ? DType::UInt8 : dtype, shape);
        source->read(offset, data.writableBytes());
        return data.converted(dtype);
    };
    onnx::setConstant(value, {dtype, shape, load});
    return {start, value};
}

/// An array that is the graph's value of a low-bit type is stored in that type.
void writeWithTypes(const Destination& destination, std::span<const NamedArray> arrays, const Graph& graph)
{
    std::map<std::string_view, const LowBitType*> lowBits;
    for (const auto& value : graph.values) {
        if (const auto* type = lowBitTypeOf(value); type != nullptr && isFloating(type->holder))
            lowBits[value.name] = type;
    }
    // The widest types come first, so that every tensor is aligned for a reader that maps the file.
    std::vector<NamedArray> sorted(arrays.begin(), arrays.end());
    std::ranges::stable_sort(sorted, std::greater(),
        [&](const auto& array) { return lowBits.contains(array.name) ? 1 : sizeOf(array.data.dtype()); });
    nlohmann::json json{{safetensorsMetadata, {{"format", "pt"}}}};
    std::size_t size = 0;
    constexpr auto second = [](const auto& each) { return each.second; };
    for (auto& array : sorted) {
        const auto& name = array.name;
        if (json.contains(name))
            fail("{}: cannot write it: the name {} is taken", destination.path().string(), name);
        auto& entry = json[name] = {{"shape", array.data.shape()}};
        entry["dtype"] = std::ranges::find(safetensorsTypes, array.data.dtype(), second)->first;
        if (const auto found = lowBits.find(name); found != lowBits.end()) {
            entry["dtype"] = std::ranges::find(safetensorsLowBits, found->second->name, second)->first;
            const auto packed = naming(destination.path().string() + ": cannot write " + name,
                [&] { return found->second->packed(array.data); });
            array.data = Data::fromBytes(DType::UInt8, {std::ssize(packed)}, std::as_bytes(std::span(packed)));
        }
        entry["data_offsets"] = {size, size + array.data.byteCount()};
        size += array.data.byteCount();
    }
    auto header = json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    header.append((headerStart - header.size() % headerStart) % headerStart, ' ');
    const std::uint64_t length = header.size();

    std::string bytes(asText(std::as_bytes(std::span(&length, 1))));
    bytes.reserve(headerStart + header.size() + size);
    bytes += header;
    for (const auto& array : sorted)
        bytes += asText(array.data.bytes());
    writeFile(destination, bytes);
}

} // namespace

std::vector<Value> openSafetensors(const std::filesystem::path& path)
{
    return openSafetensors(std::make_shared<const Source>(path));
}

std::vector<Value> openSafetensors(const std::shared_ptr<const Source>& source)
{
    std::vector<std::pair<std::uint64_t, Value>> entries;
    source->view([&](std::string_view bytes) {
        naming(source->name(), [&] {
            const auto header = safetensorsHeader(bytes);
            const auto json = nlohmann::json::parse(header, nullptr, false);
            if (!json.is_object())
                fail("its header is damaged; download or save it again");
            for (const auto& [name, entry] : json.items()) {
                if (name != safetensorsMetadata)
                    entries.push_back(safetensorsEntry(name, entry, source, headerStart + header.size()));
            }
        });
    });
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.first; });
    std::vector<Value> values;
    for (auto& entry : entries)
        values.push_back(std::move(entry.second));
    return values;
}

std::vector<NamedArray> readSafetensors(const std::filesystem::path& path)
{
    std::vector<NamedArray> arrays;
    for (const auto& value : openSafetensors(path)) {
        if (!value.constant)
            fail("{}: the tensor {} is of type {}, which cannot be read", path.string(), value.name, value.foreignType);
        arrays.push_back({value.name, value.constant->load()});
    }
    return arrays;
}

void writeSafetensors(const Destination& destination, std::span<const NamedArray> arrays)
{
    writeWithTypes(destination, arrays, {});
}

const Format& safetensorsFormat()
{
    constexpr auto read = [](ModelFile& file, const OpenOptions&) {
        return modelOfWeights(openSafetensors(file.source), file.source->fileName(), *file.format);
    };
    constexpr auto write = [](const ModelFile&, const Model& edited, const Destination& target, const SaveOptions&) {
        writeWithTypes(target, weightsOf(edited), edited.graph);
    };
    static const Format format{"safetensors", {".safetensors"}, Format::Holds::Weights,
        [](const Source& source) { return beginsAsSafetensors(source.start(16)); }, read, write};
    return format;
}

} // namespace tensorscope
