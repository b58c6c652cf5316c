#include "app/window/state/FileWatch.h"

#include "app/desktop/Strings.h"

#include <QFileInfo>

namespace tensorscope {

FileWatch::FileWatch(const Document& document)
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
        if (source->source && !source->source->path().empty())
            m_watcher.addPath(fromPath(source->source->path()));
    });
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this](const QString& file) {
        m_notice = QFileInfo(file).fileName() + " has changed on the disk since it was opened.";
        Q_EMIT changed();
    });
}

} // namespace tensorscope
