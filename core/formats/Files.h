#pragma once

#include "core/formats/Destination.h"
#include "core/tensor/Error.h"

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// A whole file. Fails with the file and the cause named.
std::vector<std::byte> readFile(const std::filesystem::path& path);

/// Replaces a file in one step: a failure, Ctrl-C or a crash leaves the old one, or none.
void writeFile(const Destination& destination, std::span<const std::byte> bytes);
void writeFile(const Destination& destination, std::string_view text);

/// The extension in lower case, with its dot.
std::string extensionOf(const std::filesystem::path& path);

bool isFolder(const std::filesystem::path& path);
/// Whether the path names one of the program's own samples, as ":/samples/…" does.
inline bool isBuiltIn(const std::filesystem::path& path)
{
    return path.native().starts_with(":/");
}
/// Whether there is something at the path, or it is built in.
bool isPresent(const std::filesystem::path& path);
/// The files in and below a folder, sorted, without hidden ones.
std::vector<std::filesystem::path> filesBelow(
    const std::filesystem::path& folder, const std::function<bool()>& isCancelled = {});

/// A temporary folder, which goes with this. The subject is the file that it is needed for.
class WorkFolder {
public:
    explicit WorkFolder(const std::string& subject);
    ~WorkFolder();
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return m_path / name; }

private:
    std::filesystem::path m_path;
};

/// Runs a job, and puts a file's name before what it fails with.
template <typename Job>
auto naming(const std::filesystem::path& file, const Job& job)
{
    try {
        return job();
    } catch (const Error& error) {
        fail("{}: {}", file.string(), error.what());
    }
}

inline std::string_view asText(std::span<const std::byte> bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace tensorscope
