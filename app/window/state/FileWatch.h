#pragma once

#include "app/window/state/Document.h"

#include <QFileSystemWatcher>

namespace tensorscope {

/// Notices that the open model's file has been rewritten or removed.
class FileWatch : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    /// Empty until then.
    Q_PROPERTY(QString notice MEMBER m_notice NOTIFY changed)

public:
    explicit FileWatch(const Document& document);

Q_SIGNALS:
    void changed();

private:
    QFileSystemWatcher m_watcher;
    std::weak_ptr<const ModelFile> m_source;
    QString m_notice;
};

} // namespace tensorscope
