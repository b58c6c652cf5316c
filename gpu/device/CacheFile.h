#pragma once

#include <filesystem>
#include <string>

namespace tensorscope::gpu {

/// What writeCacheFile() stored; nothing if the file is missing or damaged, which a driver might not survive.
std::string readCacheFile(const std::filesystem::path& path);
/// Stores bytes with a checksum, atomically. A cache is only a convenience, so a failure is silent.
void writeCacheFile(const std::filesystem::path& path, std::string_view contents);

} // namespace tensorscope::gpu
