#pragma once

#include <QStringList>

#include <filesystem>

namespace tensorscope {

/// The files that a script may touch: those in or below its own folder, those that the user has pointed it to, and
/// the samples. Symbolic links count as what they lead to.
class Sandbox {
public:
    /// `folder` is empty for a script that has not been saved. Each of `allowed` is a file or a folder,
    /// which the script may call by that very name.
    Sandbox(const QString& folder, const QStringList& allowed);

    /// The file to read, which for "sample:NAME" is a resource. Fails, saying why, for one outside.
    QString toRead(const QString& name) const;
    /// The same for a model or a set of weights. If that is a folder, its model.json must be inside too, since the
    /// files that go with it are looked for beside that.
    QString toOpen(const QString& name) const;
    std::filesystem::path toWrite(const QString& name) const;

private:
    std::filesystem::path asGiven(const QString& name) const;
    bool holds(const std::filesystem::path& path) const;

    QStringList m_allowed;
    std::filesystem::path m_folder;
    std::vector<std::filesystem::path> m_roots;
};

} // namespace tensorscope
