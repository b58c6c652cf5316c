#include "gpu/device/CacheFile.h"

#include <fmt/format.h>

#include <fstream>
#include <random>

namespace tensorscope::gpu {

namespace {

constexpr std::uintmax_t largestFile = std::uintmax_t{256} << 20U;

/// Of one length for any contents. The checksum is FNV-1a.
std::string headerFor(std::string_view contents)
{
    std::uint64_t checksum = 0xcbf29ce484222325;
    for (const char byte : contents)
        checksum = (checksum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return fmt::format("Tensorscope pipelines {:016x}\n", checksum);
}

} // namespace

std::string readCacheFile(const std::filesystem::path& path)
{
    std::error_code error;
    const auto size = std::filesystem::file_size(path, error);
    const auto headerSize = headerFor({}).size();
    if (error || size < headerSize || size > largestFile)
        return {};
    std::string bytes(size, '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
    const auto contents = std::string_view(bytes).substr(headerSize);
    return bytes.starts_with(headerFor(contents)) ? std::string(contents) : std::string();
}

void writeCacheFile(const std::filesystem::path& path, std::string_view contents)
{
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    auto draft = path;
    draft += fmt::format(".{:08x}", std::random_device()());
    std::ofstream file(draft, std::ios::binary);
    file << headerFor(contents) << contents;
    file.close();
    if (file)
        std::filesystem::rename(draft, path, error);
    std::filesystem::remove(draft, error);
}

} // namespace tensorscope::gpu
