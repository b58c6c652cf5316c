#include "app/window/state/FileWatch.h"

#include "app/desktop/Strings.h"

#include <QFileInfo>

namespace tensorscope {

FileWatch::FileWatch(Document& document)
{
    const auto forget = [this] {
        if (!m_watcher.files().isEmpty())
            m_watcher.removePaths(m_watcher.files());
        m_notice.clear();
        Q_EMIT changed();
    };
    connect(&document, &Document::abandoned, this, forget);
    connect(&document, &Document::replaced, this, [this, &document, forget] {
        const auto& source = document.opening().source;
        if (!source || std::exchange(m_source, source).lock() == source)
            return;
        forget();
        if (const auto& file = document.opening().file; document.opening().isUnpacked)
            m_watcher.addPath(file);
        else if (source->source && !source->source->path().empty())
            m_watcher.addPath(fromPath(source->source->path()));
    });
    constexpr int settlingMilliseconds = 100;
    m_settling.setSingleShot(true);
    connect(&m_settling, &QTimer::timeout, this, [this, &document] {
        if (const auto& file = document.opening().file; isPythonFile(toPath(file))) {
            // An editor that renames a new file over the old one has ended the watch.
            m_watcher.addPath(file);
            document.reload();
        }
    });
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this, &document](const QString& file) {
        // While a body or the playground is shown, it cannot run again, and gets the notice.
        if (isPythonFile(toPath(document.opening().file)))
            return m_settling.start(settlingMilliseconds);
        m_notice = QFileInfo(file).fileName() + " has changed on the disk since it was opened.";
        Q_EMIT changed();
    });
}

} // namespace tensorscope
