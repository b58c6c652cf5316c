#include "core/formats/Npz.h"

#include "core/formats/Archive.h"
#include "core/formats/AtomicFile.h"
#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Npy.h"
#include "core/formats/Weights.h"
#include "core/tensor/Error.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <deque>

namespace tensorscope {
namespace {

using NpzZip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

/// `path` is the name that messages give the file.
NpzZip openArchive(const std::filesystem::path& file, int flags, const std::filesystem::path& path)
{
    const auto* action = flags == ZIP_RDONLY ? "read" : "write";
    if (isFolder(file))
        fail("{}: cannot {} it: it is a directory", path.string(), action);
    int code = 0;
    NpzZip archive(zip_open(file.c_str(), flags, &code), zip_discard);
    if (archive)
        return archive;
    if (code == ZIP_ER_NOZIP || code == ZIP_ER_INCONS)
        fail("{}: it is not a whole .npz file; write one with numpy.savez()", path.string());
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    fail("{}: cannot {} it: {}", path.string(), action, cause);
}

/// Grows with what is really there, since the stated size may be a lie.
std::vector<std::byte> readMember(zip_t* archive, zip_uint64_t index, std::string_view label)
{
    constexpr std::size_t smallestChunk = 1 << 12;
    constexpr std::size_t largestChunk = 1 << 20;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, index, 0), zip_fclose);
    if (!file)
        fail("{}: {}", label, zip_strerror(archive));
    std::vector<std::byte> bytes;
    for (zip_int64_t got = 1; got > 0;) {
        const auto used = bytes.size();
        const auto chunk = std::clamp(used, smallestChunk, largestChunk);
        bytes.resize(used + chunk);
        got = zip_fread(file.get(), bytes.data() + used, chunk);
        if (got < 0)
            fail("{}: {}", label, zip_file_strerror(file.get()));
        bytes.resize(used + static_cast<std::size_t>(got));
        // A small archive can inflate to gigabytes, which are not worth reading once they are known to be no array.
        if (bytes.size() > largestChunk && bytes.size() - largestChunk > statedNpySize(bytes, label))
            fail("{}: it is damaged: it holds more than its header says", label);
    }
    return bytes;
}

/// Hands libzip an array's bytes, which it asks for when the archive is closed.
struct ArraySource {
    static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command)
    {
        auto& source = *static_cast<ArraySource*>(self);
        switch (command) {
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_READABLE;
        case ZIP_SOURCE_STAT:
            zip_stat_init(static_cast<zip_stat_t*>(data));
            return sizeof(zip_stat_t);
        case ZIP_SOURCE_OPEN:
            return source.open() ? 0 : -1;
        case ZIP_SOURCE_READ:
            return host_system::DeferredSignals::arrived() ? -1 : source.read({static_cast<std::byte*>(data), length});
        case ZIP_SOURCE_CLOSE:
            source.values = {};
            return 0;
        case ZIP_SOURCE_ERROR: {
            const zip_error_t error{.zip_err = ZIP_ER_INTERNAL};
            return zip_error_to_data(&error, data, length);
        }
        default:
            return 0;
        }
    }

    bool open()
    {
        try {
            values = array->make();
            values = values.dtype() == DType::BFloat16 ? values.converted(DType::Float32) : values;
            header = npyHeader(values);
            parts = {std::as_bytes(std::span(header)), values.bytes()};
        } catch (...) {
            *failure = std::current_exception();
        }
        return !*failure;
    }

    zip_int64_t read(std::span<std::byte> room)
    {
        auto& part = parts[parts[0].empty() ? 1 : 0];
        const auto count = std::min(part.size(), room.size());
        std::ranges::copy(part.first(count), room.begin());
        part = part.subspan(count);
        return static_cast<zip_int64_t>(count);
    }

    const PendingArray* array;
    std::exception_ptr* failure;
    Data values;
    std::string header;
    std::array<std::span<const std::byte>, 2> parts;
};

} // namespace

struct NpzReader::Members {
    NpzZip archive;
    std::vector<zip_uint64_t> indices;
};

