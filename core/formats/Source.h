#pragma once

#include "core/system/File.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// The bytes of a file or of memory, which can be read piece by piece, from any thread, long after it was opened.
class Source {
public:
    /// Keeps the file open. Fails with the file and the cause named.
    explicit Source(const std::filesystem::path& path);
    Source(std::vector<std::byte> bytes, std::string name);
    /// Reads the stream to its end.
    Source(std::istream& stream, std::string name);

    const std::string& name() const { return m_name; }
    /// The name without its folders.
    std::string fileName() const { return std::filesystem::path(m_name).filename(); }
    /// Empty for memory and pipes.
    const std::filesystem::path& path() const { return m_path; }
    std::uint64_t size() const { return m_size; }

    /// Shows all the bytes for the length of one call. Only the pages that it touches are read.
    void view(const std::function<void(std::string_view)>& look) const;
    /// The first bytes, or all if they are fewer.
    std::string start(std::size_t count) const;
    /// Copies a stretch. Fails if the file is too short, or has changed since it was opened.
    void read(std::uint64_t offset, std::span<std::byte> target) const;
    /// Fails if the file has been written to since it was opened.
    void expectUnchanged() const;

private:
    std::byte* roomForMore();

    std::string m_name;
    std::optional<host_system::File> m_file; ///< if it has a path
    host_system::File::Status m_status;
    std::filesystem::path m_path;
    std::vector<std::byte> m_memory;
    std::uint64_t m_size = 0;
};

} // namespace tensorscope
