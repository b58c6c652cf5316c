#include "core/formats/Destination.h"

#include "core/system/File.h"
#include "core/tensor/Error.h"

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// The administrator may write to anything, but a file that nobody is to write to says what its owner wants.
bool isReadOnly(const fs::path& path, fs::file_status status)
{
    constexpr auto writing = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return (status.permissions() & writing) == fs::perms::none || !host_system::mayWriteTo(path);
}

} // namespace

void Destination::expectReplaceable() const
{
    std::error_code problem;
    const auto status = fs::status(m_path, problem);
    if (m_path.empty() || fs::is_directory(status))
        fail("{}: cannot write it: it is a directory; give a file's name", m_path.string());
    if (!fs::is_regular_file(status))
        return;
    if (m_guard)
        m_guard(m_path);
    if (isReadOnly(m_path, status))
        fail("{}: cannot write it: it is read-only; choose another name", m_path.string());
}

void Destination::expectWritable() const
{
    expectReplaceable();
    std::error_code problem;
    if (fs::exists(m_path, problem))
        return;
    const auto folder = fs::absolute(m_path, problem).parent_path();
    if (!fs::is_directory(folder, problem))
        fail("{}: cannot write it: its folder does not exist", m_path.string());
    if (!host_system::mayWriteTo(folder))
        fail("{}: cannot write it: its folder is read-only", m_path.string());
}

bool isSameFile(const fs::path& a, const fs::path& b)
{
    std::error_code problem;
    return fs::equivalent(a, b, problem);
}

} // namespace tensorscope
