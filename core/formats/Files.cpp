#include "core/formats/Files.h"

#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>

namespace tensorscope {
namespace {

std::string lastCause()
{
    return std::generic_category().message(errno);
}

/// The cause of the failure, or nothing.
std::string writeInPlace(const std::filesystem::path& path, std::string_view text)
{
    std::ofstream file(path, std::ios::binary);
    if (file << text)
        file.close();
    return file ? "" : lastCause();
}

/// So that a power cut after the renaming cannot leave an empty file. Not every file system can.
void flushToDisk(const std::filesystem::path& path)
{
    if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
        fsync(file);
        close(file);
    }
}

} // namespace

std::vector<std::byte> readFile(const std::filesystem::path& path)
{
    std::error_code problem;
    const auto size = std::filesystem::file_size(path, problem);
    if (problem)
        fail("{}: cannot read it: {}", path.string(), problem.message());
    std::vector<std::byte> bytes(size);
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
        fail("{}: cannot read it: {}", path.string(), lastCause());
    return bytes;
}

void writeFile(const std::filesystem::path& path, std::span<const std::byte> bytes)
{
    writeFile(path, asText(bytes));
}

void writeFile(const std::filesystem::path& path, std::string_view text)
{
    namespace fs = std::filesystem;
    std::error_code problem;
    std::string cause;
    const auto status = fs::status(path, problem);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        // A pipe or a device must be written to, not replaced.
        cause = writeInPlace(path, text);
    } else {
        const auto target = fs::exists(status) ? fs::canonical(path, problem) : path;
        const auto draft = target.parent_path() / fmt::format(".tensorscope-{:08x}.part", std::random_device()());
        cause = writeInPlace(draft, text);
        if (cause.empty()) {
            flushToDisk(draft);
            if (fs::exists(status))
                fs::permissions(draft, status.permissions(), problem);
            fs::rename(draft, target, problem);
            cause = problem ? problem.message() : "";
        }
        if (!cause.empty())
            fs::remove(draft, problem);
    }
    if (!cause.empty())
        fail("{}: cannot write it: {}", path.string(), cause);
}

std::string extensionOf(const std::filesystem::path& path)
{
    return lowerCased(path.extension().string());
}

} // namespace tensorscope
