#include "core/formats/Files.h"

#include "core/formats/AtomicFile.h"
#include "core/formats/Text.h"
#include "core/system/File.h"
#include "core/tensor/Error.h"

#include <algorithm>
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

bool isFolder(const std::filesystem::path& path)
{
    std::error_code problem;
    return is_directory(path, problem);
}

bool isPresent(const std::filesystem::path& path)
{
    std::error_code problem;
    return isBuiltIn(path) || exists(path, problem);
}

std::vector<std::filesystem::path> filesBelow(
    const std::filesystem::path& folder, const std::function<bool()>& isCancelled)
{
    namespace fs = std::filesystem;
    std::vector<fs::path> files;
    std::error_code problem;
    for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, problem), end;
        each != end && !(isCancelled && isCancelled()); each.increment(problem)) {
        if (each->path().filename().native().starts_with('.'))
            each.disable_recursion_pending();
        else if (each->is_regular_file(problem))
            files.push_back(each->path());
    }
    std::ranges::sort(files, {}, &fs::path::native);
    return files;
}

WorkFolder::WorkFolder(const std::string& subject)
{
    try {
        m_path = host_system::makeTemporaryFolder();
    } catch (const std::system_error& error) {
        fail("{}: cannot make a folder in {}: {}", subject, host_system::temporaryRoot().string(),
            error.code().message());
    }
}

WorkFolder::~WorkFolder()
{
    std::error_code ignored;
    remove_all(m_path, ignored);
}

} // namespace tensorscope
