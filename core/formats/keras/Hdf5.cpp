#include "core/formats/keras/Hdf5.h"

#include "core/formats/Archive.h"
#include "core/formats/Text.h"
#include "core/system/Isolation.h"
#include "core/tensor/Error.h"

#include <hdf5.h>
#include <hdf5_hl.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <system_error>

namespace tensorscope::keras {
namespace {

[[noreturn]] void failAsDamaged()
{
    fail("its HDF5 is cut short or damaged; download or save it again");
}

void expectHdf5(bool succeeded)
{
    if (!succeeded)
        failAsDamaged();
}

/// Any of the library's identifiers.
class Handle {
public:
    explicit Handle(hid_t id) : m_id(id) { expectHdf5(id >= 0); }
    ~Handle() { H5Idec_ref(m_id); }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    operator hid_t() const { return m_id; }

private:
    hid_t m_id;
};

std::optional<DType> numberTypeOf(hid_t type)
{
    const auto kind = H5Tget_class(type);
    if ((kind != H5T_FLOAT && kind != H5T_INTEGER) || (H5Tget_size(type) > 1 && H5Tget_order(type) != H5T_ORDER_LE))
        return std::nullopt;
    const auto* family = kind == H5T_FLOAT ? "float" : H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int";
    return dtypeNamed(fmt::format("{}{}", family, 8 * H5Tget_size(type)));
}

std::string textAttribute(hid_t file, const char* name, std::size_t longest)
{
    const Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const Handle space(H5Aget_space(attribute));
    expectHdf5(
        H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1 && H5Tget_size(type) <= longest);
    if (H5Tis_variable_str(type) > 0) {
        char* text = nullptr;
        expectHdf5(H5Aread(attribute, type, static_cast<void*>(&text)) >= 0 && text != nullptr);
        const std::unique_ptr<char, decltype(&H5free_memory)> owner(text, H5free_memory);
        return text;
    }
    std::string text(H5Tget_size(type), '\0');
    expectHdf5(H5Aread(attribute, type, text.data()) >= 0);
    return text.substr(0, text.find('\0'));
}

std::vector<std::string> pathsIn(hid_t file)
{
    std::vector<std::string> paths;
    const auto note = [](hid_t /*group*/, const char* path, const H5L_info_t* link, void* list) -> herr_t {
        if (link->type == H5L_TYPE_HARD)
            static_cast<std::vector<std::string>*>(list)->emplace_back(path);
        return 0;
    };
    expectHdf5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &paths) >= 0);
    return paths;
}

/// Null unless it holds numbers. `room` is how much may still be unpacked.
nlohmann::json datasetOf(hid_t dataset, const std::string& path, std::uint64_t fileSize, std::uint64_t& room)
{
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const Handle storage(H5Dget_create_plist(dataset));
    const auto dtype = numberTypeOf(type);
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const auto rank = H5Sget_simple_extent_ndims(space);
    if (!dtype || H5Sget_simple_extent_type(space) == H5S_NULL)
        return {};
    expectHdf5(rank >= 0 && std::cmp_less_equal(rank, maximumRank)
        && H5Sget_simple_extent_dims(space, sizes.data(), nullptr) >= 0);
    const Shape shape(sizes.begin(), sizes.begin() + rank);
    const auto offset = H5Dget_offset(dataset);
    const auto size = static_cast<std::uint64_t>(elementCount(shape)) * sizeOf(*dtype);
    nlohmann::json found{{"shape", shape}, {"offset", offset}, {"size", size}, {"dtype", *dtype}};
    if (H5Pget_external_count(storage) != 0 || H5Pget_layout(storage) == H5D_VIRTUAL)
        fail("its array {} lies in another file, which is not supported", path);
    if (H5Pget_layout(storage) == H5D_CONTIGUOUS && offset != HADDR_UNDEF) {
        expectHdf5(offset <= fileSize && size <= fileSize - offset);
        return found;
    }
    for (int index = 0; index < H5Pget_nfilters(storage); ++index) {
        const auto filter = H5Pget_filter2(storage, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        if (filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_SHUFFLE && filter != H5Z_FILTER_FLETCHER32)
            fail("its array {} is compressed otherwise than with gzip, which is not supported", path);
    }
    if (size > room)
        fail("with its array {}, it unpacks to {}", path, beyondUnpackingLimit);
    room -= size;
    std::vector<std::uint8_t> values(size);
    expectHdf5(size == 0 || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0);
    found["values"] = nlohmann::json::binary(std::move(values));
    return found;
}

/// The texts and the datasets, or else the error.
nlohmann::json contentsOf(std::string_view bytes, std::initializer_list<const char*> attributes)
try {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const Handle file(H5LTopen_file_image(
        const_cast<char*>(bytes.data()), bytes.size(), H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE));
    nlohmann::json contents{{"texts", nlohmann::json::object()}, {"datasets", nlohmann::json::object()}};
    for (const auto* name : attributes) {
        if (H5Aexists(file, name) > 0)
            contents["texts"][name] = textAttribute(file, name, bytes.size());
    }
    auto room = mostUnpackedFrom(bytes.size());
    for (const auto& path : pathsIn(file)) {
        const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
        if (H5Iget_type(object) != H5I_DATASET)
            continue;
        if (auto dataset = datasetOf(object, path, bytes.size(), room); !dataset.is_null())
            contents["datasets"][path] = std::move(dataset);
    }
    return contents;
} catch (const Error& error) {
    return {{"error", error.what()}};
}

/// A damaged file can make the library crash, hang or fill all memory.
nlohmann::json isolatedContentsOf(std::string_view bytes, std::initializer_list<const char*> attributes)
try {
    const auto work = [&] {
        std::string cbor;
        nlohmann::json::to_cbor(contentsOf(bytes, attributes), cbor);
        return cbor;
    };
    const auto answer = host_system::runIsolated(
        work, 4 * mostUnpackedFrom(bytes.size()), std::chrono::seconds(5 + (bytes.size() >> 24U)));
    if (!answer)
        failAsDamaged();
    return nlohmann::json::from_cbor(*answer);
} catch (const std::system_error& error) {
    fail("no process could be started to read its HDF5: {}", error.what());
}

std::string decoded(std::string_view text)
{
    return decodeText(std::as_bytes(std::span(text)));
}

} // namespace

Hdf5Contents readHdf5(std::string_view bytes, std::initializer_list<const char*> attributes)
{
    expectHdf5(bytes.starts_with(hdf5Signature));
    const auto found = isolatedContentsOf(bytes, attributes);
    if (found.contains("error"))
        fail("{}", decoded(found["error"].get<std::string>()));
    Hdf5Contents contents{.texts = found.at("texts")};
    for (const auto& [path, entry] : found.at("datasets").items()) {
        Dataset dataset{entry.at("shape"), {entry.at("offset"), entry.at("size"), entry.at("dtype")}};
        if (entry.contains("values")) {
            const auto values = std::as_bytes(std::span(entry["values"].get_binary()));
            dataset.values = Data::fromBytes(dataset.place.dtype, dataset.shape, values);
        }
        // Keras on Windows has joined the parts of a path with backslashes.
        contents.datasets[replaced(decoded(path), "\\", "/")] = std::move(dataset);
    }
    return contents;
}

} // namespace tensorscope::keras
