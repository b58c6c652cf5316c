#include "core/formats/Archive.h"

#include "core/formats/AtomicFile.h"
#include "core/tensor/Error.h"

#include <zip.h>

#include <algorithm>
#include <mutex>

namespace tensorscope {

using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

namespace {

std::vector<ArchiveListing::Member> membersOf(zip_t* archive)
{
    std::vector<ArchiveListing::Member> members;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
        if (zip_stat_t about; zip_stat_index(archive, index, ZIP_FL_ENC_RAW, &about) == 0)
            members.push_back({about.name, about.size});
    }
    return members;
}

} // namespace

std::uint64_t mostUnpackedFrom(std::uint64_t fileSize)
{
    return (std::uint64_t{256} << 20U) + 16 * fileSize;
}

ArchiveListing::ArchiveListing(const Source& source)
{
    source.view([&](std::string_view bytes) {
        if (!bytes.starts_with("PK\3\4"))
            return;
        auto* buffer = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
        const Zip archive(zip_open_from_source(buffer, ZIP_RDONLY, nullptr), zip_discard);
        if (!archive) {
            zip_source_free(buffer);
            start = bytes.substr(0, 512);
            return;
        }
        members = membersOf(archive.get());
    });
}

bool ArchiveListing::has(std::string_view ending) const
{
    return std::ranges::any_of(members, [&](const Member& member) { return member.name.ends_with(ending); });
}

/// Hands libzip the source's bytes.
struct Archive::Reader {
    static zip_int64_t answer(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command)
    try {
        auto& reader = *static_cast<Reader*>(self);
        switch (command) {
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_SEEKABLE;
        case ZIP_SOURCE_STAT: {
            auto* about = static_cast<zip_stat_t*>(data);
            zip_stat_init(about);
            about->size = reader.source.size();
            about->valid |= ZIP_STAT_SIZE;
            return sizeof(zip_stat_t);
        }
        case ZIP_SOURCE_READ:
            length = std::min(length, reader.source.size() - reader.position);
            reader.source.read(
                std::exchange(reader.position, reader.position + length), {static_cast<std::byte*>(data), length});
            return static_cast<zip_int64_t>(length);
        case ZIP_SOURCE_SEEK: {
            const auto wanted =
                zip_source_seek_compute_offset(reader.position, reader.source.size(), data, length, nullptr);
            reader.position = wanted < 0 ? reader.position : wanted;
            return wanted < 0 ? -1 : 0;
        }
        case ZIP_SOURCE_TELL:
            return static_cast<zip_int64_t>(reader.position);
        case ZIP_SOURCE_ERROR: {
            const zip_error_t error{.zip_err = ZIP_ER_INCONS};
            return zip_error_to_data(&error, data, length);
        }
        default:
            return 0;
        }
    } catch (const Error&) {
        // Whoever asked then finds that the file has changed.
        return -1;
    }

    const Source& source;
    std::uint64_t position = 0;
    Zip zip{nullptr, zip_discard};
    std::mutex mutex;
};

Archive::Archive(std::shared_ptr<const Source> source, std::string_view mark)
    : m_source(std::move(source)), m_reader(new Reader{*m_source})
{
    auto* bytes = zip_source_function_create(&Reader::answer, m_reader.get(), nullptr);
    m_reader->zip.reset(zip_open_from_source(bytes, ZIP_RDONLY, nullptr));
    if (!m_reader->zip) {
        zip_source_free(bytes);
        fail("it is not a whole zip file; download or save it again");
    }
    const auto members = membersOf(m_reader->zip.get());
    std::optional<std::string> root;
    for (const auto& [name, size] : members) {
        if (!mark.empty() && ('/' + name).ends_with('/' + std::string(mark))
            && (!root || name.size() - mark.size() < root->size()))
            root = name.substr(0, name.size() - mark.size());
    }
    m_root = root.value_or("");
    for (const auto& [name, size] : members) {
        if (name.starts_with(m_root) && !name.ends_with('/'))
            m_sizes[name.substr(m_root.size())] = size;
    }
}

Archive::~Archive() = default;

