#pragma once

#include <filesystem>
#include <functional>

namespace tensorscope {

/// Where a file is to be written, and what may not be replaced there. A bare path converts to one that replaces any
/// file that can be written to.
class Destination {
public:
    /// Is given a file that is about to be replaced, and throws an Error if it must stay.
    using Guard = std::function<void(const std::filesystem::path&)>;

    template <std::convertible_to<std::filesystem::path> Path>
    Destination(const Path& path, Guard guard = {}) : m_path(path), m_guard(std::move(guard))
    {
    }

    const std::filesystem::path& path() const { return m_path; }
    /// Another file of the same save, under the same guard.
    Destination at(const std::filesystem::path& path) const { return {path, m_guard}; }

    /// Fails if a folder is there, or a file that is read-only or guarded. Writing does this first.
    void expectReplaceable() const;
    /// The same, and if its folder is missing or read-only. For before long work, whose result would be lost.
    void expectWritable() const;

private:
    std::filesystem::path m_path;
    Guard m_guard;
};

/// Whether both exist and are one, by whatever links.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

} // namespace tensorscope
