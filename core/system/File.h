#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

/// What <filesystem> and <fstream> cannot do. A failure is a std::system_error.
namespace tensorscope::host_system {

/// A file that stays open whatever becomes of its name. Any thread may use it.
class File {
public:
    struct Status {
        bool isRegular = false;
        bool isFolder = false;
        std::uint64_t size = 0;
        std::int64_t modified = 0; ///< nanoseconds

        bool operator==(const Status&) const = default;
    };

    static File toRead(const std::filesystem::path& path);
    /// Fails if the name is taken. Only its owner can read a private one.
    static File created(const std::filesystem::path& path, bool isPrivate);
    /// One without a name, in the folder for temporary files.
    static File temporary();

    Status status() const;
    /// Both give the number of bytes that came, which is 0 at the end.
    std::size_t readNext(std::span<std::byte> target) const;
    std::size_t readAt(std::uint64_t offset, std::span<std::byte> target) const;
    void writeAt(std::uint64_t offset, std::span<const std::byte> bytes) const;
    /// A stretch that begins on a page's edge, read-only. The pages are read as they are touched, and outlive this.
    std::shared_ptr<std::byte> map(std::uint64_t offset, std::size_t size) const;
    /// Returns once the contents are on the disk, where the file system can tell.
    void flush() const;

private:
    explicit File(int descriptor);

    std::shared_ptr<const int> m_descriptor;
};

bool mayWriteTo(const std::filesystem::path& path);
/// Where temporary files go, and a new private folder there.
std::filesystem::path temporaryRoot();
std::filesystem::path makeTemporaryFolder();

} // namespace tensorscope::host_system
