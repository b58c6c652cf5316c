#include "core/formats/AtomicFile.h"

#include "core/system/File.h"
#include "core/tensor/Error.h"

#include <cerrno>
#include <fstream>
#include <random>

namespace tensorscope {

namespace fs = std::filesystem;

AtomicFile::AtomicFile(Destination destination) : m_destination(std::move(destination)), m_draft(m_destination.path())
{
    m_destination.expectReplaceable();
    std::error_code problem;
    const auto status = fs::status(m_draft, problem);
    if (fs::exists(status) && !fs::is_regular_file(status))
        return;
    m_signals.emplace();
    m_replaced = fs::exists(status) ? fs::canonical(m_draft, problem) : m_draft;
    if (m_replaced.empty())
        failWith(problem);
    m_draft = m_replaced.parent_path() / fmt::format(".tensorscope-{:08x}.part", std::random_device()());
    // What replaces a private file is private from its first byte.
    try {
        host_system::File::created(m_draft, fs::exists(status));
    } catch (const std::system_error& error) {
        failWith(error.code());
    }
}

AtomicFile::~AtomicFile()
{
    if (std::error_code ignored; !m_replaced.empty())
        fs::remove(m_draft, ignored);
}

void AtomicFile::write(std::string_view contents) const
{
    constexpr std::size_t largestPart = std::size_t{16} << 20U;
    std::ofstream file(m_draft, std::ios::binary);
    for (std::size_t done = 0; file && done < contents.size(); done += largestPart) {
        expectUninterrupted();
        file << contents.substr(done, largestPart);
    }
    if (file)
        file.close();
    if (!file)
        failWith({errno, std::generic_category()});
}

void AtomicFile::expectUninterrupted() const
{
    if (host_system::DeferredSignals::arrived())
        failWith(std::make_error_code(std::errc::operation_canceled));
}

void AtomicFile::commit()
{
    if (m_replaced.empty())
        return;
    // So that a power cut after the renaming cannot leave an empty file. A network's disk may only now say that it is
    // full.
    try {
        host_system::File::toRead(m_draft).flush();
    } catch (const std::system_error& error) {
        failWith(error.code());
    }
    expectUninterrupted();
    std::error_code problem;
    if (const auto status = fs::status(m_replaced, problem); fs::exists(status))
        fs::permissions(m_draft, status.permissions(), problem);
    fs::rename(m_draft, m_replaced, problem);
    if (problem)
        failWith(problem);
    m_replaced.clear();
}

void AtomicFile::failWith(std::error_code cause) const
{
    fail("{}: cannot write it: {}", m_destination.path().string(), cause.message());
}

} // namespace tensorscope
