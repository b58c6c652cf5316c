#include "core/formats/Source.h"

#include "core/formats/Files.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <istream>

namespace tensorscope {
namespace {

/// The most that a protocol buffer can hold.
constexpr std::size_t largestMessage = std::size_t{1} << 31;
constexpr std::size_t readingStep = 65536;

[[noreturn]] void failToRead(const std::string& name, const std::system_error& error)
{
    if (error.code() == std::errc::no_such_file_or_directory)
        fail("{}: there is no such file; check the path", name);
    fail("{}: cannot read it: {}", name, error.code().message());
}

[[noreturn]] void failAsChanged(const std::string& name)
{
    fail("{}: it has changed since it was opened; open it again", name);
}

} // namespace

Source::Source(const std::filesystem::path& path) : m_name(path.string())
{
    try {
        const auto file = host_system::File::toRead(path);
        m_status = file.status();
        if (m_status.isFolder)
            fail("{}: this is a folder; choose the file in it", m_name);
        if (m_status.isRegular) {
            m_file = file;
            m_path = std::filesystem::absolute(path);
            m_size = m_status.size;
            return;
        }
        while (const auto count = file.readNext({roomForMore(), readingStep}))
            m_size += count;
        m_memory.resize(m_size);
    } catch (const std::system_error& error) {
        failToRead(m_name, error);
    }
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

void Source::view(const std::function<void(std::string_view)>& look) const
{
    if (m_path.empty() || m_size == 0) {
        look(asText(m_memory));
        return;
    }
    std::shared_ptr<std::byte> pages;
    try {
        pages = m_file->map(0, m_size);
    } catch (const std::system_error& error) {
        failToRead(m_name, error);
    }
    look(asText({pages.get(), m_size}));
}

std::string Source::start(std::size_t count) const
{
    std::string bytes(std::min<std::uint64_t>(count, m_size), '\0');
    read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

void Source::read(std::uint64_t offset, std::span<std::byte> target) const
{
    if (offset > m_size || target.size() > m_size - offset)
        fail("{}: it is too short, so it was probably cut off; download or export it again", m_name);
    if (m_path.empty()) {
        std::copy_n(m_memory.data() + offset, target.size(), target.data());
        return;
    }
    try {
        for (std::size_t done = 0, count = 0; done < target.size(); done += count) {
            count = m_file->readAt(offset + done, target.subspan(done));
            if (count == 0)
                failAsChanged(m_name);
        }
    } catch (const std::system_error& error) {
        failToRead(m_name, error);
    }
    expectUnchanged();
}

void Source::expectUnchanged() const
try {
    if (m_file && m_file->status() != m_status)
        failAsChanged(m_name);
} catch (const std::system_error& error) {
    failToRead(m_name, error);
}

} // namespace tensorscope
