#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>

namespace tensorscope::test {

/// A folder that goes when the test ends.
class Scratch {
public:
    std::filesystem::path operator/(const std::string& name) const
    {
        return m_folder.path().toStdString() + "/" + name;
    }

    /// Makes a file, and the folders that it needs.
    std::filesystem::path write(const std::string& name, std::string_view bytes) const
    {
        auto path = *this / name;
        std::filesystem::create_directories(path.parent_path());
        std::ofstream(path, std::ios::binary) << bytes;
        return path;
    }

private:
    QTemporaryDir m_folder;
};

} // namespace tensorscope::test
