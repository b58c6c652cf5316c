#include "core/formats/Archive.h"

#include <zip.h>

#include <algorithm>

namespace tensorscope {

ArchiveListing::ArchiveListing(const Source& source)
{
    source.view([&](std::string_view bytes) {
        if (!bytes.starts_with("PK\3\4"))
            return;
        auto* buffer = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
        const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
            zip_open_from_source(buffer, ZIP_RDONLY, nullptr), zip_discard);
        if (!archive) {
            zip_source_free(buffer);
            start = bytes.substr(0, 512);
            return;
        }
        for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
            if (zip_stat_t about; zip_stat_index(archive.get(), index, ZIP_FL_ENC_RAW, &about) == 0)
                members.push_back({about.name, about.size});
        }
    });
}

bool ArchiveListing::has(std::string_view ending) const
{
    return std::ranges::any_of(members, [&](const Member& member) { return member.name.ends_with(ending); });
}

} // namespace tensorscope
