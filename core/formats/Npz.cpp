#include "core/formats/Npz.h"

#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/tensor/Error.h"

#include <zip.h>

#include <algorithm>
#include <deque>

namespace tensorscope {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive openArchive(const std::filesystem::path& path, int flags)
{
    const auto* action = flags == ZIP_RDONLY ? "read" : "write";
    std::error_code problem;
    if (std::filesystem::is_directory(path, problem))
        fail("{}: cannot {} it: it is a directory", path.string(), action);
    // Saving must replace the file that a link leads to, not the link.
    const auto target = std::filesystem::canonical(path, problem);
    int code = 0;
    Archive archive(zip_open((problem ? path : target).c_str(), flags, &code), zip_discard);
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
    }
    return bytes;
}

} // namespace

std::vector<NamedArray> readNpz(const std::filesystem::path& path)
{
    const auto archive = openArchive(path, ZIP_RDONLY);
    std::vector<NamedArray> arrays;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        const auto* stored = zip_get_name(archive.get(), index, ZIP_FL_ENC_GUESS);
        std::string name = stored != nullptr ? stored : "";
        if (!name.ends_with(".npy") || name.starts_with("__MACOSX/"))
            continue;
        name.resize(name.size() - 4);
        const auto label = fmt::format("{}, array {}", path.string(), name);
        arrays.push_back({name, parseNpy(readMember(archive.get(), index, label), label)});
    }
    if (arrays.empty())
        fail("{}: it holds no arrays", path.string());
    return arrays;
}

void writeNpz(const std::filesystem::path& path, std::span<const NamedArray> arrays)
{
    if (arrays.empty()) {
        // libzip would remove the file. An empty archive is its end record alone.
        writeFile(path, std::string("PK\5\6") + std::string(18, '\0'));
        return;
    }
    std::deque<std::string> contents;
    auto archive = openArchive(path, ZIP_CREATE | ZIP_TRUNCATE);
    const auto check = [&](bool succeeded) {
        if (!succeeded)
            fail("{}: cannot write it: {}", path.string(), zip_strerror(archive.get()));
    };
    for (const auto& [name, data] : arrays) {
        const auto& content = contents.emplace_back(toNpy(data));
        auto* source = zip_source_buffer(archive.get(), content.data(), content.size(), 0);
        check(source != nullptr);
        const auto index =
            zip_file_add(archive.get(), (name + ".npy").c_str(), source, ZIP_FL_OVERWRITE | ZIP_FL_ENC_GUESS);
        if (index < 0)
            zip_source_free(source);
        check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    // libzip writes beside the file and renames; closing frees the archive.
    check(zip_close(archive.get()) == 0);
    std::ignore = archive.release();
}

} // namespace tensorscope