std::uint64_t Archive::sizeOf(const std::string& name) const
{
    if (!has(name))
        fail("it lacks its part {}; download or save it again", name);
    // No more than deflate can pack, as the stated size may be a lie.
    constexpr std::uint64_t bestRatio = 1032;
    return std::min(m_sizes.at(name), m_source->size() * bestRatio);
}

void Archive::read(const std::string& name, std::uint64_t offset, std::span<std::byte> target) const
{
    if (offset > sizeOf(name) || target.size() > sizeOf(name) - offset)
        fail("its part {} is too short; download or save it again", name);
    // libzip 1.7 crashes when it seeks in an empty member.
    if (target.empty())
        return;
    const std::scoped_lock lock(m_reader->mutex);
    auto* zip = m_reader->zip.get();
    const auto index = zip_name_locate(zip, (m_root + name).c_str(), ZIP_FL_ENC_RAW);
    zip_stat_t about;
    const bool isPlain = zip_stat_index(zip, index, 0, &about) == 0 && about.comp_method == ZIP_CM_STORE;
    // Asked for as it lies, it can be read from anywhere, and PyTorch need not have given it a checksum.
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(zip, index, isPlain ? ZIP_FL_COMPRESSED : 0), zip_fclose);
    const auto fills = [&](std::span<std::byte> room) {
        return std::cmp_equal(zip_fread(file.get(), room.data(), room.size()), room.size());
    };
    bool isRead = file && (!isPlain || zip_fseek(file.get(), static_cast<zip_int64_t>(offset), SEEK_SET) == 0);
    for (std::vector<std::byte> passed; isRead && !isPlain && offset > 0; offset -= passed.size()) {
        passed.resize(std::min<std::uint64_t>(offset, 1U << 20U));
        isRead = fills(passed);
    }
    if (isRead && fills(target))
        return;
    m_source->expectUnchanged();
    fail("its part {} is damaged; download or save it again", name);
}

std::vector<std::byte> Archive::whole(const std::string& name) const
{
    if (sizeOf(name) > mostUnpackedFrom(m_source->size()))
        fail("its part {} unpacks to {}", name, beyondUnpackingLimit);
    std::vector<std::byte> bytes(sizeOf(name));
    read(name, 0, bytes);
    return bytes;
}

void Archive::writeCopy(const Destination& target, const Changes& changes) const
{
    m_source->expectUnchanged();
    const std::scoped_lock lock(m_reader->mutex);
    AtomicFile file(target);
    Zip copy(zip_open(file.draft().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    const auto check = [&](bool succeeded) {
        file.expectUninterrupted();
        if (!succeeded)
            fail("{}: cannot write it: {}", target.path().string(),
                copy ? zip_strerror(copy.get()) : "it cannot be opened");
    };
    const auto add = [&](const std::string& name, zip_source_t* bytes) {
        const auto index =
            bytes != nullptr ? zip_file_add(copy.get(), (m_root + name).c_str(), bytes, ZIP_FL_ENC_GUESS) : -1;
        if (index < 0)
            zip_source_free(bytes);
        check(index >= 0 && zip_set_file_compression(copy.get(), index, ZIP_CM_STORE, 0) == 0);
    };
    check(copy != nullptr);
    for (const auto& [name, size] : m_sizes) {
        if (changes.contains(name))
            continue;
        const auto index = zip_name_locate(m_reader->zip.get(), (m_root + name).c_str(), ZIP_FL_ENC_RAW);
#if LIBZIP_VERSION_MAJOR > 1 || LIBZIP_VERSION_MINOR >= 10
        add(name, zip_source_zip_file(copy.get(), m_reader->zip.get(), index, 0, 0, -1, nullptr));
#else
        add(name, zip_source_zip(copy.get(), m_reader->zip.get(), index, 0, 0, -1));
#endif
    }
    for (const auto& [name, bytes] : changes) {
        if (bytes)
            add(name, zip_source_buffer(copy.get(), bytes->data(), bytes->size(), 0));
    }
    // Closing frees the archive.
    if (zip_close(copy.get()) != 0)
        check(false);
    std::ignore = copy.release();
    file.commit();
}

} // namespace tensorscope
