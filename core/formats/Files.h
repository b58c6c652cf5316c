#pragma once

#include "core/formats/Destination.h"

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

inline std::string_view asText(std::span<const std::byte> bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace tensorscope
