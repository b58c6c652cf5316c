#include "core/formats/Safetensors.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/onnx/Foreign.h"
#include "core/formats/onnx/TensorReader.h"
#include "core/tensor/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::pair<std::string_view, DType> safetensorsTypes[]{{"BOOL", DType::Bool}, {"U8", DType::UInt8},
    {"I8", DType::Int8}, {"U16", DType::UInt16}, {"I16", DType::Int16}, {"U32", DType::UInt32}, {"I32", DType::Int32},
    {"U64", DType::UInt64}, {"I64", DType::Int64}, {"F16", DType::Float16}, {"BF16", DType::BFloat16},
    {"F32", DType::Float32}, {"F64", DType::Float64}};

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
    if (known == std::end(safetensorsTypes)) {
        value.foreignType = type;
        return {start, value};
    }
    const auto dtype = known->second;
    if (static_cast<std::uint64_t>(elementCount(shape)) * sizeOf(dtype) != end - start)
        fail("the tensor {} is {} {}, but has {} bytes", name, nameOf(dtype), shapeText(shape), end - start);
    const auto load = [source, dtype, shape, offset = valuesStart + start] {
        Data data(dtype == DType::Bool ? DType::UInt8 : dtype, shape);
        source->read(offset, data.writableBytes());
        return data.converted(dtype);
    };
    onnx::setConstant(value, {dtype, shape, load});
    return {start, value};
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
    // The widest types come first, so that every tensor is aligned for a reader that maps the file.
    std::vector<NamedArray> sorted(arrays.begin(), arrays.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& array) { return sizeOf(array.data.dtype()); });
    nlohmann::json json{{safetensorsMetadata, {{"format", "pt"}}}};
    std::size_t size = 0;
    for (const auto& [name, data] : sorted) {
        if (json.contains(name))
            fail("{}: cannot write it: the name {} is taken", destination.path().string(), name);
        const auto* type =
            std::ranges::find(safetensorsTypes, data.dtype(), [](const auto& each) { return each.second; });
        json[name] = {
            {"dtype", type->first}, {"shape", data.shape()}, {"data_offsets", {size, size + data.byteCount()}}};
        size += data.byteCount();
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

const Format& safetensorsFormat()
{
    constexpr auto read = [](ModelFile& file, const OpenOptions&) {
        return modelOfWeights(openSafetensors(file.source), file.source->fileName(), *file.format);
    };
    constexpr auto write = [](const ModelFile&, const Model& edited, const Destination& target, const SaveOptions&) {
        writeSafetensors(target, weightsOf(edited));
    };
    static const Format format{"safetensors", {".safetensors"}, Format::Holds::Weights,
        [](const Source& source) { return beginsAsSafetensors(source.start(16)); }, read, write};
    return format;
}

} // namespace tensorscope
