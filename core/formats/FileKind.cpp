#include "core/formats/FileKind.h"

#include "core/formats/Safetensors.h"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

namespace tensorscope {
namespace {

struct ArchiveMember {
    std::string name;
    std::uint64_t size = 0;
};

/// Nothing if it is no whole zip file.
std::optional<std::vector<ArchiveMember>> archiveMembers(std::string_view bytes)
{
    auto* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(source);
        return {};
    }
    std::vector<ArchiveMember> members;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        if (zip_stat_t about; zip_stat_index(archive.get(), index, ZIP_FL_ENC_RAW, &about) == 0)
            members.push_back({about.name, about.size});
    }
    return members;
}

} // namespace

FileKind kindOfFile(std::string_view bytes)
{
    if (beginsAsSafetensors(bytes))
        return FileKind::Safetensors;
    // Before version 1.6, torch.save began with this number, pickled.
    if (bytes.starts_with('\x80') && bytes.substr(0, 32).find("\x8A\x0A\x6C\xFC\x9C\x46") != std::string_view::npos)
        return FileKind::Checkpoint;
    if (!bytes.starts_with("PK\3\4"))
        return FileKind::Other;
    const auto members = archiveMembers(bytes);
    if (!members) {
        const auto first = bytes.substr(0, 512);
        const bool isTorch =
            first.find("/data") != std::string_view::npos || first.find("serialized_") != std::string_view::npos;
        return isTorch                                     ? FileKind::BrokenArchive
            : first.find(".npy") != std::string_view::npos ? FileKind::Npz
                                                           : FileKind::Other;
    }
    const auto has = [&](std::string_view ending) {
        return std::ranges::any_of(*members, [&](const auto& member) { return member.name.ends_with(ending); });
    };
    if (has("archive_format") || has("serialized_exported_program.json"))
        return FileKind::ExportedProgram;
    if (has("/constants.pkl"))
        return FileKind::TorchScript;
    if (has("/data.pkl"))
        return FileKind::Checkpoint;
    return has(".npy") ? FileKind::Npz : FileKind::Other;
}

std::vector<std::uint64_t> tensorSizesIn(std::string_view archive)
{
    std::vector<std::uint64_t> sizes;
    for (const auto& [name, size] : archiveMembers(archive).value_or(std::vector<ArchiveMember>())) {
        // Tensors are numbered, and the other members have names.
        if (name.find("/data/") != std::string::npos && name.back() >= '0' && name.back() <= '9')
            sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    return sizes;
}

} // namespace tensorscope
