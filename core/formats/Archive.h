#pragma once

#include "core/formats/Destination.h"
#include "core/formats/Source.h"

#include <map>

namespace tensorscope {

/// The most bytes that a file of this size may be unpacked to in memory, and the words for one that asks for more.
std::uint64_t mostUnpackedFrom(std::uint64_t fileSize);
constexpr auto beyondUnpackingLimit = "more than the limit of 256 MiB plus 16 times the file's size";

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

/// A zip file whose members are read when they are needed, from any thread. Its errors do not name the file.
class Archive {
public:
    /// Members go by their paths from the outermost folder that has one called `mark`, or else from the top.
    explicit Archive(std::shared_ptr<const Source> source, std::string_view mark = {});
    ~Archive();
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;

    const Source& source() const { return *m_source; }
    /// Their sizes, by name.
    const std::map<std::string, std::uint64_t>& members() const { return m_sizes; }
    bool has(const std::string& name) const { return m_sizes.contains(name); }
    /// These fail for a member that is missing or too short.
    std::uint64_t sizeOf(const std::string& name) const;
    void read(const std::string& name, std::uint64_t offset, std::span<std::byte> target) const;
    /// This also fails for one that is larger than mostUnpackedFrom() allows.
    std::vector<std::byte> whole(const std::string& name) const;

    /// Writes a copy in one step, in which some members are new or have other bytes, and those without any are gone.
    using Changes = std::map<std::string, std::optional<std::vector<std::byte>>>;
    void writeCopy(const Destination& target, const Changes& changes) const;

private:
    struct Reader;

    std::shared_ptr<const Source> m_source;
    std::unique_ptr<Reader> m_reader;
    std::string m_root;
    std::map<std::string, std::uint64_t> m_sizes;
};

} // namespace tensorscope
