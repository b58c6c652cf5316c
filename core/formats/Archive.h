#pragma once

#include "core/formats/Source.h"

namespace tensorscope {

/// What a zip file says that it holds.
struct ArchiveListing {
    struct Member {
        std::string name;
        std::uint64_t size = 0;
    };

    explicit ArchiveListing(const Source& source);
    /// Whether a member's name ends so.
    bool has(std::string_view ending) const;
    /// Whether it begins as a zip file, lacks its end, and has this in its first names.
    bool isCutShortWith(std::string_view part) const { return start.find(part) != std::string::npos; }

    std::vector<Member> members; ///< none unless it is a whole zip file
    std::string start; ///< of one that is cut short
};

} // namespace tensorscope
