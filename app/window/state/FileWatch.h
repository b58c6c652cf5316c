#pragma once

#include "app/window/state/Document.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace tensorscope {

/// Notices that the open model's file has been rewritten or removed. A Python file is then run again.
class FileWatch : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    /// Empty until then.
    Q_PROPERTY(QString notice MEMBER m_notice NOTIFY changed)

public:
    explicit FileWatch(Document& document);

Q_SIGNALS:
    void changed();

private:
    QFileSystemWatcher m_watcher;
    std::weak_ptr<const ModelFile> m_source;
    QTimer m_settling; ///< editors save in several steps
    QString m_notice;
};

} // namespace tensorscope