NpzReader::NpzReader(const std::filesystem::path& path)
    : m_path(path), m_members(std::make_unique<Members>(Members{openArchive(path, ZIP_RDONLY, path)}))
{
    for (zip_int64_t index = 0; index < zip_get_num_entries(m_members->archive.get(), 0); ++index) {
        const auto* stored = zip_get_name(m_members->archive.get(), index, ZIP_FL_ENC_GUESS);
        const std::string name = stored != nullptr ? stored : "";
        if (!name.ends_with(".npy") || name.starts_with("__MACOSX/"))
            continue;
        m_names.push_back(name.substr(0, name.size() - 4));
        m_members->indices.push_back(index);
    }
    if (m_names.empty())
        fail("{}: it holds no arrays", path.string());
}

NpzReader::~NpzReader() = default;

Data NpzReader::read(std::size_t position) const
{
    const auto label = fmt::format("{}, array {}", m_path.string(), m_names.at(position));
    return parseNpy(readMember(m_members->archive.get(), m_members->indices[position], label), label);
}

std::vector<NamedArray> readNpz(const std::filesystem::path& path)
{
    const NpzReader reader(path);
    std::vector<NamedArray> arrays;
    for (const auto& name : reader.names())
        arrays.push_back({name, reader.read(arrays.size())});
    return arrays;
}

void streamNpz(const Destination& destination, std::span<const PendingArray> arrays)
{
    if (arrays.empty()) {
        // libzip would remove the file. An empty archive is its end record alone.
        writeFile(destination, std::string("PK\5\6") + std::string(18, '\0'));
        return;
    }
    std::exception_ptr failure;
    std::deque<ArraySource> sources;
    const auto& path = destination.path();
    AtomicFile file(destination);
    auto archive = openArchive(file.draft(), ZIP_CREATE | ZIP_TRUNCATE, path);
    const auto check = [&](bool succeeded) {
        file.expectUninterrupted();
        if (failure)
            std::rethrow_exception(failure);
        if (!succeeded)
            fail("{}: cannot write it: {}", path.string(), zip_strerror(archive.get()));
    };
    for (const auto& array : arrays) {
        sources.push_back({&array, &failure});
        auto* source = zip_source_function(archive.get(), &ArraySource::answer, &sources.back());
        check(source != nullptr);
        const auto index =
            zip_file_add(archive.get(), (array.name + ".npy").c_str(), source, ZIP_FL_OVERWRITE | ZIP_FL_ENC_GUESS);
        if (index < 0)
            zip_source_free(source);
        check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    // libzip writes beside the draft and renames; closing frees the archive.
    if (zip_close(archive.get()) != 0)
        check(false);
    std::ignore = archive.release();
    file.commit();
}

void writeNpz(const Destination& destination, std::span<const NamedArray> arrays)
{
    std::vector<PendingArray> pending;
    for (const auto& array : arrays)
        pending.push_back({array.name, [&array] { return array.data; }});
    streamNpz(destination, pending);
}

const Format& npzFormat()
{
    constexpr auto probe = [](const Source& source) {
        const ArchiveListing archive(source);
        return archive.has(".npy") || archive.isCutShortWith(".npy");
    };
    constexpr auto read = [](ModelFile& file, const OpenOptions&) {
        const auto& source = *file.source;
        std::optional<WorkFolder> folder;
        if (source.path().empty())
            source.view([&](std::string_view bytes) { writeFile(folder.emplace(source.name()) / "piped.npz", bytes); });
        const auto arrays = readNpz(folder ? *folder / "piped.npz" : std::filesystem::path(source.name()));
        return modelOfWeights(asValues(arrays), source.fileName(), *file.format);
    };
    constexpr auto write = [](const ModelFile&, const Model& edited, const Destination& target, const SaveOptions&) {
        writeNpz(target, weightsOf(edited));
    };
    static const Format format{"npz", {".npz"}, Format::Holds::Weights, probe, read, write};
    return format;
}

} // namespace tensorscope
