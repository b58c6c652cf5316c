#include "core/formats/Source.h"

#include "core/formats/Files.h"
#include "core/tensor/Error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <istream>

namespace tensorscope {
namespace {

/// The most that a protocol buffer can hold.
constexpr std::size_t largestMessage = std::size_t{1} << 31;
constexpr std::size_t readingStep = 65536;

[[noreturn]] void failToRead(const std::string& name)
{
    fail("{}: cannot read it: {}", name, std::generic_category().message(errno));
}

[[noreturn]] void failAsChanged(const std::string& name)
{
    fail("{}: it has changed since it was opened; open it again", name);
}

std::int64_t modificationTime(const struct stat& status)
{
    return static_cast<std::int64_t>(
        static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec);
}

} // namespace

Source::Descriptor::~Descriptor()
{
    if (m_number >= 0)
        close(m_number);
}

Source::Source(const std::filesystem::path& path)
    : m_name(path.string()), m_file(open(path.c_str(), O_RDONLY | O_CLOEXEC))
{
    struct stat status{};
    if (m_file.number() < 0 && errno == ENOENT)
        fail("{}: there is no such file; check the path", m_name);
    if (m_file.number() < 0 || fstat(m_file.number(), &status) != 0)
        failToRead(m_name);
    if (S_ISDIR(status.st_mode))
        fail("{}: this is a folder; choose the file in it", m_name);
    if (!S_ISREG(status.st_mode)) {
        readPipe();
        return;
    }
    m_path = std::filesystem::absolute(path);
    m_size = status.st_size;
    m_modified = modificationTime(status);
}

Source::Source(std::vector<std::byte> bytes, std::string name)
    : m_name(std::move(name)), m_memory(std::move(bytes)), m_size(m_memory.size())
{
}

Source::Source(std::istream& stream, std::string name) : m_name(std::move(name))
{
    while (stream) {
        stream.read(reinterpret_cast<char*>(roomForMore()), readingStep);
        m_size += stream.gcount();
    }
    if (stream.bad() || !stream.eof())
        fail("{}: cannot read it", m_name);
    m_memory.resize(m_size);
}

std::byte* Source::roomForMore()
{
    if (m_size > largestMessage - readingStep)
        fail("{}: it is longer than the 2 GiB that an ONNX file can be", m_name);
    m_memory.resize(m_size + readingStep);
    return m_memory.data() + m_size;
}

void Source::readPipe()
{
    for (ssize_t count = 1; count != 0;) {
        count = ::read(m_file.number(), roomForMore(), readingStep);
        if (count < 0 && errno != EINTR)
            failToRead(m_name);
        m_size += std::max<ssize_t>(count, 0);
    }
    m_memory.resize(m_size);
}

void Source::view(const std::function<void(std::string_view)>& look) const
{
    if (m_path.empty() || m_size == 0) {
        look(asText(m_memory));
        return;
    }
    void* start = mmap(nullptr, m_size, PROT_READ, MAP_PRIVATE, m_file.number(), 0);
    if (start == MAP_FAILED)
        failToRead(m_name);
    const std::shared_ptr<void> mapping(start, [this](void* pages) { munmap(pages, m_size); });
    look({static_cast<const char*>(start), m_size});
}

void Source::read(std::uint64_t offset, std::span<std::byte> target) const
{
    if (offset > m_size || target.size() > m_size - offset)
        fail("{}: it is too short, so it was probably cut off; download or export it again", m_name);
    if (m_path.empty()) {
        std::copy_n(m_memory.data() + offset, target.size(), target.data());
        return;
    }
    while (!target.empty()) {
        const auto count = pread(m_file.number(), target.data(), target.size(), static_cast<off_t>(offset));
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            failToRead(m_name);
        target = target.subspan(std::max<ssize_t>(count, 0));
        offset += std::max<ssize_t>(count, 0);
    }
    if (!target.empty())
        failAsChanged(m_name);
    expectUnchanged();
}

void Source::expectUnchanged() const
{
    struct stat status{};
    if (!m_path.empty()
        && (fstat(m_file.number(), &status) != 0 || std::cmp_not_equal(status.st_size, m_size)
            || modificationTime(status) != m_modified))
        failAsChanged(m_name);
}

} // namespace tensorscope
