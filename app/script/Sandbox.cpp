#include "app/script/Sandbox.h"

#include "app/desktop/Strings.h"
#include "core/formats/Opening.h"
#include "core/tensor/Error.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>

namespace tensorscope {

namespace {

constexpr QStringView samplePrefix = u"sample:";

std::filesystem::path resolved(const std::filesystem::path& path)
{
    std::error_code error;
    // The first pass follows no link after a folder that is missing, but it takes away every "..".
    const auto plain = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    auto result = std::filesystem::weakly_canonical(plain, error);
    return result.has_filename() ? result : result.parent_path();
}

} // namespace

Sandbox::Sandbox(const QString& folder, const QStringList& allowed) : m_allowed(allowed)
{
    for (const auto& root : QStringList{folder} + allowed) {
        if (const auto path = root.isEmpty() ? std::filesystem::path() : resolved(toPath(root)); !path.empty())
            m_roots.push_back(path);
    }
    if (!m_roots.empty())
        m_folder = m_roots.front();
}

std::filesystem::path Sandbox::asGiven(const QString& name) const
{
    return m_allowed.contains(name) ? toPath(name) : m_folder / toPath(name);
}

bool Sandbox::holds(const std::filesystem::path& path) const
{
    return std::ranges::any_of(
        m_roots, [&](const auto& root) { return std::ranges::mismatch(root, path).in1 == root.end(); });
}

QString Sandbox::toRead(const QString& name) const
{
    if (!name.startsWith(samplePrefix)) {
        // A model hub's cache links each file to one whose name tells neither its format nor its neighbours.
        const auto target = toWrite(name);
        const auto link = resolved(absolute(asGiven(name)).parent_path()) / asGiven(name).filename();
        const bool keepsName = QFileInfo(fromPath(target)).isFile() && (m_allowed.contains(name) || holds(link));
        return fromPath(keepsName ? link : target);
    }
    const auto resource = QDir::cleanPath(":/samples/" + name.mid(samplePrefix.size()));
    if (!resource.startsWith(":/samples/") || !QFileInfo(resource).isFile())
        fail("{}: there is no such sample", name.toStdString());
    return resource;
}

QString Sandbox::toOpen(const QString& name) const
{
    auto found = toRead(name);
    if (QFileInfo(found).isDir())
        toWrite(fromPath(filesOfModel(toPath(found)).front()));
    return found;
}

std::filesystem::path Sandbox::toWrite(const QString& name) const
{
    if (name.contains(QRegularExpression("^(\\w\\w+:|//)")) || name.contains(QChar()))
        fail("{}: a script has no network, and uses only files beside itself", name.toStdString());
    if (m_roots.empty())
        fail("{}: save the script first, as it uses only files beside itself", name.toStdString());
    const auto path = resolved(asGiven(name));
    // What is still a link leads nowhere yet, and writing would follow it.
    if (std::error_code error; !holds(path) || std::filesystem::is_symlink(path, error))
        fail("{}: it is outside the script's folder; allow {} with --allow or in the Script menu", name.toStdString(),
            path.parent_path().string());
    return path;
}

} // namespace tensorscope
