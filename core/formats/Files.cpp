#include "core/formats/Files.h"

#include "core/formats/AtomicFile.h"
#include "core/formats/Text.h"
#include "core/tensor/Error.h"

#include <cerrno>
#include <fstream>

namespace tensorscope {

std::vector<std::byte> readFile(const std::filesystem::path& path)
{
    std::error_code problem;
    const auto size = std::filesystem::file_size(path, problem);
    if (problem)
        fail("{}: cannot read it: {}", path.string(), problem.message());
    std::vector<std::byte> bytes(size);
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
        fail("{}: cannot read it: {}", path.string(), std::generic_category().message(errno));
    return bytes;
}

void writeFile(const Destination& destination, std::span<const std::byte> bytes)
{
    writeFile(destination, asText(bytes));
}

void writeFile(const Destination& destination, std::string_view text)
{
    AtomicFile file(destination);
    file.write(text);
    file.commit();
}

std::string extensionOf(const std::filesystem::path& path)
{
    return lowerCased(path.extension().string());
}

} // namespace tensorscope
