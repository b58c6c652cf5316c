#include "core/system/File.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace tensorscope::host_system {
namespace {

void expectSuccess(bool succeeded)
{
    if (!succeeded)
        throw std::system_error(errno, std::generic_category());
}

/// Repeats a call that a signal has interrupted.
template <typename Transfer>
std::size_t transferred(const Transfer& transfer)
{
    auto count = transfer();
    while (count < 0 && errno == EINTR)
        count = transfer();
    expectSuccess(count >= 0);
    return static_cast<std::size_t>(count);
}

} // namespace

File::File(int descriptor)
{
    expectSuccess(descriptor >= 0);
    m_descriptor = {new int(descriptor), [](const int* opened) { close(*std::unique_ptr<const int>(opened)); }};
}

File File::toRead(const std::filesystem::path& path)
{
    return File(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

File File::created(const std::filesystem::path& path, bool isPrivate)
{
    return File(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, isPrivate ? 0600 : 0666));
}

File File::temporary()
{
    auto name = (temporaryRoot() / "tensorscope-XXXXXX").string();
    File file(mkostemp(name.data(), O_CLOEXEC));
    unlink(name.c_str());
    return file;
}

File::Status File::status() const
{
    struct stat found{};
    expectSuccess(fstat(*m_descriptor, &found) == 0);
    const auto modified = static_cast<std::uint64_t>(found.st_mtim.tv_sec) * 1'000'000'000 + found.st_mtim.tv_nsec;
    return {S_ISREG(found.st_mode), S_ISDIR(found.st_mode), static_cast<std::uint64_t>(found.st_size),
        static_cast<std::int64_t>(modified)};
}

std::size_t File::readNext(std::span<std::byte> target) const
{
    return transferred([&] { return read(*m_descriptor, target.data(), target.size()); });
}

std::size_t File::readAt(std::uint64_t offset, std::span<std::byte> target) const
{
    return transferred([&] { return pread(*m_descriptor, target.data(), target.size(), static_cast<off_t>(offset)); });
}

void File::writeAt(std::uint64_t offset, std::span<const std::byte> bytes) const
{
    for (std::size_t done = 0; done < bytes.size();) {
        done += transferred([&] {
            return pwrite(*m_descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        });
    }
}

std::shared_ptr<std::byte> File::map(std::uint64_t offset, std::size_t size) const
{
    void* pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, *m_descriptor, static_cast<off_t>(offset));
    expectSuccess(pages != MAP_FAILED);
    return {static_cast<std::byte*>(pages), [size](std::byte* start) { munmap(start, size); }};
}

void File::flush() const
{
    expectSuccess(fsync(*m_descriptor) == 0 || errno == EINVAL || errno == ENOTSUP);
}

bool mayWriteTo(const std::filesystem::path& path)
{
    return access(path.c_str(), W_OK) == 0;
}

std::filesystem::path temporaryRoot()
{
    const char* named = std::getenv("TMPDIR"); // NOLINT(concurrency-mt-unsafe): nothing sets it
    return std::filesystem::absolute(named != nullptr && *named != 0 ? named : "/tmp");
}

std::filesystem::path makeTemporaryFolder()
{
    auto name = (temporaryRoot() / "tensorscope-XXXXXX").string();
    expectSuccess(mkdtemp(name.data()) != nullptr);
    return name;
}

} // namespace tensorscope::host_system
