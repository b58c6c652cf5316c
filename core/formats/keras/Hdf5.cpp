#include "core/formats/keras/Hdf5.h"

#include "core/formats/Archive.h"
#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace tensorscope::keras {
namespace {

void expectHdf5(bool succeeded)
{
    if (!succeeded)
        fail("its HDF5 is cut short or damaged; download or save it again");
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

/// An address or a length. Every writer gives them eight bytes.
std::uint64_t numberAt(std::string_view bytes, std::uint64_t start)
{
    std::uint64_t number = 0;
    std::memcpy(&number, &bytes[start], sizeof number);
    return number;
}

/// A group's names lie in a local heap, and the library fills all memory if its list of free blocks is a ring.
void expectSoundLocalHeaps(std::string_view bytes)
{
    constexpr std::string_view signature("HEAP\0", 5);
    constexpr std::uint64_t header = 32; // ends with the data's size, its first free block and its address
    constexpr std::uint64_t lastBlock = 1;
    auto blocksLeft = bytes.size() / 8;
    for (auto heap = bytes.find(signature); heap != std::string_view::npos && bytes.size() - heap >= header;
        heap = bytes.find(signature, heap + 1)) {
        const auto size = numberAt(bytes, heap + 8);
        const auto data = bytes.substr(std::min<std::uint64_t>(numberAt(bytes, heap + 24), bytes.size()));
        for (auto block = numberAt(bytes, heap + 16);
            block != lastBlock && block < std::min(size, data.size()) && data.size() - block >= 8;
            block = numberAt(data, block))
            expectHdf5(blocksLeft-- > 0);
    }
}

/// Texts lie in global heaps, and the library reads one for ever if an object in it takes no room.
void expectSoundGlobalHeaps(std::string_view bytes)
{
    constexpr std::string_view signature = "GCOL\1";
    constexpr std::uint64_t header = 16; // of a heap and of each object, with a size in its second half
    const auto sizeAt = [&](std::uint64_t start) { return numberAt(bytes, start + 8); };
    auto objectsLeft = bytes.size();
    for (auto heap = bytes.find(signature); heap != std::string_view::npos; heap = bytes.find(signature, heap + 1)) {
        // A weight may spell the signature, but not with a size that fits.
        if (bytes.size() - heap < header || sizeAt(heap) > bytes.size() - heap)
            continue;
        const auto end = heap + sizeAt(heap);
        for (auto object = heap + header; object + header <= end;) {
            const auto size = sizeAt(object);
            const bool isFreeSpace = bytes[object] == 0 && bytes[object + 1] == 0;
            expectHdf5(size <= end - object && (size > 0 || !isFreeSpace) && objectsLeft-- > 0);
            object += isFreeSpace ? size : header + (size + 7) / 8 * 8;
        }
    }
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

/// `room` is how much may still be unpacked.
std::optional<Dataset> datasetOf(hid_t dataset, const std::string& path, std::uint64_t fileSize, std::uint64_t& room)
{
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const Handle storage(H5Dget_create_plist(dataset));
    const auto dtype = numberTypeOf(type);
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const auto rank = H5Sget_simple_extent_ndims(space);
    if (!dtype || H5Sget_simple_extent_type(space) == H5S_NULL)
        return std::nullopt;
    expectHdf5(rank >= 0 && std::cmp_less_equal(rank, maximumRank)
        && H5Sget_simple_extent_dims(space, sizes.data(), nullptr) >= 0);
    Dataset found{{sizes.begin(), sizes.begin() + rank}};
    found.place = {
        H5Dget_offset(dataset), static_cast<std::uint64_t>(elementCount(found.shape)) * sizeOf(*dtype), *dtype};
    if (H5Pget_external_count(storage) != 0 || H5Pget_layout(storage) == H5D_VIRTUAL)
        fail("its array {} lies in another file, which is not supported", path);
    if (H5Pget_layout(storage) == H5D_CONTIGUOUS && found.place.offset != HADDR_UNDEF) {
        expectHdf5(found.place.offset <= fileSize && found.place.size <= fileSize - found.place.offset);
        return found;
    }
    for (int index = 0; index < H5Pget_nfilters(storage); ++index) {
        const auto filter = H5Pget_filter2(storage, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        if (filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_SHUFFLE && filter != H5Z_FILTER_FLETCHER32)
            fail("its array {} is compressed otherwise than with gzip, which is not supported", path);
    }
    if (found.place.size > room)
        fail("with its array {}, it unpacks to {}", path, beyondUnpackingLimit);
    room -= found.place.size;
    found.values = Data(*dtype, found.shape);
    expectHdf5(found.place.size == 0
        || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, found.values->writableBytes().data()) >= 0);
    return found;
}

} // namespace

Hdf5Contents readHdf5(std::string_view bytes, std::initializer_list<const char*> attributes)
{
    // The library's state belongs to the process, and most builds of it have no lock of their own.
    static std::mutex library;
    const std::scoped_lock lock(library);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    expectHdf5(bytes.starts_with(hdf5Signature));
    expectSoundLocalHeaps(bytes);
    const Handle file(H5LTopen_file_image(
        const_cast<char*>(bytes.data()), bytes.size(), H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE));
    std::size_t addressBytes = 0;
    std::size_t lengthBytes = 0;
    expectHdf5(H5Pget_sizes(Handle(H5Fget_create_plist(file)), &addressBytes, &lengthBytes) >= 0 && addressBytes == 8
        && lengthBytes == 8);
    if (attributes.size() > 0)
        expectSoundGlobalHeaps(bytes);
    Hdf5Contents contents;
    for (const auto* name : attributes) {
        if (H5Aexists(file, name) > 0)
            contents.texts[name] = textAttribute(file, name, bytes.size());
    }
    auto room = mostUnpackedFrom(bytes.size());
    for (const auto& path : pathsIn(file)) {
        const Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
        // Keras on Windows has joined the parts of a path with backslashes.
        const auto name = replaced(decodeText(std::as_bytes(std::span(path))), "\\", "/");
        if (auto dataset =
                H5Iget_type(object) == H5I_DATASET ? datasetOf(object, name, bytes.size(), room) : std::nullopt)
            contents.datasets[name] = *std::move(dataset);
    }
    return contents;
}

} // namespace tensorscope::keras
