#include "core/formats/FileKind.h"

#include "core/formats/Safetensors.h"

#include <zip.h>

#include <algorithm>

namespace tensorscope {
namespace {

/// Nothing if it is no whole zip file.
std::optional<std::vector<std::string>> archiveMembers(std::string_view bytes)
{
    auto* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(source);
        return {};
    }
    std::vector<std::string> names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        if (const auto* name = zip_get_name(archive.get(), index, ZIP_FL_ENC_RAW))
            names.emplace_back(name);
    }
    return names;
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
        return std::ranges::any_of(*members, [&](const std::string& name) { return name.ends_with(ending); });
    };
    if (has("archive_format") || has("serialized_exported_program.json"))
        return FileKind::ExportedProgram;
    if (has("/constants.pkl"))
        return FileKind::TorchScript;
    if (has("/data.pkl"))
        return FileKind::Checkpoint;
    return has(".npy") ? FileKind::Npz : FileKind::Other;
}

} // namespace tensorscope
